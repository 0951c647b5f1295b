/* Which buildah runs, and with what settings. */
#include <sys/mount.h>

#include "box/places.h"
#include "build/internal.h"
#include "runtime/orders.h"
#include "view/open.h"

#define TOOLS_BOX "buildah-host"
/* The oldest that is known to run a step again after a file that the step binds has changed. */
#define LEAST_VERSION "1.43"
#define REGISTRIES "/etc/containers/registries.conf"
#define POLICY "etc/containers/policy.json"

/* In the first process of our namespace, so that TOOLS_BOX's prefix leads to its files. */
enum { TOOLS_FD = 100 };

/* As Docker has it: a short name is of Docker Hub, and a registry on this machine needs no TLS. The
 * names of the shipped boxes are ours, whoever has them there. */
static const char registries[] = "unqualified-search-registries = [\"docker.io\"]\n"
				 "[[registry]]\nlocation = \"" OWN_IMAGES "\"\nblocked = true\n"
				 "[[registry]]\nlocation = \"localhost\"\ninsecure = true\n"
				 "[[registry]]\nlocation = \"127.0.0.1\"\ninsecure = true\n";

static const char *host_buildah(void)
{
	const char *found = path_search("buildah", getenv("PATH"));
	char *said;

	if (!found || !runtime_behind() ||
	    process_run(&(struct process){LIST_OF(found, "--version"), .output = &said,
					  .errors = &said},
			IGNORED) != 0)
		return NULL;
	return strverscmp(said + strcspn(said, "0123456789"), LEAST_VERSION) >= 0 ? found : NULL;
}

int buildah_find(struct builder *builder, struct error *err)
{
	const struct box_choice choice = {TOOLS_BOX, .offline = builder->offline};
	const char *view;
	struct box box;

	builder->buildah = host_buildah();
	builder->runtime = runtime_behind();
	/* It then asks for no more rights than it has, and keeps its locks among the caller's
	 * files. */
	LIST_ADD(&builder->env, "_CONTAINERS_USERNS_CONFIGURED=done",
		 format("_CONTAINERS_ROOTLESS_UID=%u", geteuid()),
		 format("_CONTAINERS_ROOTLESS_GID=%u", getegid()));
	if (builder->buildah)
		return 0;
	if (box_load(&choice, &box, err) < 0 || view_need(&choice, &box, &view, err) < 0)
		return -1;
	builder->tools = path_join(view, VIEW_ROOT TOOLS_LAYERS "/buildah");
	builder->buildah = path_join(builder->tools, "bin/buildah");
	if (!getenv(RUNTIME_VARIABLE))
		builder->runtime = path_join(builder->tools, "bin/runc");
	return 0;
}

static const char *own_file(const struct builder *builder, const char *name)
{
	return path_join(builder->temporary, name);
}

static const char *users_file(const char *below)
{
	const char *home = getenv("HOME");

	return format("%s/.config/containers/%s", home ? home : "/nonexistent", below);
}

/* JSON's strings are TOML's too. */
static const char *quoted(const char *text)
{
	json_auto_t *value = json_any_text(text);

	return json_format(value, JSON_ENCODE_ANY);
}

/* buildah reads further settings of registries only from its HOME. So it gets one that has them,
 * and links to all else in the user's. */
static int write_home(const struct builder *builder)
{
	const char *home = getenv("HOME"),
		   *theirs = home && *home ? path_absolute(home) : "/nonexistent";
	const char *ours = own_file(builder, "home");

	LIST_EACH (const char, next,
		   LIST_OF(".config", "containers", "registries.conf.d", "0-crossbox.conf")) {
		if (mkdir(ours, 0700) < 0)
			return -1;
		LIST_EACH (const char, name, tree_names(AT_FDCWD, theirs))
			if (!equal(name, next) &&
			    symlink(path_join(theirs, name), path_join(ours, name)) < 0)
				return -1;
		ours = path_join(ours, next);
		theirs = path_join(theirs, next);
	}
	return file_write(AT_FDCWD, ours, registries, 0600);
}

/* The other copies each layer whole. What the store has begun with, it keeps. */
static const char *storage_driver(const struct builder *builder)
{
	AUTO_CLOSE int place = open(builder->folder, O_PATH | O_CLOEXEC);
	const char *trial = format("%s/%s", fd_path(place), path_base(builder->temporary));

	LIST_EACH (const char, driver, LIST_OF("overlay", "vfs"))
		if (path_exists(builds_path(path_join("storage", driver))))
			return driver;
	LIST_EACH (const char, name, LIST_OF("lower", "upper", "work"))
		folder_make(path_join(trial, name));

	bool works =
		mount("overlay", trial, "overlay", 0,
		      text_replace("lowerdir=@/lower,upperdir=@/upper,workdir=@/work,userxattr",
				   "@", trial)) == 0 &&
		umount2(trial, MNT_DETACH) == 0;

	tree_remove(AT_FDCWD, trial, IGNORED);
	if (!works)
		notice("warning: the store's file system has no overlay, so each layer of an image is a whole copy\n"
		       "set CROSSBOX_STORE to a folder on a local disk");
	return works ? "overlay" : "vfs";
}

