/* `crossbox doctor`: what this machine grants, and for what it refuses, the cause and the remedy.
 */
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/text.h"
#include "box/places.h"
#include "sandbox/sandbox.h"

struct diagnosis {
	const char *name, *purpose;
	bool works;
	const char *blocker, *remedy; /* NULL where it works */
};

struct health {
	struct list diagnoses;	      /* of struct diagnosis */
	const char *exec, *isolation; /* what auto comes to */
};

#define HOST_BINFMT "/proc/sys/fs/binfmt_misc"

/* A refusal's lines are: what failed, the cause, then remedies. */
static bool add(struct health *health, const char *name, const char *purpose, const char *refusal)
{
	struct diagnosis *diagnosis = NEW(struct diagnosis);
	struct list lines = text_split(refusal ? refusal : "", "\n");

	*diagnosis = (struct diagnosis){name, purpose, !refusal, NULL, NULL};
	if (lines.count > 2) {
		diagnosis->blocker =
			format("%s: %s", (char *)lines.items[0], (char *)lines.items[1]);
		lines.items += 2;
		lines.count -= 2;
		diagnosis->remedy = text_join(&lines, ", ");
	}
	list_add(&health->diagnoses, diagnosis);
	return diagnosis->works;
}

static bool probe(struct health *health, const char *name, const char *purpose,
		  enum feature feature)
{
	struct error err;

	return add(health, name, purpose,
		   sandbox_probe(feature, &err) < 0 ? format("%s", err.text) : NULL);
}

/* Without an instance of its own a box inherits the host's entries. One whose interpreter is
 * gone, or is not in the box, turns a foreign program's exec into "No such file". */
static const char *stale_entry(void)
{
	DIR *table = opendir(HOST_BINFMT);
	const char *refusal = NULL;

	for (struct dirent *entry; table && !refusal && (entry = readdir(table));) {
		const char *text = file_read(dirfd(table), entry->d_name, 4096, NULL);
		const char *path = text ? after_prefix(text, "enabled\ninterpreter ") : NULL;
		const char *interpreter = path ? text_copy(path, strcspn(path, "\n")) : NULL;

		if (interpreter && strstr(text, "\nmagic 7f454c46") &&
		    !text_matches(text,
				  "*\nflags: F*|*\nflags: ?F*|*\nflags: ??F*|*\nflags: ???F*") &&
		    !path_exists(interpreter))
			refusal = format(
				"the host's entry '%s' is stale\nits interpreter %s is gone\n"
				"have root remove it: echo -1 >" HOST_BINFMT "/%s\n"
				"or keep to --exec=binfmt or trace, which do not use it",
				entry->d_name, interpreter, entry->d_name);
	}
	if (table)
		closedir(table);
	return refusal;
}

static const char *store_refusal(void)
{
	const char *folder = store_folder();

	while (!path_exists(folder) && !equal(folder, "/"))
		folder = path_folder(folder);
	if (access(folder, W_OK) == 0)
		return NULL;
	return format("cannot write to %s\nonly boxes that are already there will run\n"
		      "set CROSSBOX_STORE to a folder of your own to pull others",
		      folder);
}

static void examine(struct health *health)
{
	*health = (struct health){0};

	bool namespaces = probe(health, "namespace", "--isolation=namespace", FEATURE_NAMESPACES);

	probe(health, "proc", "hides the host's processes", FEATURE_PROC);
	probe(health, "overlay", "a writable root, and --persist", FEATURE_OVERLAY);
	add(health, "none", "--isolation=none", NULL);
	add(health, "landlock", "confines writes without namespaces",
	    landlock_version()
		    ? NULL
		    : "cannot use Landlock\nthe kernel is older than 5.13, has it turned off, or a "
		      "seccomp filter hides it\nadd landlock to the kernel's lsm= parameter");

	bool binfmt = probe(health, "binfmt", "--exec=binfmt", FEATURE_BINFMT);
	bool trace = probe(health, "trace", "--exec=trace", FEATURE_PTRACE);

	add(health, "wrap", "--exec=wrap", NULL);
	add(health, "host-binfmt", "no stale entry in the host's table", stale_entry());
	add(health, "store", store_folder(), store_refusal());
	health->isolation = namespaces ? "namespace" : "none";
	health->exec = binfmt ? "binfmt" : trace ? "trace" : "wrap";
}

static void print_json(const struct health *health, const struct list *arches)
{
	json_t *checks = json_object();

	LIST_EACH (const struct diagnosis, each, &health->diagnoses)
		json_object_set_new(checks, each->name,
				    json_pack("{s:b, s:o, s:o}", "works", each->works, "blocker",
					      json_any_text(each->blocker), "remedy",
					      json_any_text(each->remedy)));
	json_print(json_pack("{s:s, s:s, s:o, s:o}", "exec", health->exec, "isolation",
			     health->isolation, "architectures", json_any_texts(arches), "checks",
			     checks));
}

static void print_text(const struct health *health, const struct list *arches)
{
	LIST_EACH (const struct diagnosis, each, &health->diagnoses) {
		printf("%-12s %-8s %s\n", each->name, each->works ? "works" : "blocked",
		       each->purpose);
		if (!each->works)
			printf("  cause:  %s\n  remedy: %s\n", each->blocker, each->remedy);
	}
	printf("\nemulators: %s\nruns here use --exec=%s --isolation=%s\n", text_join(arches, ", "),
	       health->exec, health->isolation);
}

void doctor_report(bool as_json)
{
	struct list arches = {0};
	struct health health;

	for (size_t i = 0; arch_at(i); i++)
		if (arch_at(i)->qemu)
			list_add(&arches, arch_at(i)->name);
	examine(&health);
	(as_json ? print_json : print_text)(&health, &arches);
}
