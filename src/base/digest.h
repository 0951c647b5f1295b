/* SHA-256, as 64 lower-case hex digits. */
#pragma once

#include <nettle/sha2.h>
#include <stddef.h>

enum { DIGEST_TEXT_SIZE = 2 * SHA256_DIGEST_SIZE + 1 };

struct digest {
	struct sha256_ctx state;
};

void digest_start(struct digest *digest);
void digest_add(struct digest *digest, const void *data, size_t size);
/* With its NUL, so that a sequence of strings has one reading. NULL counts as "". */
void digest_add_text(struct digest *digest, const char *text);
/* The rest of the file. Fails like read. */
int digest_add_fd(struct digest *digest, int fd);
/* Writes DIGEST_TEXT_SIZE bytes. */
void digest_write(struct digest *digest, char *text);
char *digest_finish(struct digest *digest);
/* NULL, with errno, if the file cannot be read. */
char *digest_of_file(int dir, const char *path);
