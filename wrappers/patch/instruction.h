/* Reading one x86_64 instruction, far enough to know its opcode and where the next begins. */
#pragma once

#include <stddef.h>

struct instruction {
	size_t size;	  /* 0 if it is cut short, or is not one that a compiler emits by default */
	size_t opcode_at; /* past the prefixes */
};

struct instruction instruction_read(const unsigned char *code, size_t room);
