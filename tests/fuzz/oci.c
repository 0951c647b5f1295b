/* An image layout. The input is index.json and the blobs, with a form feed between them.
 * In each, $N stands for the SHA-256 of document N, if that is a later one. */
#include "folder.h"

#include "base/digest.h"
#include "base/text.h"
#include "sources/oci/oci.h"

enum { MOST_DOCUMENTS = 10 };

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	(void)argc, (void)argv;
	enter_own_folder();
	return setenv("CROSSBOX_STORE", "store", 1);
}

static void write_layout(const char *text)
{
	struct list documents = text_split(text, "\f");
	const char *digests[MOST_DOCUMENTS];
	size_t count = documents.count < MOST_DOCUMENTS ? documents.count : MOST_DOCUMENTS;

	REQUIRE(folder_make("store/image/" OCI_BLOBS) == 0);
	for (size_t i = count; i--;) {
		const char *document = documents.items[i];

		for (size_t later = i + 1; later < count; later++)
			document = text_replace(document, format("$%zu", later), digests[later]);
		digests[i] = digest_of(document, strlen(document));

		const char *name = i ? format(OCI_BLOBS "%s", digests[i]) : "index.json";

		REQUIRE(file_write(AT_FDCWD, path_join("store/image", name), document, 0644) == 0);
	}
}

static void list_blobs(struct store *store, const char *tag)
{
	const struct layer layer = {.name = "image", .file = "box", .arch = arch_named("aarch64")};
	struct task task = {.store = store, .layer = &layer};
	struct list blobs = {0};
	struct error err = {0};

	if (oci_list_blobs(&task, "store/image", tag, &blobs, &err) < 0) {
		REQUIRE(strchr(err.text, '\n') && !err.code);
		return;
	}
	LIST_EACH (const struct pinned_file, blob, blobs)
		REQUIRE(!pinned_file_fault(blob) && blob->size <= INT64_MAX);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* Not store_begin, whose locks are held until the process ends. */
	struct store store = {.staging = "store"};
	struct error err;

	write_layout(text_copy((const char *)data, size));
	REQUIRE(folder_make(store_path(STORE_DOWNLOADS)) == 0);
	list_blobs(&store, NULL);
	list_blobs(&store, "v1");
	REQUIRE(tree_remove(AT_FDCWD, "store", &err) == 0);
	memory_release();
	return 0;
}
