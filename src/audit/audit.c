#include "audit/audit.h"

#include "audit/checks.h"
#include "audit/input.h"
#include "audit/wheel.h"
#include "base/text.h"

int audit_read(const struct list *paths, struct list *reports, struct error *err)
{
	elf_version(EV_CURRENT);
	LIST_EACH (const char, path, paths) {
		struct report *report = NEW(struct report);

		report->path = path;
		if (input_read(report, err) < 0)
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
	LIST_EACH (const char, name, &binary->needed)
		if (!report_find_library(report, name, arch))
			set_add(&report->libraries, name);
	/* libgcc_s has a version named GLIBC_2.0, also where it is built for musl. */
	LIST_EACH (const struct version, version, &binary->versions)
		if (version->library && !after_prefix(version->library, "libgcc_s"))
			family_raise(report->newest, version->name);
}

static void mark_dependencies(const struct closure *closure)
{
	LIST_EACH (const struct dependency, loaded, &closure->scope)
		if (loaded->parent)
			loaded->binary->is_dependency = true;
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
		mark_dependencies(&closures[i]);
	}
	for (size_t i = 0; i < binaries->count; i++)
		if (!((struct binary *)binaries->items[i])->is_dependency)
			check_linking(&closures[i], target);
}

void audit_judge(const struct list *reports, struct target *target)
{
	struct list linkable = {0};

	LIST_EACH (struct report, report, reports) {
		LIST_EACH (const struct binary, binary, &report->binaries) {
			summarise(binary, target->arch);
			if (check_shape(binary, target))
				list_add(&linkable, binary);
		}
		if (equal(report->kind, "wheel"))
			wheel_check_tags(report, target);
	}
	link_all(&linkable, reports, target);
}
