#include "wrappers/job/job.h"

#include <glob.h>

/* A file of the run folder that grows by a byte for each tick. The wheel ends its name. One with no
 * wheel says that there are any. */
#define COUNTER "emulated-"
enum { TICKS_PER_SECOND = 100, LONG_SECONDS = 5 };

static const char *first_match(const char *pattern)
{
	glob_t found = {0};
	const char *path =
		glob(pattern, 0, NULL, &found) == 0 ? format("%s", found.gl_pathv[0]) : NULL;

	globfree(&found);
	return path;
}

static bool is_plain(const char *wheel)
{
	return !wheel[strspn(wheel, "abcdefghijklmnopqrstuvwxyz0123456789=.")];
}

const char *hint_wheel(const struct job *job)
{
	/* From the program's folder: it is a package's data, or a script. */
	static const char *const places[] = {"../../..", "../lib/python3*/*-packages"};

	if (job->how != HOW_QEMU || job->entry || job->settings->emulate ||
	    !text_matches(job->name, "cmake|ninja"))
		return NULL;
	TABLE_EACH (place, places) {
		const char *about = first_match(format("%s/%s/%s-[0-9]*.dist-info",
						       path_folder(path_absolute(job->path)),
						       *place, job->name));

		if (about)
			return text_replace(text_replace(path_base(about), ".dist-info", ""), "-",
					    "==");
	}
	return NULL;
}

void hint_count(const struct job *job, const char *wheel, double seconds)
{
	size_t ticks = (size_t)(seconds * TICKS_PER_SECOND);
	AUTO_CLOSE int fd = open(format("%s/" COUNTER "%s", job->run_folder, wheel),
				 O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);

	if (fd >= 0 && fd_write(fd, allocate(ticks + 1), ticks) == 0)
		file_write(AT_FDCWD, path_join(job->run_folder, COUNTER), "", 0644);
}

void hints_print(const char *run_folder)
{
	static const char *const tools[] = {"cmake", "ninja"};
	struct stat status;

	if (!path_exists(path_join(run_folder, COUNTER)))
		return;
	TABLE_EACH (tool, tools) {
		const char *counter = first_match(format("%s/" COUNTER "%s==*", run_folder, *tool));
		const char *wheel = counter ? after_prefix(path_base(counter), COUNTER) : NULL;

		if (wheel && is_plain(wheel) && stat(counter, &status) == 0 &&
		    status.st_size >= (off_t)LONG_SECONDS * TICKS_PER_SECOND)
			notice("note: the %s that pip installed was emulated for %lld s\n"
			       "it runs as a twin with --with twin:%s",
			       *tool, (long long)status.st_size / TICKS_PER_SECOND, wheel);
	}
}
