#include "audit/audit.h"
#include "base/path.h"
#include "base/status.h"
#include "box/places.h"
#include "cli/verb.h"
#include "view/open.h"

struct audit_arguments {
	struct arguments common;
	const char *policy;
};

static const struct option_row audit_options[] = {
	{"--policy", &option_text, offsetof(struct audit_arguments, policy), "TAG",
	 "judge against a manylinux tag, such as manylinux_2_28; default: the box's, or none"},
	{"--json", &option_flag, AT(as_json), NULL, "print the findings as JSON"},
	{0},
};

#ifndef BUILDING_RUNNER
/* The box's LD_LIBRARY_PATH, as the target's own root would have it. */
static struct list library_path(const struct box *box)
{
	const struct setting *setting = setting_find(&box->env, "LD_LIBRARY_PATH");
	struct list folders = text_split(setting ? setting->value : "", ":"), inside = {0};

	LIST_EACH (const char, folder, &folders) {
		const char *rest = *box->sysroot ? path_below(folder, box->sysroot) : NULL;

		list_add(&inside, rest ? path_clean(rest) : folder);
	}
	return inside;
}

static int open_target(const struct box_choice *choice, const struct box *box,
		       struct target *target, struct error *err)
{
	struct list folders = library_path(box);
	const char *view;

	if (view_need(choice, box, &view, err) < 0)
		return -1;
	return target_open(target, format("%s/" VIEW_ROOT "%s", view, box->sysroot), box->arch,
			   &folders, err);
}

static int choose_policy(const char *tag, const struct box *box, const struct policy **chosen,
			 struct error *err)
{
	struct policy *policy = NEW(struct policy);

	if (!tag)
		tag = box_text(box, "policy");
	if (!tag || equal(tag, "none"))
		return 0;
	policy->arch = box->arch;
	if (!policy_parse(tag, policy))
		return fail(err,
			    "'%s' is no manylinux tag\n"
			    "write one such as manylinux_2_28 or manylinux2014, or none",
			    tag);
	if (policy->arch != box->arch)
		return fail(
			err,
			"%s is for %s, and the box is for %s\nleave the architecture out, or take another box",
			tag, policy->arch->name, box->arch->name);
	*chosen = policy;
	return 0;
}

static int run(struct arguments *arguments, struct error *err)
{
	const struct box_choice *choice = &arguments->request.choice;
	struct list reports = {0};
	const struct policy *policy = NULL;
	struct target target;
	struct box box;

	/* The files come before the pull, so that a mistyped name costs no download. */
	if (box_load(choice, &box, err) < 0 ||
	    choose_policy(((struct audit_arguments *)arguments)->policy, &box, &policy, err) < 0 ||
	    audit_read(&arguments->operands, &reports, err) < 0 ||
	    open_target(choice, &box, &target, err) < 0)
		return -1;
	target.policy = policy;
	if (policy && target.glibc)
		target.glibc = format("2.%u", policy->glibc);
	audit_judge(&reports, &target);
	if (arguments->as_json)
		audit_print_json(&reports, box.name, &target);
	else
		audit_print(&reports);
	LIST_EACH (const struct report, report, &reports)
		if (!report_loads(report))
			return STATUS_CHECK_FAILED;
	return 0;
}
#endif

VERB(.name = "audit", .rank = 130, .run = IN_HELPER(run),
     .options = {box_options, layer_options, audit_options},
     .own_size = sizeof(struct audit_arguments), .operands = "FILE...", .least = 1,
     .most = SIZE_MAX, .summary = "Say whether built files will load on the target",
     .examples = "crossbox audit saxpy libfoo.so\ncrossbox audit --json dist/*.whl");
