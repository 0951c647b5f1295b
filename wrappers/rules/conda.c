/* conda-forge builds in a folder whose name holds the time, and is padded to a fixed length.
 * Programs that find their files by themselves keep that name, and show it now and then. */
#include "wrappers/rules/family.h"

#define BUILDS "/home/conda/feedstock_root/build_artifacts/"

enum { PLACEHOLDER_BYTES = 255 };

static const char *placeholder_of(const struct elf_file *file)
{
	for (uint64_t at = 0; (at = elf_file_find(file, BUILDS, strlen(BUILDS), at));) {
		const char *text = elf_file_text(file, at);

		if (text && strlen(text) >= PLACEHOLDER_BYTES &&
		    memmem(text, PLACEHOLDER_BYTES, "_placehold_", strlen("_placehold_")))
			return text_copy(text, PLACEHOLDER_BYTES);
	}
	return NULL;
}

const char *conda_placeholder(const char *path)
{
	struct elf_file file;
	const char *placeholder = elf_file_open(&file, path) ? placeholder_of(&file) : NULL;

	elf_file_close(&file);
	return placeholder;
}

bool conda_copy_placeholder(struct adaptation *work)
{
	const char *theirs = placeholder_of(&work->foreign), *ours = placeholder_of(&work->twin);

	if (!theirs || !ours)
		return !theirs && !ours;
	for (uint64_t at = 0; (at = elf_file_find(&work->twin, ours, PLACEHOLDER_BYTES, at));)
		memcpy(elf_file_text(&work->twin, at), theirs, PLACEHOLDER_BYTES);
	return true;
}
