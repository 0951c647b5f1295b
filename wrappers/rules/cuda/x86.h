/* What the x86_64 front ends keep of their own machine, even when they parse for Arm. The option
 * --dump_configuration of both builds lists it all. */
#pragma once

#include <stdbool.h>

enum {
	X86_EXTENSION = 1, /* a type or an attribute that only the x86_64 build knows */
	X86_VA_LIST = 2,   /* a use of va_list that can show what type that is */
};

/* Those of the above that a preprocessed source may have. */
unsigned x86_in_source(const char *source);
/* Whether this aarch64 front end has the va_list of its twin. */
bool x86_shares_va_list(const char *program);
/* Whether the C code that cicc's front end wrote has a part of the C++ ABI that is otherwise on
 * Arm: a pointer to a member function, an array's cookie, or a static's guard. */
bool x86_in_lowered_code(const char *code);
