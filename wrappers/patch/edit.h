/* Adding to a program that elf_file_open has opened. The file on the disk stays as it is. */
#pragma once

#include "base/elf_file.h"

/* Appends a string to the program's read-only memory, and returns its address. */
uint64_t elf_file_add_text(struct elf_file *file, const char *text);
/* The same for instructions. */
uint64_t elf_file_add_code(struct elf_file *file, const void *code, size_t size);
/* Has the loader look up `new` where the program asks for `old`. False if it never does. */
bool elf_file_rename_import(struct elf_file *file, const char *old, const char *new);
/* In an x86_64 program, points all that refers to the string `old` at a copy
 * of `new`. False if nothing did. */
bool elf_file_replace_text(struct elf_file *file, const char *old, const char *new);
/* The same for a string that is passed with its length, as a call's third argument. */
bool elf_file_replace_measured_text(struct elf_file *file, const char *old, const char *new);
