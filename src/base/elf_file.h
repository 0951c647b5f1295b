/* A 64-bit little-endian ELF file, for the programs that cannot link libelf. Every access is
 * checked against the file's size: what is not there is NULL or 0. Nothing here calls the rest of
 * base. */
#pragma once

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct elf_file {
	unsigned char *data;
	size_t size, room;
	Elf64_Phdr *added; /* the segment that holds what was appended */
};

/* Maps any file privately, with zeros after it. It is read-only, and so counts against no limit on
 * data. The functions that take a section's name find none in a file that is not 64-bit ELF. */
bool elf_file_map(struct elf_file *file, const char *path);
/* The same, writable, for a program to read by address or to change. False if not 64-bit ELF. */
bool elf_file_open(struct elf_file *file, const char *path);
/* Over bytes that stay the caller's, for their sections alone. False likewise. */
bool elf_file_over(struct elf_file *file, const void *data, size_t size);
void elf_file_close(struct elf_file *file);

void *elf_file_at(const struct elf_file *file, uint64_t address, size_t size);
char *elf_file_text(const struct elf_file *file, uint64_t address);
/* An exported or imported symbol. */
const Elf64_Sym *elf_file_symbol(const struct elf_file *file, const char *name);
/* The lowest address above `after` where these bytes lie. */
uint64_t elf_file_find(const struct elf_file *file, const void *bytes, size_t size, uint64_t after);

struct elf_file_section {
	const char *name;
	const void *data;
	size_t size; /* 0 for one that takes no room in the file */
	uint64_t address;
};

/* The sections in turn; false after the last. */
bool elf_file_section(const struct elf_file *file, size_t index, struct elf_file_section *found);
struct elf_file_section elf_file_section_named(const struct elf_file *file, const char *name);

struct elf_symbols {
	const Elf64_Sym *next, *end;
	const char *names;
	size_t names_size;
};

/* `table` is ".dynsym" or ".symtab". There are none if the file lacks it. */
struct elf_symbols elf_file_symbols(const struct elf_file *file, const char *table);
/* The next function that the file defines, or NULL; and the one of that name. */
const Elf64_Sym *elf_symbols_next_function(struct elf_symbols *symbols, const char **name);
const Elf64_Sym *elf_file_function(const struct elf_file *file, const char *table,
				   const char *name);

/* The file's own structures, for wrappers/patch. */
void *elf_file_bytes(const struct elf_file *file, uint64_t offset, uint64_t size);
/* Tables are used where they lie, so one at an odd offset counts as missing. */
void *elf_file_table(const struct elf_file *file, uint64_t offset, uint64_t size);
Elf64_Phdr *elf_file_segment(const struct elf_file *file, size_t index);
const Elf64_Shdr *elf_file_section_header(const struct elf_file *file, size_t index);
/* As elf_file_symbol. `names_at` gets the address that the symbol's name counts from. */
Elf64_Sym *elf_file_find_symbol(const struct elf_file *file, const char *name, uint64_t *names_at);
