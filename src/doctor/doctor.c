#include "doctor/doctor.h"

#include "base/json.h"
#include "box/places.h"
#include "run/planning.h"
#include "sandbox/confine/confine.h"
#include "sandbox/sandbox.h"

#define HOST_BINFMT "/proc/sys/fs/binfmt_misc"

/* Both are NULL where all is well. */
struct diagnosis {
	const char *cause, *remedy;
};

static struct diagnosis probe(enum feature feature)
{
	enum feature refused;
	struct error err;

	if (feature_probe(feature, &refused, &err) == 0)
		return (struct diagnosis){0};
	if (refused == FEATURE_NONE) /* it could not even be tried */
		return (struct diagnosis){format("%s", err.text), "try again"};

	struct blocker blocker = blocker_find(refused);
	const char *remedy = blocker.workaround;

	/* Nothing may follow a command on its line. */
	if (blocker.remedy)
		remedy = format("%s%sor %s", blocker.remedy,
				strchr(blocker.remedy, '\n') ? "\n" : ", ", blocker.workaround);
	return (struct diagnosis){format("%s: %s", err.text, blocker.cause), remedy};
}

static struct diagnosis check_landlock(void)
{
	if (landlock_version())
		return (struct diagnosis){0};
	if (landlock_is_too_old())
		return (struct diagnosis){"cannot use Landlock: before Linux 5.19 it refuses every "
					  "rename and link between folders",
					  "use a newer kernel"};
	return (struct diagnosis){
		"cannot use Landlock: the kernel is older than 5.13, has it turned off, "
		"or a seccomp filter hides it",
		"use Linux 5.19 or later, with landlock in its lsm= parameter"};
}

/* Without an instance of its own a box inherits the host's entries. One whose interpreter is
 * gone, or is not in the box, turns a foreign program's exec into "No such file". The flag F
 * means that the kernel holds the interpreter open, so that it cannot be gone. */
static struct diagnosis check_host_binfmt(void)
{
	DIR *table = opendir(HOST_BINFMT);
	struct diagnosis found = {0};

	for (struct dirent *entry; table && !found.cause && (entry = readdir(table));) {
		const char *text = file_read(dirfd(table), entry->d_name, 4096, NULL);
		const char *path = text ? after_prefix(text, "enabled\ninterpreter ") : NULL;

		if (!path || !strstr(text, "\nmagic 7f454c46") ||
		    text_matches(text, "*\nflags: F*|*\nflags: ?F*|*\nflags: ??F*|*\nflags: ???F*"))
			continue;
		path = text_before(path, "\n");
		if (path_exists(path))
			continue;
		found.cause = format("the host's entry '%s' is stale: its interpreter %s is gone",
				     entry->d_name, path);
		found.remedy = format("have root remove it: echo -1 >" HOST_BINFMT "/%s, "
				      "or keep to --exec=binfmt or trace, which do not use it",
				      entry->d_name);
	}
	if (table)
		closedir(table);
	return found;
}

static struct diagnosis check_store(void)
{
	const char *folder = store_folder();

	while (!path_exists(folder) && !equal(folder, "/"))
		folder = path_folder(folder);
	if (access(folder, W_OK) == 0)
		return (struct diagnosis){0};
	return (struct diagnosis){
		format("cannot write to %s: only boxes that are already there will run", folder),
		"set CROSSBOX_STORE to a folder of your own to pull others"};
}

static struct diagnosis check_gpu(const char **purpose)
{
	struct gpu_driver driver;
	struct error err;

	*purpose = "--gpu";
	if (gpu_find_driver(&driver, &err) == 0) {
		if (driver.version || !driver.libraries.count)
			*purpose = format("--gpu, with driver %s",
					  driver.version ? driver.version : "none");
		return (struct diagnosis){0};
	}

	const char *cause =
		after_prefix(err.text, "--gpu: ") ? strchr(err.text, ' ') + 1 : err.text;
	const char *end = strchr(cause, '\n');

	return (struct diagnosis){text_before(cause, "\n"), format("%s", end ? end + 1 : "")};
}

/* Adds a check to `json`, or prints it if that is NULL. Returns whether all is well. */
static bool report(json_t *json, const char *name, const char *purpose, struct diagnosis found)
{
	if (json)
		json_object_set_new(json, name,
				    json_pack("{s:b, s:o, s:o}", "works", !found.cause, "blocker",
					      json_any_text(found.cause), "remedy",
					      json_any_text(found.remedy)));
	else if (found.cause)
		printf("%-12s blocked  %s\n  cause:  %s\n  remedy: %s\n", name, purpose,
		       found.cause, text_replace(found.remedy, "\n", "\n          "));
	else
		printf("%-12s works    %s\n", name, purpose);
	return !found.cause;
}

void doctor_report(bool as_json)
{
	json_t *json = as_json ? json_object() : NULL;
	const char *isolation = "none", *exec = "wrap";
	struct list arches = {0};

	if (report(json, "namespace", "--isolation=namespace", probe(FEATURE_NAMESPACES)))
		isolation = "namespace";
	report(json, "proc", "hides the host's processes", probe(FEATURE_PROC));
	report(json, "network", "a network of the box's own", probe(FEATURE_NETWORK));
	report(json, "overlay", "a writable root, and --persist", probe(FEATURE_OVERLAY));
	report(json, "none", "--isolation=none", (struct diagnosis){0});
	report(json, "landlock", "confines a run without namespaces", check_landlock());

	bool has_binfmt = report(json, "binfmt", "--exec=binfmt", probe(FEATURE_BINFMT));

	if (report(json, "trace", "--exec=trace", probe(FEATURE_PTRACE)) &&
	    equal(isolation, "namespace"))
		exec = "trace";
	if (has_binfmt)
		exec = "binfmt";
	report(json, "wrap", "--exec=wrap", (struct diagnosis){0});
	report(json, "host-binfmt", "no stale entry in the host's table", check_host_binfmt());
	report(json, "store", store_folder(), check_store());

	const char *purpose;
	struct diagnosis gpu = check_gpu(&purpose);

	/* Not among the checks: all is well on a machine without one. */
	json_t *whole = json ? json_object() : NULL;

	report(whole, "gpu", purpose, gpu);
	for (size_t i = 0; arch_at(i); i++)
		if (arch_at(i)->qemu)
			list_add(&arches, arch_at(i)->name);
	if (json)
		json_print(json_pack("{s:s, s:s, s:o, s:o, s:o}", "exec", exec, "isolation",
				     isolation, "architectures", json_any_texts(&arches), "checks",
				     json, "gpu", json_object_get(whole, "gpu")));
	else
		printf("\nemulators: %s\nruns here %s --exec=%s --isolation=%s\n",
		       text_join(&arches, ", "),
		       equal(isolation, "none") && !landlock_version() ? "stop, unless they name"
								       : "use",
		       exec, isolation);
}
