#include "wrappers/rules/gcc/image.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/status.h"
#include "base/text.h"
#include "wrappers/cache/outputs.h"
#include "wrappers/cache/step.h"
#include "wrappers/guest/image.h"
#include "wrappers/shim/shim.h"

#define READER_VARIABLE "CROSSBOX_IMAGE_READER" /* the checksum of the compiler that asks */
enum { MOST_BYTES = 1 << 30 };

/* Before the bytes of each source. */
struct source_head {
	unsigned long name;
	size_t size;
	time_t time;
};

struct ending {
	const char *sources;
	size_t sources_size;
	struct list recipe;
	uint64_t hash;
};

/* A recipe is strings, each with its NUL: the compiler's checksum, the working folder, the program,
 * a setting for each of these variables or "" for none, and the command line. */
enum { RECIPE_CHECKSUM, RECIPE_FOLDER, RECIPE_PROGRAM, RECIPE_VARIABLES };
static const char *const variables[] = {
	"CPATH",	   "C_INCLUDE_PATH",	"CPLUS_INCLUDE_PATH",
	"GCC_EXEC_PREFIX", "SOURCE_DATE_EPOCH", "PWD"};

struct word *image_output(const struct job *job)
{
	bool is_next = false;

	/* Up to gcc 12 it is written `--output-pch= FILE`. */
	LIST_EACH (struct word, word, &job->words.list) {
		if (is_next || (equal(word->option, "--output-pch") && word->value && *word->value))
			return word;
		is_next = equal(word->option, "--output-pch");
	}
	return NULL;
}

static const char *checksum_of(const struct job *job)
{
	return job->fact ? job->fact : "";
}

static struct list recipe_of(const struct job *job)
{
	struct list recipe = {0};

	step_depends_on(job, EVENT_FOLDER, "");
	LIST_ADD(&recipe, checksum_of(job), path_absolute("."), job->path);
	TABLE_EACH (name, variables) {
		step_depends_on(job, EVENT_VARIABLE, *name);
		list_add(&recipe, getenv(*name) ? format("%s=%s", *name, getenv(*name)) : "");
	}
	list_add(&recipe, job_argv0(job));
	LIST_EACH (const struct word, word, &job->words.list) {
		struct word kept = *word;

		if (word->option && word->value && text_matches(word->option, "-o|-M[DF]|-MMD"))
			word_set_value(&kept, "/dev/null");
		LIST_ADD(&recipe, kept.texts[0], kept.texts[1]);
	}
	return recipe;
}

static int add_source(int image, const char *path, struct image_end *end)
{
	struct stat status;

	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return 0;

	struct source_head head = {image_source_name(path), .time = status.st_mtime};
	const char *text = file_read(AT_FDCWD, path, MOST_BYTES, &head.size);

	end->sources_size += sizeof(head) + head.size;
	if (!text || fd_write(image, &head, sizeof(head)) < 0)
		return -1;
	return fd_write(image, text, head.size);
}

static int append_end(const struct job *job, const char *path)
{
	int copy = outputs_find(job->log, path);
	AUTO_CLOSE int image =
		open(copy < 0 ? path : fd_path(copy), O_WRONLY | O_APPEND | O_CLOEXEC);
	const char *inputs = job->report->inputs;
	struct image_end end = {.mark = IMAGE_MARK};
	struct list recipe = recipe_of(job);

	if (image < 0)
		return -1;
	for (size_t at = 0; at < job->report->inputs_size; at += strlen(inputs + at) + 1)
		if (add_source(image, inputs + at, &end) < 0)
			return -1;
	LIST_EACH (const char, text, &recipe) {
		if (fd_write(image, text, strlen(text) + 1) < 0)
			return -1;
		end.recipe_size += strlen(text) + 1;
	}
	return fd_write(image, &end, sizeof(end));
}

void image_add_recipe(struct job *job)
{
	const char *path = image_output(job)->value;
	struct stat status;

	if ((job->log ? outputs_find(job->log, path) >= 0
		      : stat(path, &status) == 0 && S_ISREG(status.st_mode)) &&
	    append_end(job, path) < 0)
		error_set(&job->failure, errno, "cannot write %s", path);
}

