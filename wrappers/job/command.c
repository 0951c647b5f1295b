/* The parts of a job's command line, for whatever runs it. */
#include "wrappers/interpose/interpose.h"
#include "wrappers/job/job.h"
#include "wrappers/job/load.h"

const char *job_argv0(const struct job *job)
{
	return job->argv.count ? job->argv.items[0] : "";
}

void job_drop_option(struct job *job, const char *option)
{
	LIST_EACH (struct word, word, job->words.list) {
		if (equal(word->option, option)) {
			*word = (struct word){.option = ""};
			job->is_edited = true;
		}
	}
}

void job_add_arguments(const struct job *job, struct list *command)
{
	list_append(command, job->first);
	if (job->is_edited)
		words_write(&job->words, command);
	else if (job->argv.count)
		list_add_all(command, (const char *const *)job->argv.items + 1);
	list_append(command, job->last);
}

const char *job_libraries(const struct job *job, const struct table_runtime *runtime)
{
	return format(
		"%s%s", job->home,
		text_replace(job_text(job, runtime->libraries), ":", format(":%s", job->home)));
}

const char *loader_operand(const char *file)
{
	return *file == '/' || *file == '.' ? file : format("./%s", file);
}

int job_execute(const struct job *job, const char *file, const struct list *command,
		struct error *err)
{
	if (interpose_is_active())
		return load_and_enter(file, command, NULL, err);
	execv(file, list_argv(command));
	return fail_errno(err, "cannot run %s", equal(file, job->file) ? job->path : file);
}

bool job_is_in_box(const struct job *job)
{
	return *job->root && path_below(path_absolute(job->file), job->root);
}

const char *job_loader(const struct job *job)
{
	const char *loader = job->program.interpreter;

	if (job->entry && job->entry->loader)
		return job->entry->loader;
	if (!*loader)
		return NULL;
	if (job->how == HOW_NATIVE)
		return job_is_in_box(job) ? format("%s%s", job->root, loader) : loader;
	/* qemu looks in the sysroot first. */
	return !path_exists(loader) || path_exists(format("%s%s", job->sysroot, loader))
		       ? format("%s%s", job->sysroot, loader)
		       : loader;
}

const char *how_name(enum how how)
{
	static const char *const names[] = {"native", "twin", "qemu", "wine"};

	return names[how];
}

bool job_is_named(const struct job *job, const char *wanted)
{
	return *wanted && (equal(wanted, job->name) || equal(wanted, path_base(job->path)));
}

struct list job_box_command(const struct job *job, const struct list *arguments)
{
	struct list command = LIST_OF(job->path);

	LIST_EACH (const char, argument, *arguments)
		list_add(&command, after_prefix(argument, TOOLS_FOLDER)
					   ? format("%s%s", job->home, argument)
					   : argument);
	return command;
}
