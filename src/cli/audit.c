#include "audit/audit.h"
#include "cli/verb.h"
#include "view/open.h"

static const struct option_row audit_options[] = {
	{"--policy", &option_text, AT(policy), "TAG",
	 "judge against a platform tag, such as manylinux_2_28; default: the box's, or none"},
	{"--json", &option_flag, AT(as_json), NULL, "print the findings as JSON"},
	{0},
};

#ifndef BUILDING_RUNNER
/* The box's LD_LIBRARY_PATH, as the target's own root would have it. */
static struct list library_path(const struct box *box)
{
	const struct setting *setting = setting_find(&box->env, "LD_LIBRARY_PATH");
	struct list inside = {0};

	LIST_EACH (const char, folder, text_split(setting ? setting->value : "", ":")) {
		const char *rest = *box->sysroot ? path_below(folder, box->sysroot) : NULL;

		list_add(&inside, rest ? path_clean(rest) : folder);
	}
	return inside;
}

static int open_target(const struct box_choice *choice, const struct box *box, const char **view,
		       struct target *target, struct error *err)
{
	struct list folders = library_path(box);

	if (view_need(choice, box, view, err) < 0)
		return -1;
	return target_open(target, format("%s/" VIEW_ROOT "%s", *view, box->sysroot), box->arch,
			   &folders, err);
}

/* Leaves `tag` without a C library if there is to be no policy. */
static int choose_policy(const char *text, const struct box *box, struct platform_tag *tag,
			 struct error *err)
{
	if (!text)
		text = box_text(box, "policy");
	if (!text || equal(text, "none"))
		return 0;
	*tag = platform_tag_parse(text);
	if (!tag->libc || (*tag->machine && !arch_named(tag->machine)))
		return fail(
			err,
			"'%s' is no manylinux or musllinux tag\n"
			"write one such as manylinux_2_28, manylinux2014 or musllinux_1_2, or none",
			text);
	if (*tag->machine && arch_named(tag->machine) != box->arch)
		return fail(
			err,
			"%s is for %s, and the box is for %s\nleave the architecture out, or take another box",
			text, arch_named(tag->machine)->name, box->arch->name);
	return 0;
}

/* From the auditwheel that would repair the box's wheels, if the box has one. */
static int load_policy(const struct box_choice *choice, const char *view, struct platform_tag tag,
		       struct target *target, struct error *err)
{
	const struct box_choice policies = {.name = "auditwheel-policies",
					    .offline = choice->offline};
	struct policy *policy = NEW(struct policy);
	struct box box;

	if (!path_exists(path_join(view, VIEW_ROOT "/" POLICY_FOLDER)) &&
	    (box_load(&policies, &box, err) < 0 || view_need(&policies, &box, &view, err) < 0))
		return -1;
	target->policy = policy;
	if (tag.libc == LIBC_GLIBC && target->glibc)
		target->glibc = tag.version;
	return policy_load(policy, path_join(view, VIEW_ROOT), tag, target->arch, err);
}

static int run(struct arguments *arguments, struct error *err)
{
	const struct box_choice *choice = &arguments->request.choice;
	struct list reports = {0};
	struct platform_tag tag = {0};
	const char *view;
	struct target target;
	struct box box;

	/* The files come before the pull, so that a mistyped name costs no download. */
	if (box_load(choice, &box, err) < 0 ||
	    choose_policy(arguments->policy, &box, &tag, err) < 0 ||
	    audit_read(&arguments->operands, &reports, err) < 0 ||
	    open_target(choice, &box, &view, &target, err) < 0 ||
	    (tag.libc && load_policy(choice, view, tag, &target, err) < 0))
		return -1;
	audit_judge(&reports, &target);
	if (arguments->as_json)
		audit_print_json(&reports, box.name, &target);
	else
		LIST_EACH (const struct report, report, reports)
			audit_print(report);
	LIST_EACH (const struct report, report, reports)
		if (!report_loads(report))
			return STATUS_CHECK_FAILED;
	return 0;
}
#endif

VERB(.name = "audit", .rank = 130, .run = IN_HELPER(run),
     .options = {box_options, layer_options, audit_options}, .operands = "FILE...", .least = 1,
     .most = SIZE_MAX, .summary = "Say whether built files will load on the target",
     .examples = "crossbox audit saxpy libfoo.so\ncrossbox audit --json dist/*.whl");
