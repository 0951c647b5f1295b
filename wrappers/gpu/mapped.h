/* An ELF file's symbols, for the bridge and for the pull that writes its glue. Nothing here
 * allocates. */
#pragma once

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct mapped {
	const unsigned char *data;
	size_t size;
};

bool mapped_open(struct mapped *file, const char *path);
void mapped_close(struct mapped *file);

struct symbols {
	const Elf64_Sym *next, *end;
	const char *names;
	size_t names_size;
};

/* `table` is ".dynsym" or ".symtab". There are none if the file lacks it. */
struct symbols mapped_symbols(struct mapped file, const char *table);
/* The next function that the file defines, or NULL. */
const Elf64_Sym *symbols_next_function(struct symbols *symbols, const char **name);
/* Tells one build of a library from another, also after strip or patchelf. 0 if it has no code. */
uint64_t mapped_identity(struct mapped file);
