/* The answer to `crossbox which`, from inside the box. */
#include "wrappers/dispatch/dispatch.h"

/* The program's own loader knows best where it would look. */
static int explain_libraries(const struct job *job, const char *loader, struct error *err)
{
	char *output = NULL;
	struct process ask = {.output = &output, .errors = &output};
	int missing = 0;

	if (job->how != HOW_NATIVE)
		ask.argv = job_emulator_command(job);
	if (strstr(loader, "ld-musl")) {
		ask.argv.count -= ask.argv.count ? 1 : 0;
		LIST_ADD(&ask.argv, loader, "--list", path_absolute(job->file));
	} else {
		if (job->how == HOW_NATIVE)
			LIST_ADD(&ask.argv, loader, path_absolute(job->file));
		list_add(&ask.env, "LD_TRACE_LOADED_OBJECTS=1");
	}
	if (process_run(&ask, err) < 0)
		return -1;

	LIST_EACH (const char, line, text_split(output, "\n")) {
		const char *by_musl = after_prefix(line, "Error loading shared library ");

		if (by_musl)
			printf("missing: %.*s\n", (int)strcspn(by_musl, ":"), by_musl);
		else if (strstr(line, "not found") && !after_prefix(line, "Error relocating"))
			printf("missing: %s\n",
			       text_replace(line + (*line == '\t'), " => not found", ""));
		else
			continue;
		missing = 1;
	}
	return missing ? STATUS_CHECK_FAILED : 0;
}

int job_explain(struct job *job, struct error *err)
{
	const char *asked = path_search(job->path, getenv("PATH"));
	char relocated[PATH_MAX];

	if (!asked)
		return fail_with(err, STATUS_NOT_FOUND,
				 "%s: command not found in the box\nits PATH is %s", job->path,
				 getenv("PATH"));
	if (relocate_program(job->root, asked, relocated))
		asked = format("%s", relocated);
	job->path = job->file = asked;
	if (job_decide(job, err) < 0)
		return -1;

	const char *loader = job_loader(job);

	if (job->path != asked)
		printf("script:  %s\n", asked);
	printf("program: %s\n", job->path);
	if (!equal(path_absolute(job->path), job->path))
		printf("file:    %s\n", path_absolute(job->path));
	if (job->how != HOW_WINE)
		printf("arch:    %s\n", arch_describe(job->program.machine, job->program.class));
	printf("runs as: %s\nbecause: %s\n", how_name(job->how), job->why);
	if (job->how == HOW_TWIN)
		printf("twin:    %s\n", job_path(job, job->entry->twin));
	if (job->how == HOW_WINE)
		return 0;
	printf("loader:  %s\n", loader ? loader : "none, it is static");
	if (loader && !path_exists(loader)) {
		printf("missing: %s\n", job->program.interpreter);
		return STATUS_CHECK_FAILED;
	}
	return loader ? explain_libraries(job, loader, err) : 0;
}
