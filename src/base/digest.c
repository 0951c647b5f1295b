#include "base/digest.h"

#include "base/base.h"
#include <nettle/base16.h>

enum { DIGITS = 2 * SHA256_DIGEST_SIZE };

struct digest digest_start(void)
{
	struct digest digest;

	sha256_init(&digest.state);
	return digest;
}

void digest_add(struct digest *digest, const void *data, size_t size)
{
	sha256_update(&digest->state, size, data);
}

void digest_add_text(struct digest *digest, const char *text)
{
	digest_add(digest, text ? text : "", (text ? strlen(text) : 0) + 1);
}

int digest_add_fd(struct digest *digest, int fd)
{
	char buffer[16384]; /* each run hashes a lock, and pays for every page that it touches */
	ssize_t got;

	while ((got = read(fd, buffer, sizeof(buffer))) > 0)
		digest_add(digest, buffer, (size_t)got);
	return (int)got;
}

char *digest_finish(struct digest *digest)
{
	uint8_t bytes[SHA256_DIGEST_SIZE];
	char *text = allocate(DIGITS + 1);

	sha256_digest(&digest->state, sizeof(bytes), bytes);
	base16_encode_update(text, sizeof(bytes), bytes);
	return text;
}

char *digest_of(const void *data, size_t size)
{
	struct digest digest = digest_start();

	digest_add(&digest, data, size);
	return digest_finish(&digest);
}

char *digest_of_file(int dir, const char *path)
{
	AUTO_CLOSE int fd = openat(dir, path, O_RDONLY | O_CLOEXEC);
	struct digest digest = digest_start();

	return fd < 0 || digest_add_fd(&digest, fd) < 0 ? NULL : digest_finish(&digest);
}

bool is_sha256(const char *text)
{
	return text && strlen(text) == DIGITS && strspn(text, "0123456789abcdef") == DIGITS;
}
