/* Judging the C code that cicc's front end writes for the device. The x86_64 build keeps x86's C++
 * ABI in it, even when it parses for Arm. */
#pragma once

#include <stdbool.h>

/* What in it is otherwise on Arm, or NULL. */
const char *lowered_against_twin(const char *code);
/* Whether C code or PTX names a constructor or a destructor. */
bool lowered_has_structors(const char *code);
/* Whether it has a class with virtual functions, and whether it does more than lay one out. */
bool lowered_has_virtuals(const char *code);
bool lowered_uses_virtuals(const char *code);