/* The user's own containers.conf and storage.conf could change what a step gets, or the files'
 * owners. */
int buildah_configure(struct builder *builder, struct error *err)
{
	const char *engine = format(
		"[containers]\n%s[engine]\ncgroup_manager = \"cgroupfs\"\n%s[network]\n"
		"network_backend = \"netavark\"\nnetwork_config_dir = %s\n",
		builder->tools
			? format("seccomp_profile = %s\n",
				 quoted(path_join(builder->tools, "share/containers/seccomp.json")))
			: "",
		builder->tools ? format("helper_binaries_dir = [%s]\n",
					quoted(path_join(builder->tools, "lib/podman")))
			       : "",
		quoted(own_file(builder, "networks")));
	const char *storage = format(
		"[storage]\ndriver = \"%s\"\ngraphroot = %s\nrootless_storage_path = %s\nrunroot = %s\n",
		storage_driver(builder), quoted(builds_path("storage")),
		quoted(builds_path("storage")), quoted(builds_path("run")));

	if (builder->tools &&
	    dup3(open(builder->tools, O_PATH | O_CLOEXEC), TOOLS_FD, O_CLOEXEC) < 0)
		return fail_errno(err, "cannot open %s", builder->tools);
	if (file_write(AT_FDCWD, own_file(builder, "containers.conf"), engine, 0600) < 0 ||
	    file_write(AT_FDCWD, own_file(builder, "storage.conf"), storage, 0600) < 0 ||
	    write_home(builder) < 0)
		return fail_errno(err, "cannot write in %s", builder->temporary);
	LIST_ADD(&builder->env, format("CONTAINERS_CONF=%s", own_file(builder, "containers.conf")),
		 format("CONTAINERS_STORAGE_CONF=%s", own_file(builder, "storage.conf")),
		 format("TMPDIR=%s", builder->temporary),
		 format(RUNTIME_VARIABLE "=%s",
			builder->runtime ? builder->runtime : getenv(RUNTIME_VARIABLE)),
		 format("CROSSBOX_STORE=%s", store_folder()),
		 format("HOME=%s", own_file(builder, "home")), "BUILDAH_ISOLATION=oci");
	if (!getenv("XDG_RUNTIME_DIR") && !text_in(&builder->env, "_CONTAINERS_ROOTLESS_UID=0"))
		list_add(&builder->env, format("XDG_RUNTIME_DIR=%s", builder->temporary));
	return 0;
}

struct process buildah_process(const struct builder *builder, struct list words)
{
	struct process process = {LIST_OF(builder->buildah, "--root", builds_path("storage"),
					  "--runroot", builds_path("run")),
				  .env = builder->env};
	char **word = list_argv(&words);

	if (builder->tools && !getenv("CONTAINERS_REGISTRIES_CONF") && path_exists(REGISTRIES) &&
	    !path_exists(users_file("registries.conf")))
		LIST_ADD(&process.argv, "--registries-conf", REGISTRIES);
	list_add(&process.argv, *word++);
	if (equal(word[-1], "manifest"))
		list_add(&process.argv, *word++);
	if (text_matches(word[-1], "build|pull|push|from|commit") && builder->tools &&
	    !path_exists("/" POLICY) && !path_exists(users_file("policy.json")))
		LIST_ADD(&process.argv, "--signature-policy", path_join(builder->tools, POLICY));
	list_add_all(&process.argv, (const char *const *)word);
	return process;
}

int buildah_run(const struct builder *builder, struct list words, char **output, struct error *err)
{
	struct process process = buildah_process(builder, words);
	char *said, *printed;

	process.output = output ? output : &printed;
	process.errors = &said;

	int status = process_run(&process, err);

	if (status <= 0)
		return status;

	const char *cause = strstr(said, "Error: ");

	return fail(
		err,
		"buildah %s: %s\ncheck the image's name and the network; `skopeo login` signs in to a registry",
		list_argv(&words)[0], text_before(cause ? cause + strlen("Error: ") : said, "\n"));
}

int buildah_copy_out(const struct builder *builder, const char *what, const char *folder,
		     struct list words, struct error *err)
{
	const char *file = path_join(builder->temporary, "copy");
	struct list command = LIST_OF("build", "--quiet", "--layers=false", "--file", file,
				      format("--output=type=local,dest=%s", folder));
	char *id;

	if (file_write(AT_FDCWD, file, format("FROM scratch\nCOPY %s\n", what), 0600) < 0)
		return fail_errno(err, "cannot write in %s", builder->temporary);
	list_append(&command, words);
	if (buildah_run(builder, command, &id, err) < 0)
		return -1;
	buildah_run(builder, LIST_OF("rmi", text_before(id, "\n")), NULL, IGNORED);
	return 0;
}