void image_prepare_emulation(struct job *job)
{
	if (!job->entry || !job->entry->twin)
		return;
	job->preload = TOOLS_IMAGE;
	setenv(IMAGE_VARIABLE, format("%s" TOOLS_DISPATCHER, job->root), 1);
	setenv(READER_VARIABLE, checksum_of(job), 1);
}

static bool read_ending(const char *path, struct ending *ending)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct image_end end;
	off_t at = lseek(fd, -(off_t)sizeof(end), SEEK_END);

	if (at < 0 || read(fd, &end, sizeof(end)) != sizeof(end) || end.recipe_size > MOST_BYTES ||
	    end.sources_size > MOST_BYTES)
		return false;

	size_t size = end.sources_size + end.recipe_size;
	char *data = allocate(size + 1);

	if (pread(fd, data, size, at - (off_t)size) != (ssize_t)size)
		return false;
	*ending = (struct ending){data, end.sources_size, .hash = quick_hash(data, size)};
	for (char *text = data + end.sources_size; text < data + size; text += strlen(text) + 1)
		list_add(&ending->recipe, text);
	return ending->recipe.count > RECIPE_VARIABLES + COUNT_OF(variables);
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

static bool follow_recipe(struct job *job, const struct list *recipe, struct error *err)
{
	char **texts = list_argv(recipe);

	for (size_t i = 0; i < COUNT_OF(variables); i++) {
		unsetenv(variables[i]);
		if (*texts[RECIPE_VARIABLES + i])
			putenv(texts[RECIPE_VARIABLES + i]);
	}
	job->path = job->file = texts[RECIPE_PROGRAM];
	job->argv = (struct list){0};
	list_add_all(&job->argv,
		     (const char *const *)texts + RECIPE_VARIABLES + COUNT_OF(variables));
	return chdir(texts[RECIPE_FOLDER]) == 0 && job_decide(job, err) == 0 && job->entry &&
	       job->entry->twin && image_output(job);
}

static bool make_image(struct job *job, const struct ending *ending, const char *path)
{
	const char *fresh = format("%s.new", path), *sources = format("%s.sources", path);
	struct error ignored;

	if (!unpack_sources(ending, sources) || !follow_recipe(job, &ending->recipe, &ignored))
		return false;
	setenv(SOURCES_VARIABLE, sources, 1);
	word_set_value(image_output(job), fresh);
	job->is_edited = job->is_silent = true;
	job->how = HOW_QEMU;
	return job_run(job, NULL, &ignored) == 0 && rename(fresh, path) == 0;
}

static int refuse(const char *path, struct error *err)
{
	error_set(err, 0,
		  "this compile is emulated, and cannot use the precompiled header %s, "
		  "which the compiler's twin has made in folders that have since moved\n"
		  "remove it, and have the build make it again",
		  path);
	err->status = STATUS_FAILED;
	return -1;
}

int image_provide(struct job *job, const char *path, struct error *err)
{
	struct ending ending;
	const char *own = path;

	/* Another compiler's image is refused by this one, as on Arm. */
	if (read_ending(path, &ending) &&
	    equal(ending.recipe.items[RECIPE_CHECKSUM], getenv(READER_VARIABLE))) {
		own = format("%s/image-%llx", job->run_folder, (unsigned long long)ending.hash);

		AUTO_CLOSE int guard =
			open(format("%s.guard", own), O_RDWR | O_CREAT | O_CLOEXEC, 0600);

		if (guard < 0 || flock(guard, LOCK_EX) < 0)
			return fail_errno(err, "cannot write %s", own);
		if (!path_exists(own) && !make_image(job, &ending, own))
			return refuse(path, err);
	}
	return fd_write(STDOUT_FILENO, own, strlen(own)) < 0
		       ? fail_errno(err, "cannot name %s", own)
		       : 0;
}
