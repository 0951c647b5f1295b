/* A few small files, written out in the box file. */
#include "sources/source.h"

static int unpack(struct task *task, struct unpacker *unpacker, struct error *err)
{
	const char *folder;

	if (store_scratch(task->store, &folder, err) < 0)
		return -1;
	LIST_EACH (const char, word, layer_words(task->layer, "lines")) {
		const char *name = path_clean(text_before(word, "=")), *line = strchr(word, '=');
		const char *path = path_join(folder, name);

		if (!line || !name[1])
			return fail(err, "%s: '%s' is not a line of a file\nwrite \"PATH=TEXT\"",
				    layer_where(task->layer, "lines"), word);
		folder_make(path_folder(path));

		AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC,
					 after_prefix(line, "=#!") ? 0755 : 0644);

		if (fd < 0 || fd_write(fd, format("%s\n", line + 1), strlen(line)) < 0)
			return fail_errno(err, "%s: cannot write %s",
					  layer_where(task->layer, "lines"), name);
	}
	return unpack_folder(unpacker, folder, err);
}

const struct source source_text = {.name = "text", .unpack = unpack};
