/* Changing a twin's code to what a compiler makes of the same source for Arm.
 *
 * A pattern gives bytes in hexadecimal, with a space between them. '?' stands for any digit, and
 * OLD>NEW for a byte to replace. Each call is false if the code is not as expected, and the file
 * must then not be used. */
#pragma once

#include "wrappers/patch/edit.h"

/* An instruction that loads the first value of an FNV hash. */
#define FNV_HASH "b? c5 9d 1c 81"

/* Makes the replacements of a pattern that occurs exactly `count` times, and else none. */
bool code_replace(struct elf_file *file, const char *pattern, size_t count);

/* Each of these makes whole functions widen a char as an unsigned one. The source of such a
 * function must have no `signed char`. */
bool code_unsign_export(struct elf_file *file, const char *name);
/* Those that hold the pattern, which occurs at least `least` times. */
bool code_unsign_matches(struct elf_file *file, const char *pattern, size_t least);
/* Those that take the address of the string `text`. */
bool code_unsign_users(struct elf_file *file, const char *text);

/* x86 traps on a division by zero, and on one of the least number by -1. Arm gives the quotients 0
 * and that number, and the remainders that follow from them. This gives Arm's results to the
 * functions that take the address of the string `text`, and that divide at least `least` times. */
bool code_guard_divisions(struct elf_file *file, const char *text, size_t least);

/* Has that code trap where it converts a floating number that does not fit to an integer. It must
 * keep nothing below its stack pointer. */
bool code_guard_conversions(struct elf_file *file, uint64_t address, size_t size);

/* Reading one x86_64 instruction, far enough to know its opcode and where the next begins. */
struct instruction {
	size_t size;	  /* 0 if it is cut short, or is not one that a compiler emits by default */
	size_t opcode_at; /* past the prefixes */
};

struct instruction instruction_read(const unsigned char *code, size_t room);
