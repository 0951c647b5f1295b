/* The architectures crossbox knows. A new one is a row in arch.c. All are little-endian. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct arch {
	const char *name;    /* in box files and messages */
	const char *machine; /* what uname -m prints */
	const char *debian;  /* Debian's name */
	const char *oci;     /* the OCI image specification's name */
	const char *triplet; /* the multiarch folder and the cross tools' prefix */
	const char *config;  /* what config.guess prints */
	const char *loader;  /* glibc's */
	const char *qemu;    /* the emulator's file name; NULL for the host's architecture */
	const char *cpu;     /* the default for --cpu; NULL leaves it to qemu */
	uint16_t elf_machine;
	uint8_t elf_class;
};

/* The rows in turn, then NULL. */
const struct arch *arch_at(size_t index);
const struct arch *arch_host(void);
/* By any of its names. */
const struct arch *arch_named(const char *name);
const struct arch *arch_of_elf(unsigned elf_machine, unsigned elf_class);
/* A name for any ELF machine, also one without a row. */
const char *arch_describe(unsigned elf_machine, unsigned elf_class);
