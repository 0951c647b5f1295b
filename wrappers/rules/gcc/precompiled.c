#include "wrappers/rules/gcc/precompiled.h"

#include "wrappers/cache/step.h"
#include "wrappers/protocol/shim.h"
#include "wrappers/protocol/step_outputs.h"

struct word *precompiled_output(const struct job *job)
{
	bool is_next = false;

	/* Up to gcc 12 it is written `--output-pch= FILE`. */
	LIST_EACH (struct word, word, job->words.list) {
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
	struct list recipe = LIST_OF(checksum_of(job), path_absolute("."), job->path);

	step_depends_on(job, EVENT_FOLDER, "");
	TABLE_EACH (name, recipe_variables) {
		step_depends_on(job, EVENT_VARIABLE, *name);
		list_add(&recipe, getenv(*name) ? format("%s=%s", *name, getenv(*name)) : "");
	}
	list_add(&recipe, job_argv0(job));
	LIST_EACH (const struct word, word, job->words.list) {
		struct word kept = *word;

		if (word->option && word->value && text_matches(word->option, "-o|-M[DF]|-MMD"))
			word_set_value(&kept, "/dev/null");
		LIST_ADD(&recipe, kept.texts[0], kept.texts[1]);
	}
	return recipe;
}

static int add_source(int image, const char *path, struct precompiled_end *end)
{
	struct stat status;

	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return 0;

	struct source_head head = {precompiled_source_name(path), .time = status.st_mtime};
	const char *text = file_read(AT_FDCWD, path, RECIPE_MOST_BYTES, &head.size);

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
	struct precompiled_end end = {.mark = PRECOMPILED_MARK};
	struct list recipe = recipe_of(job);

	if (image < 0)
		return -1;
	LIST_EACH (const char, input,
		   text_split_block(job->report->inputs, job->report->inputs_size))
		if (add_source(image, input, &end) < 0)
			return -1;

	ssize_t size = fd_write_block(image, &recipe);

	end.recipe_size = (size_t)size;
	return size < 0 ? -1 : fd_write(image, &end, sizeof(end));
}

void precompiled_add_recipe(struct job *job)
{
	const char *path = precompiled_output(job)->value;

	if ((job->log ? outputs_find(job->log, path) >= 0 : S_ISREG(path_mode(path))) &&
	    append_end(job, path) < 0)
		error_set(&job->failure, errno, "cannot write %s", path);
}

void precompiled_prepare_emulation(struct job *job)
{
	if (!job->entry || !job->entry->twin)
		return;
	job->preload = TOOLS_PRECOMPILED;
	setenv(PRECOMPILED_VARIABLE, format("%s" TOOLS_DISPATCHER, job->home), 1);
	setenv(READER_VARIABLE, checksum_of(job), 1);
}
