/* A fuzzer's input as a file, for parsers that read descriptors. */
#pragma once

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Unlike assert, no build turns it off. */
#define REQUIRE(condition) ((condition) ? (void)0 : abort())

static inline int input_file(const char *prefix, size_t prefix_size, const uint8_t *data,
			     size_t size)
{
	int fd = memfd_create("input", MFD_CLOEXEC);

	REQUIRE(fd >= 0 && fd_write(fd, prefix, prefix_size) == 0 && fd_write(fd, data, size) == 0);
	return fd;
}
