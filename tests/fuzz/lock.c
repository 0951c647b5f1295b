/* Whatever parses as a lock is safe to use, and survives being written and read again. */
#include <stdlib.h>

#include "base/text.h"
#include "pull/steps.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check(const struct lock *lock)
{
	const char *text = lock_format(lock);
	struct lock again;
	struct error err;

	LIST_EACH (const struct pin, pin, lock->pins)
		LIST_EACH (const struct pinned_file, file, pin->files)
			if (strchr(file->name, '/') || strlen(file->sha256) != 64 ||
			    (file->url && text_matches(file->url, "[Ff][Ii][Ll][Ee]:*|/*|*/../*")))
				abort();
	if (lock_parse("again", text, strlen(text), &again, &err) < 0 ||
	    !equal(text, lock_format(&again)))
		abort();
	json_decref(again.boxes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct lock lock;
	struct error err;

	if (lock_parse("fuzzed", (const char *)data, size, &lock, &err) == 0)
		check(&lock);
	json_decref(lock.boxes);
	memory_release();
	return 0;
}
