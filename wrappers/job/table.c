/* The dispatcher's knowledge of the box that it is in. */

#include "wrappers/job/job.h"

static const void *map_file(const char *path, size_t least)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	size_t size;
	const void *data = fd_map(fd, &size);

	return size < least ? NULL : data;
}

static void find_settings(struct job *job, const char *run_folder)
{
	/* Without namespaces, a program that clears the environment loses the run folder. What
	 * it starts is then emulated: slower, but never less faithful than was asked for. */
	static const struct run_settings lost = {.emulate = true}, usual = {0};

	if (!run_folder)
		run_folder = getenv(RUN_VARIABLE);
	job->run_folder = run_folder   ? run_folder
			  : *job->root ? TOOLS_RUN
				       : format("%s" TOOLS_RUN, job->home);
	if (run_folder || !*job->root)
		job->settings = map_file(format("%s/" RUN_SETTINGS, job->run_folder),
					 sizeof(*job->settings));
	if (!job->settings)
		job->settings = *job->root ? &lost : &usual;
}

int job_open_box(struct job *job, const char *root, const char *run_folder, struct error *err)
{
	job->home = root;
	job->table = table_map(root);
	job->root = root = strcmp(root, TOOLS_ASIDE) ? root : "";
	if (!job->table)
		return fail_errno(err,
				  "cannot run %s: no %s" TOOLS_TABLE "\n"
				  "after a chroot, bind " TOOLS_FOLDER " into the new root",
				  job->path, root);
	job->sysroot = job->table->sysroot ? job_path(job, job->table->sysroot) : root;
	find_settings(job, run_folder);
	if (*job->settings->sysroot)
		job->sysroot = job->settings->sysroot;
	return 0;
}

void job_leave_note(const struct job *job, enum run_note note)
{
	const char *mark = format("%s/" RUN_NOTE, job->run_folder, note);

	if (!path_exists(path_join(job->run_folder, RUN_SETTINGS)) ||
	    file_write(AT_FDCWD, mark, "", 0644) < 0)
		notice("%s", run_note_text(note));
}

const char *job_text(const struct job *job, table_text text)
{
	return text ? (const char *)job->table + text : NULL;
}

const char *job_path(const struct job *job, table_text path)
{
	return path && *job->home ? format("%s%s", job->home, job_text(job, path))
				  : job_text(job, path);
}

const char *job_pairs(const struct job *job)
{
	return *job->settings->pairs ? job->settings->pairs : format("%s" TOOLS_PAIRS, job->home);
}
