/* The GPU code in a file, by nvcc's names: sm_90 is machine code, compute_90 is PTX, and lto_90
 * is input for link-time optimisation. Each function adds them to a set. */
#pragma once

#include <libelf.h>

#include "base/memory.h"

/* A host file's embedded code, or a cubin's own. */
void gpu_scan(Elf *elf, struct list *names);
/* A run of fatbins, as a section holds them. */
void gpu_scan_fatbins(const unsigned char *bytes, size_t size, struct list *names);
