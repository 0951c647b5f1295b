/* For the programs that need a GPU. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition)                                                                          \
	((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))
/* Each of NVIDIA's libraries has 0 for success. */
#define CHECK(call) EXPECT((int)(call) == 0)
