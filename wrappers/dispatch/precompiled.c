/* Making a twin's precompiled header again, for the emulated compiler that is to read it. */

#include "wrappers/rules/gcc/precompiled.h"
#include "wrappers/dispatch/dispatch.h"

struct ending {
	const char *sources;
	size_t sources_size;
	struct list recipe;
	uint64_t hash;
};

static bool read_ending(const char *path, struct ending *ending)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct precompiled_end end;
	off_t at = lseek(fd, -(off_t)sizeof(end), SEEK_END);

	if (at < 0 || read(fd, &end, sizeof(end)) != sizeof(end) ||
	    end.recipe_size > RECIPE_MOST_BYTES || end.sources_size > RECIPE_MOST_BYTES)
		return false;

	size_t size = end.sources_size + end.recipe_size;
	char *data = allocate(size + 1);

	if (pread(fd, data, size, at - (off_t)size) != (ssize_t)size)
		return false;
	*ending = (struct ending){data, end.sources_size, .hash = hash_of(data, size)};
	ending->recipe = text_split_block(data + end.sources_size, end.recipe_size);
	return ending->recipe.count > RECIPE_VARIABLES + COUNT_OF(recipe_variables);
}

/* With their times, by which `#pragma once` tells two files apart. */
static bool unpack_sources(const struct ending *ending, const char *folder)
{
	struct source_head head;

	if (folder_make(folder) < 0)
		return false;
	for (size_t at = 0; ending->sources_size - at >= sizeof(head); at += head.size) {
		memcpy(&head, ending->sources + at, sizeof(head));
		at += sizeof(head);

		const struct timespec times[] = {{.tv_sec = head.time}, {.tv_sec = head.time}};
		AUTO_CLOSE int fd = open(format(SOURCE_PATH, folder, head.name),
					 O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

		if (fd < 0 || head.size > ending->sources_size - at ||
		    fd_write(fd, ending->sources + at, head.size) < 0 || futimens(fd, times) < 0)
			return false;
	}
	return true;
}

static bool follow_recipe(struct job *job, const struct list *recipe)
{
	char **texts = list_argv(recipe);

	for (size_t i = 0; i < COUNT_OF(recipe_variables); i++) {
		unsetenv(recipe_variables[i]);
		if (*texts[RECIPE_VARIABLES + i])
			putenv(texts[RECIPE_VARIABLES + i]);
	}
	job->path = job->file = texts[RECIPE_PROGRAM];
	job->argv =
		list_of((const char *const *)texts + RECIPE_VARIABLES + COUNT_OF(recipe_variables));
	return chdir(texts[RECIPE_FOLDER]) == 0 && job_decide(job, IGNORED) == 0 && job->entry &&
	       job->entry->twin && precompiled_output(job);
}

static bool make_image(struct job *job, const struct ending *ending, const char *path)
{
	const char *fresh = format("%s.new", path), *sources = format("%s.sources", path);

	if (!unpack_sources(ending, sources) || !follow_recipe(job, &ending->recipe))
		return false;
	setenv(SOURCES_VARIABLE, sources, 1);
	word_set_value(precompiled_output(job), fresh);
	job->is_edited = job->is_silent = true;
	job->how = HOW_QEMU;
	return job_run(job, NULL, IGNORED) == 0 && rename(fresh, path) == 0;
}

int precompiled_provide(struct job *job, struct error *err)
{
	struct ending ending;
	const char *path = job->path, *own = path;

	/* Another compiler's image is refused by this one, as on Arm. */
	if (read_ending(path, &ending) &&
	    equal(ending.recipe.items[RECIPE_CHECKSUM], getenv(READER_VARIABLE))) {
		own = format("%s/image-%llx", job->run_folder, (unsigned long long)ending.hash);

		AUTO_CLOSE int guard =
			open(format("%s.guard", own), O_RDWR | O_CREAT | O_CLOEXEC, 0600);

		if (guard < 0 || flock(guard, LOCK_EX) < 0)
			return fail_errno(err, "cannot write %s", own);
		if (!path_exists(own) && !make_image(job, &ending, own))
			return fail_with(
				err, STATUS_FAILED,
				"this compile is emulated, and cannot use the precompiled header %s, "
				"which the compiler's twin has made in folders that have since moved\n"
				"remove it, and have the build make it again",
				path);
	}
	return fd_write(STDOUT_FILENO, own, strlen(own)) < 0
		       ? fail_errno(err, "cannot name %s", own)
		       : 0;
}
