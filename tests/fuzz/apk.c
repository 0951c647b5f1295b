/* A line of package names and the APKINDEX to choose them from; or, if the input is gzip,
 * APKINDEX.tar.gz or a package as it arrives, before anything has vouched for it. */
#include "input.h"

#include "base/text.h"
#include "sources/apk/apk.h"

#define KEYRING "tests/fuzz/apk.pub"
#define GZIP "\x1f\x8b"

static int sign_of(int order)
{
	return (order > 0) - (order < 0);
}

static void check_order(const char *one, const char *other)
{
	REQUIRE(apk_version_compare(one, one) == 0);
	REQUIRE(sign_of(apk_version_compare(one, other)) ==
		-sign_of(apk_version_compare(other, one)));
}

static size_t count_chosen(const struct list *apks)
{
	size_t count = 0;

	LIST_EACH (const struct apk, apk, *apks)
		count += apk->is_chosen;
	return count;
}

static void choose(const char *text, bool depends)
{
	struct list words = text_split(text_before(text, "\n"), " "), apks = {0};
	const char *previous = "";
	struct error err;

	apk_index_parse(text + strcspn(text, "\n"), "repository", &apks);
	LIST_EACH (const struct apk, apk, apks) {
		REQUIRE(apk->name && apk->checksum && !strchr(apk->version, '\n'));
		check_order(previous, apk->version);
		previous = apk->version;
	}
	if (apk_choose(&apks, &words, depends, "box", &err) < 0) {
		REQUIRE(after_prefix(err.text, "box: "));
		return;
	}

	size_t count = count_chosen(&apks);

	REQUIRE((count > 0) == (words.count > 0) && (depends || count <= words.count));
	/* What has been chosen satisfies the same words. */
	REQUIRE(apk_choose(&apks, &words, depends, "box", &err) == 0);
	REQUIRE(count_chosen(&apks) == count);
}

/* Nothing has been signed with the keyring's key. */
static void distrust(const uint8_t *data, size_t size)
{
	AUTO_CLOSE int fd = input_file("", 0, data, size);
	AUTO_SEGMENTS file;
	struct error err;

	if (segments_open(&file, fd_path(fd), "input", &err) < 0)
		return;
	REQUIRE(apk_check_index(&file, KEYRING, NULL, &err) < 0 &&
		!strstr(err.text, "the keyring"));
	REQUIRE(apk_check_package(&file, "Q1", &err) < 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *text = text_copy((const char *)data, size);

	if (after_prefix(text, GZIP)) {
		distrust(data, size);
	} else {
		choose(text, true);
		choose(text, false);
	}
	memory_release();
	return 0;
}
