/* The answer to `crossbox which`, from inside the box. */
#include "wrappers/dispatch/dispatch.h"
#include "wrappers/owners/owners.h"

typedef void printer(const char *name, const char *value);

static void print_line(const char *name, const char *value)
{
	printf("%-9s%s\n", format("%s:", name), value);
}

static void print_fields(const char *name, const char *value)
{
	printf("%s%c%s%c", name, '\0', value, '\0');
}

/* A table has the name and version of the source package. The root's database has the package's
 * own, but may be wrong where a layer has covered its files. */
static void explain_owner(const struct job *job, printer *print)
{
	struct owned file = {.path = path_absolute(job->path)};
	const struct entry *entry = job->entry;
	struct list files = {0};

	list_add(&files, &file);
	if (!*job->sysroot)
		owners_find(job, &files);
	if (entry && entry->package &&
	    (!file.claim.database || equal(file.claim.database, "stamp") ||
	     (equal(entry->home, job->home) && !after_prefix(file.claim.version, entry->version))))
		file.claim = (struct claim){.package = entry->package, entry->version};
	if (!file.claim.package)
		return;
	print("package", file.claim.package);
	print("version", equal(file.claim.database, "conda") ? text_before(file.claim.version, "-")
							     : file.claim.version);
}

/* The program's own loader knows best where it would look. */
static int explain_libraries(const struct job *job, const char *loader, printer *print,
			     struct error *err)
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
			print("missing", text_before(by_musl, ":"));
		else if (strstr(line, "not found") && !after_prefix(line, "Error relocating"))
			print("missing", text_replace(line + (*line == '\t'), " => not found", ""));
		else
			continue;
		missing = 1;
	}
	return missing ? STATUS_CHECK_FAILED : 0;
}

static int explain(struct job *job, printer *print, struct error *err)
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
		print("script", asked);
	print("program", job->path);
	if (!equal(path_absolute(job->path), job->path))
		print("file", path_absolute(job->path));
	if (job->how != HOW_WINE)
		print("arch", arch_describe(job->program.machine, job->program.class));
	explain_owner(job, print);
	print("runs as", how_name(job->how));
	print("because", job->why);
	if (job->how == HOW_TWIN)
		print("twin", job->entry->twin);
	if (job->how == HOW_WINE)
		return 0;
	print("loader", loader ? loader : "none, it is static");
	if (loader && !path_exists(loader)) {
		print("missing", job->program.interpreter);
		return STATUS_CHECK_FAILED;
	}
	return loader ? explain_libraries(job, loader, print, err) : 0;
}

int job_explain(struct job *job, struct error *err)
{
	return explain(job, print_line, err);
}

int job_explain_in_fields(struct job *job, struct error *err)
{
	return explain(job, print_fields, err);
}
