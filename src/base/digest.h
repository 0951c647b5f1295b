/* SHA-256, as 64 lower-case hex digits. */
#pragma once

#include <nettle/sha2.h>
#include <stdbool.h>

struct digest {
	struct sha256_ctx state;
};

struct digest digest_start(void);
void digest_add(struct digest *digest, const void *data, size_t size);
/* With its NUL, so that a sequence of strings has one reading. NULL counts as "". */
void digest_add_text(struct digest *digest, const char *text);
/* The rest of the file. Fails like read. */
int digest_add_fd(struct digest *digest, int fd);
char *digest_finish(struct digest *digest);
char *digest_of(const void *data, size_t size);
/* NULL, with errno, if the file cannot be read. */
char *digest_of_file(int dir, const char *path);
/* Whether `text`, which may be NULL, has that form. */
bool is_sha256(const char *text);
