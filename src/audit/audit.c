#include "audit/audit.h"

#include <ar.h>

#include "audit/internal.h"

/* Fails for what is no built file at all; damage is a finding. */
static int read_file(struct report *report, struct error *err)
{
	AUTO_CLOSE int fd = open(report->path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	char head[SARMAG + 1] = "";
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0)
		return fail_errno(err,
				  "cannot read %s\n"
				  "name the programs, libraries, archives or wheels to audit",
				  report->path);

	ssize_t got = S_ISREG(status.st_mode) ? pread(fd, head, SARMAG, 0) : 0;

	if (after_prefix(head, "PK"))
		return wheel_read(report, fd, err);
	if (after_prefix(head, "!<thin>"))
		return fail(err,
			    "%s is a thin archive, which holds only the names of its objects\n"
			    "audit those; `ar t` lists them",
			    report->path);
	if (got < 0 || !input_is_built(head, (size_t)got))
		return fail(err,
			    "%s is not a program, library, object, archive or wheel\n"
			    "name the files that the build made",
			    report->path);
	input_add(report, fd, NULL);
	return 0;
}

int audit_read(const struct list *paths, struct list *reports, struct error *err)
{
	elf_version(EV_CURRENT);
	LIST_EACH (const char, path, *paths) {
		struct report *report = MAKE(struct report, .path = path);

		if (read_file(report, err) < 0)
			return -1;
		list_add(reports, report);
	}
	return 0;
}

static void summarise(const struct binary *binary, const struct arch *arch)
{
	struct report *report = binary->report;

	if (binary->damage || binary->machine == EM_CUDA)
		return;
	set_add(&report->architectures, binary_architecture(binary));
	LIST_EACH (const char, name, binary->needed)
		if (!report_find_library(report, name, arch))
			set_add(&report->libraries, name);
	/* libgcc_s has a version named GLIBC_2.0, also where it is built for musl. */
	LIST_EACH (const struct version, version, binary->versions)
		if (version->library && !after_prefix(version->library, "libgcc_s"))
			family_raise(report->newest, version->name);
}

/* A library may lean on the run path and the symbols of what loads it. So one that another of
 * the files loads is judged as a part of that, and not on its own. */
static void link_all(const struct list *binaries, const struct list *reports, struct target *target)
{
	struct closure *closures = allocate(binaries->count * sizeof(*closures));

	for (size_t i = 0; i < binaries->count; i++) {
		struct binary *binary = binaries->items[i];

		if (binary->is_dependency)
			continue;
		closures[i] = closure_of(binary, target, reports);
		LIST_EACH (const struct dependency, loaded, closures[i].scope)
			if (loaded->parent)
				loaded->binary->is_dependency = true;
	}
	for (size_t i = 0; i < binaries->count; i++)
		if (!((struct binary *)binaries->items[i])->is_dependency)
			check_linking(&closures[i]);
}

void audit_judge(const struct list *reports, struct target *target)
{
	struct list linkable = {0};

	LIST_EACH (struct report, report, *reports) {
		LIST_EACH (const struct binary, binary, report->binaries) {
			summarise(binary, target->arch);
			if (check_shape(binary, target))
				list_add(&linkable, binary);
		}
		if (equal(report->kind, "wheel"))
			wheel_check_tags(report, target);
	}
	link_all(&linkable, reports, target);
}
