/* A 64-bit little-endian ELF program, whole in memory, to read by address and to change. Every
 * access is checked against the file's size: what is not there is NULL or 0. */
#pragma once

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>

struct elf_file {
	unsigned char *data;
	size_t size, room;
	Elf64_Phdr *added; /* the segment that holds what was appended */
};

bool elf_file_open(struct elf_file *file, const char *path);
/* Over bytes that stay the caller's, for elf_file_section alone. False if they are not such a file.
 */
bool elf_file_over(struct elf_file *file, const void *data, size_t size);
void elf_file_close(struct elf_file *file);

void *elf_file_at(const struct elf_file *file, uint64_t address, size_t size);
char *elf_file_text(const struct elf_file *file, uint64_t address);
/* An exported or imported symbol. */
const Elf64_Sym *elf_file_symbol(const struct elf_file *file, const char *name);
/* The lowest address above `after` where these bytes lie. */
uint64_t elf_file_find(const struct elf_file *file, const void *bytes, size_t size, uint64_t after);

struct elf_file_range {
	unsigned char *data;
	uint64_t address;
	size_t size; /* 0 if there is none */
};

/* The segment of the program's own code. */
struct elf_file_range elf_file_code(const struct elf_file *file);
/* The function around an address, as the tables for unwinding give it. */
struct elf_file_range elf_file_function(const struct elf_file *file, uint64_t address);

struct elf_file_section {
	const char *name;
	const void *data;
	size_t size; /* 0 for one that takes no room in the file */
};

/* The sections in turn; false after the last. */
bool elf_file_section(const struct elf_file *file, size_t index, struct elf_file_section *found);

/* Appends a string to the program's read-only memory, and returns its address. */
uint64_t elf_file_add_text(struct elf_file *file, const char *text);
/* The same for instructions. */
uint64_t elf_file_add_code(struct elf_file *file, const void *code, size_t size);
/* Has the loader look up `new` where the program asks for `old`. False if it never does. */
bool elf_file_rename_import(struct elf_file *file, const char *old, const char *new);
/* In an x86_64 program, points all that refers to the string `old` at a copy
 * of `new`. False if nothing did. */
bool elf_file_replace_text(struct elf_file *file, const char *old, const char *new);
