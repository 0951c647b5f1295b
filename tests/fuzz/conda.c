/* A packed file, whose first two lines are the placeholder and the prefix that replaces it; and the
 * same bytes as conda's settings. */
#include "input.h"

#include "base/text.h"
#include "sources/conda/conda.h"

static size_t count_in(const char *data, size_t size, const char *text)
{
	const char *end = data + size;
	size_t count = 0;

	for (; (data = memmem(data, (size_t)(end - data), text, strlen(text))); count++)
		data += strlen(text);
	return count;
}

static void replace_in_text(const char *data, size_t size, const char *old, const char *new)
{
	size_t count = count_in(data, size, old), new_size = size;

	prefix_replace_text(data, &new_size, old, new);
	REQUIRE(new_size + count * strlen(old) == size + count * strlen(new));
}

/* The strings of a binary are found by their offsets, so each has to end where it did, or before.
 */
static void replace_in_binary(const char *data, size_t size, const char *old, const char *new)
{
	char *copy = malloc(size);

	REQUIRE(copy);
	prefix_replace_binary(memcpy(copy, data, size), size, old, new);
	for (size_t at = 0; at < size; at++)
		REQUIRE(data[at] || !copy[at]);
	free(copy);
}

static void read_settings(const uint8_t *data, size_t size)
{
	AUTO_CLOSE int fd = input_file("", 0, data, size);
	const json_t *settings;
	struct error err;

	REQUIRE(clearenv() == 0 && setenv("CONDARC", fd_path(fd), 1) == 0);
	if (condarc_read(&settings, &err) < 0)
		REQUIRE(strstr(err.text, "conda's settings cannot be read"));
	else
		condarc_texts(json_object_get(settings, "channels"));
	json_decref((json_t *)settings);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct list lines = text_split(text_copy((const char *)data, size), "\n");

	if (lines.count >= 2) {
		const char *old = lines.items[0], *new = lines.items[1];

		replace_in_text((const char *)data, size, old, new);
		if (strlen(new) <= strlen(old))
			replace_in_binary((const char *)data, size, old, new);
	}
	read_settings(data, size);
	memory_release();
	return 0;
}
