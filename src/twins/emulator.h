/* Adapting a view's copy of qemu, where no option can. Only texts change. */
#pragma once

#include "base/arch.h"
#include "base/elf_file.h"
#include "box/box.h"

/* Makes qemu deaf to the QEMU_* variables, which are the build's, and takes a line out of its
 * /proc/cpuinfo that an aarch64 kernel does not write. False if nothing changed. */
bool emulator_adapt(struct elf_file *qemu, const struct arch *arch);
/* Where the layer has its qemu, or NULL if it is no emulator's. */
const char *emulator_folder(const struct layer *layer);
