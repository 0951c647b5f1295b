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
	job->run_folder = run_folder ? run_folder : TOOLS_RUN;
	if (run_folder || !*job->root)
		job->settings = map_file(format("%s/" RUN_SETTINGS, job->run_folder),
					 sizeof(*job->settings));
	if (!job->settings)
		job->settings = *job->root ? &lost : &usual;
}

int job_open_box(struct job *job, const char *root, const char *run_folder, struct error *err)
{
	job->root = root;
	job->table = map_file(format("%s" TOOLS_TABLE, root), sizeof(*job->table));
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
	return path && *job->root ? format("%s%s", job->root, job_text(job, path))
				  : job_text(job, path);
}

const struct table_entry *job_find_entry(const struct job *job, int fd,
					 const struct program *program)
{
	uint64_t head_hash = hash_of(program->head, program->head_size);
	struct stat status;

	if (fstat(fd, &status) < 0)
		return NULL;
	for (uint32_t i = 0; i < job->table->count; i++) {
		const struct table_entry *entry = &job->table->entries[i];

		/* The head holds the build id. A file with another time is read whole. */
		if (entry->size == (uint64_t)status.st_size && entry->head_hash == head_hash &&
		    (entry->mtime == status.st_mtime || entry->content_hash == hash_of_file(fd)))
			return entry;
	}
	return NULL;
}

bool job_has_plugin(const struct job *job, const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct program program;

	if (fd < 0 || program_read(fd, &program) < 0)
		return false;

	const struct table_entry *entry = job_find_entry(job, fd, &program);

	return entry && entry->twin && entry->twin == job->table->plugin_twin;
}
