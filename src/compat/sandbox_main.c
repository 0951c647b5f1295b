/* `sandbox`: the runner that Sandbox.jl and BinaryBuilder call. */
#include "box/places.h"
#include "compat/compat.h"
#include "store/store.h"
#include "view/open.h"

/* Never pulls: callers expect a silent start, and a native root needs nothing of the store. */
static void find_view(const struct sandbox_arguments *arguments, struct plan *plan)
{
	struct error err;

	caller_adopt_store();
	if (view_for_root(false, true, &plan->view, &err) == 0) {
		if (plan->view && pairs_hold(pairs_folder(), LOCK_SH) >= 0)
			plan->pairs = pairs_folder();
		return;
	}
	plan->view = NULL;
	if (arguments->verbose)
		notice("no boxes are at hand: %s", err.text);
}

static int check_emulator(const struct plan *plan, struct error *err)
{
	const struct arch *arch;

	if (plan->view || root_arch(plan->root, &arch, IGNORED) < 0 || !arch->qemu)
		return 0;
	return fail(err,
		    "%s is a root for %s, and the store %s has no emulator\n"
		    "run `crossbox pull`, or name another store in CROSSBOX_STORE; "
		    "link to `sandbox` instead of copying it",
		    plan->root, arch->name, store_folder());
}

static void describe(const struct plan *plan)
{
	static const char *const kinds[] = {"writable", "read-only", "an overlay",
					    "a read-only overlay"};

	notice("the root is %s, with changes in %s", plan->root,
	       plan->upper.changes ? plan->upper.changes : "memory");
	LIST_EACH (const struct mount, mount, plan->mounts) {
		notice("%s is %s, %s", mount->guest, mount->host, kinds[mount->kind]);
		LIST_EACH (const char, host, mount->beneath)
			notice("%s also holds %s", mount->guest, host);
	}
	if (plan->view)
		notice("emulators and twins come from %s", plan->view);
	else
		notice("foreign programs cannot run: the store %s has no box", store_folder());
	notice("running as %u:%u in %s: %s", plan->uid, plan->gid, plan->folder,
	       text_join(&plan->argv, " "));
}

static int run(const struct sandbox_arguments *arguments, struct outcome *outcome,
	       struct error *err)
{
	struct plan plan;

	if (caller_drop_sudo(err) < 0 || translate(arguments, environ, &plan, err) < 0 ||
	    (arguments->persist &&
	     changes_keep(arguments->persist, &plan.upper, &arguments->mounts, err) < 0))
		return -1;
	find_view(arguments, &plan);
	if (check_emulator(&plan, err) < 0)
		return -1;
	if (arguments->verbose)
		describe(&plan);
	return sandbox_run(&plan, outcome, err);
}

int main(int argc, char **argv)
{
	struct sandbox_arguments arguments;
	struct outcome outcome;
	struct error err = {0};

	if (arguments_parse(argv + (argc > 0), &arguments, &err) == 0) {
		if (arguments.help)
			return fputs(arguments_help, stdout) < 0;
		if (run(&arguments, &outcome, &err) == 0)
			process_end_as(outcome.wait_status);
	}
	error_report(&err);
	return EXIT_FAILURE;
}
