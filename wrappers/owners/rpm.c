/* rpm has kept its database in three formats, and the root's own rpm reads the one that it has. */
#include "wrappers/owners/owners.h"

#define RPM "/usr/bin/rpm"
#define A_LINE_A_FILE "[%{=NAME}\\t%{=EVR}\\t%{FILENAMES}\\n]"

void owners_rpm(const struct job *job, const struct list *files)
{
	char *rest = NULL, *errors;
	struct process query = {.argv = LIST_OF(format("%s" TOOLS_DISPATCHER, job->home),
						EMULATE_OPTION, RPM, RPM, "--query", "--nodigest",
						"--nosignature", "--queryformat", A_LINE_A_FILE,
						"--file"),
				.env = LIST_OF(RPM_VARIABLE "=1"),
				.output = &rest,
				.errors = &errors};

	if (!path_exists(RPM) ||
	    !(path_exists("/var/lib/rpm") || path_exists("/usr/lib/sysimage/rpm")))
		return;
	LIST_EACH (const struct owned, file, *files)
		list_add(&query.argv, file->path);
	process_run(&query, IGNORED);
	for (char *line; rest && (line = strsep(&rest, "\n"));) {
		const char *package = strsep(&line, "\t"), *version = strsep(&line, "\t");

		LIST_EACH (struct owned, file, *files)
			if (line && owned_is_listed(file, line))
				owned_by_system(file, "rpm", package, version);
	}
}
