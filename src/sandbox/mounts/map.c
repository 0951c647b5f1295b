/* The box without namespaces: the same places as root.c gives it, as a map for the interposer. */
#include <sys/resource.h>
#include <sys/socket.h>

#include "box/places.h"
#include "sandbox/mounts/mounts.h"
#include "view/processors.h"

enum { HIGH_DESCRIPTOR = 1000 };

struct builder {
	struct sandbox *sandbox;
	struct path_map *map;
	const char *own; /* the run's folder on the host */
	int root;
	unsigned folders;
};

/* 0 if there is no room. */
static uint32_t add_text(struct path_map *map, const char *text)
{
	uint32_t start = map->text_size ? map->text_size : 1;

	if (strlen(text) >= sizeof(map->texts) - start)
		return 0;
	map->text_size = (uint32_t)(stpcpy(map->texts + start, text) + 1 - map->texts);
	return start;
}

static int add_place(struct path_map *map, const char *guest, const char *host, uint32_t flags)
{
	guest += strcmp(guest, "/") == 0;
	host += strcmp(host, "/") == 0;

	struct place place = {add_text(map, guest), add_text(map, host), (uint16_t)strlen(guest),
			      (uint16_t)strlen(host), flags};

	if (map->count == MOST_PLACES || !place.guest || !place.host) {
		errno = ENOBUFS;
		return -1;
	}
	map->places[map->count++] = place;
	return 0;
}

static const char *new_folder(struct builder *work, mode_t mode)
{
	const char *folder = format("%s/%u", work->own, work->folders++);

	return mkdir(folder, mode) < 0 || chmod(folder, mode) < 0 ? NULL : folder;
}

static int make_like(const char *path, mode_t type)
{
	if (S_ISDIR(type))
		return mkdir(path, 0755);
	return S_ISLNK(type) ? symlink(".", path) : mknod(path, S_IFREG | 0644, 0);
}

/* A folder that we may not write gets a stand-in, which serves only to list its names. */
static const char *listing_of(struct builder *work, const char *folder)
{
	const char *real = map_reach(work->sandbox, folder);

	if (!real || (paths_place_of(work->map, folder)->flags & PLACE_LISTING))
		return real;

	const char *listing = new_folder(work, 0755);
	struct stat status;

	LIST_EACH (const char, name, tree_names(AT_FDCWD, real))
		if (!listing || lstat(path_join(real, name), &status) < 0 ||
		    make_like(path_join(listing, name), status.st_mode) < 0)
			return NULL;
	if (!listing || add_place(work->map, folder, listing, PLACE_LISTING | PLACE_READ_ONLY) < 0)
		return NULL;
	return listing;
}

/* As a mount point is made. */
static int make_entry(struct builder *work, const char *guest, mode_t type)
{
	struct resolved at;
	struct stat status;

	if (paths_resolve(work->map, AT_FDCWD, guest, FOLLOW_NEVER, &at) == 0 &&
	    lstat(at.host, &status) == 0)
		return 0;
	if (equal(guest, "/") || make_entry(work, path_folder(guest), S_IFDIR) < 0 ||
	    paths_resolve(work->map, AT_FDCWD, guest, FOLLOW_NEVER, &at) < 0)
		return -1;
	if (!(at.flags & PLACE_READ_ONLY) || path_below(at.host, work->own))
		return make_like(at.host, type);

	const char *listing = listing_of(work, path_folder(guest));
	const char *made = listing ? path_join(listing, path_base(guest)) : NULL;

	return !made || make_like(made, type) < 0
		       ? -1
		       : add_place(work->map, guest, made, PLACE_READ_ONLY);
}

/* `host` may be NULL, for a folder that could not be made. */
static int show(struct builder *work, const char *guest, const char *host, uint32_t flags,
		struct error *err)
{
	char real[PATH_MAX];
	struct stat status;

	if (!host || lstat(host, &status) < 0 ||
	    inroot_resolve(work->root, S_ISDIR(status.st_mode) ? guest : path_folder(guest), real) <
		    0)
		return fail_errno(err, "cannot give the box its %s", guest);
	guest = S_ISDIR(status.st_mode) ? real : path_join(real, path_base(guest));
	if (make_entry(work, guest, status.st_mode) < 0 ||
	    add_place(work->map, guest, host, flags) < 0)
		return fail_errno(err, "cannot show %s at %s", host, guest);
	return 0;
}

static int show_devices(struct builder *work, struct error *err)
{
	static const char *const devices[] = {BOX_DEVICES, "/dev/pts", "/dev/ptmx"};
	static const char *const links[][2] = {BOX_DEVICE_LINKS};
	const char *folder = new_folder(work, 0755);

	if (show(work, "/dev", folder, PLACE_READ_ONLY, err) < 0)
		return -1;
	TABLE_EACH (link, links)
		if (symlink((*link)[1], path_join(folder, (*link)[0])) < 0)
			return fail_errno(err, "cannot make /dev/%s", (*link)[0]);
	TABLE_EACH (device, devices)
		if (path_exists(*device) &&
		    show(work, *device, path_absolute(*device), PLACE_DEVICE, err) < 0)
			return -1;
	return show(work, "/dev/shm", new_folder(work, 01777), 0, err);
}

/* With `keeps`, what the root has there stays in sight. */
static int show_writable(struct builder *work, const char *folder, mode_t mode, bool keeps,
			 struct error *err)
{
	const char *kept = keeps ? map_reach(work->sandbox, folder) : NULL;
	struct list names = kept ? tree_names(AT_FDCWD, kept) : (struct list){0};

	if (show(work, folder, new_folder(work, mode), 0, err) < 0)
		return -1;
	LIST_EACH (const char, name, names)
		if (show(work, path_join(folder, name), path_join(kept, name), PLACE_READ_ONLY,
			 err) < 0)
			return -1;
	return 0;
}

static int show_own_file(const struct tree_entry *entry, void *context, struct error *err)
{
	struct builder *work = context;

	if (S_ISDIR(entry->status.st_mode))
		return 0;
	return show(work, path_join("/", entry->path),
		    format("%s/files/%s", work->own, entry->path), PLACE_READ_ONLY, err);
}

static int show_system(struct builder *work, struct error *err)
{
	struct sandbox *sandbox = work->sandbox;
	const struct plan *plan = sandbox->plan;
	const char *processors = processors_folder(plan, work->own, err),
		   *files = path_join(work->own, "files");
	AUTO_CLOSE int changes = mkdir(files, 0755) < 0 ? -1 : open(files, O_PATH | O_CLOEXEC);

	sandbox->run_folder = new_folder(work, 0755);
	if (!processors ||
	    (plan->root &&
	     show(work, TOOLS_FOLDER, path_absolute(path_join(plan->view, VIEW_ROOT TOOLS_FOLDER)),
		  PLACE_READ_ONLY | PLACE_FIXED, err) < 0) ||
	    (plan->pairs &&
	     show(work, TOOLS_PAIRS, path_absolute(plan->pairs), PLACE_READ_ONLY, err) < 0) ||
	    show(work, TOOLS_RUN, sandbox->run_folder, 0, err) < 0 ||
	    show(work, "/proc", "/proc", PLACE_PROC, err) < 0 || show_devices(work, err) < 0 ||
	    show(work, PROCESSORS_PLACE, path_absolute(processors), PLACE_READ_ONLY, err) < 0 ||
	    show_writable(work, "/tmp", 01777, plan->keeps_tmp, err) < 0 ||
	    show_writable(work, "/var/tmp", 01777, plan->keeps_tmp, err) < 0 ||
	    show_writable(work, plan_home(plan), 0755, true, err) < 0 ||
	    etc_write(&sandbox->environment, !sandbox->superuser.maps_others, work->root, changes,
		      err) < 0 ||
	    certificates_place(&sandbox->environment, work->root, changes, err) < 0)
		return -1;
	return tree_walk(AT_FDCWD, files, show_own_file, work, err);
}

static int show_mounts(struct builder *work, const struct list *mounts, struct error *err)
{
	LIST_EACH (const struct mount, mount, *mounts) {
		uint32_t flags = mount->kind == MOUNT_WRITABLE ? 0 : PLACE_READ_ONLY;

		if (mount_check(work->sandbox->plan, mount, err) < 0 ||
		    show(work, mount->guest, path_absolute(mount->host),
			 flags && text_matches(mount->host, "/dev/nvidia*") ? PLACE_DEVICE : flags,
			 err) < 0)
			return -1;
	}
	return 0;
}

static int show_fence(struct builder *work, struct error *err)
{
	const char *fence = work->sandbox->boundary.fence;

	return fence ? show(work, fence, new_folder(work, 0755), PLACE_READ_ONLY, err) : 0;
}

/* Above the descriptors that programs choose for themselves. */
static int open_broker(struct sandbox *sandbox, struct error *err)
{
	struct rlimit limit = {0};
	int ends[2];

	getrlimit(RLIMIT_NOFILE, &limit);
	sandbox->map->broker =
		limit.rlim_cur > HIGH_DESCRIPTOR ? HIGH_DESCRIPTOR : (int)limit.rlim_cur - 1;
	while (fcntl(sandbox->map->broker, F_GETFD) >= 0)
		sandbox->map->broker--;
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return fail_errno(err, "cannot make a socket");
	sandbox->broker = ends[0];
	sandbox->broker_client = ends[1];
	return 0;
}

int map_make(struct sandbox *sandbox, struct error *err)
{
	const char *source = path_absolute(root_source(sandbox));
	AUTO_CLOSE int root = open(source, O_PATH | O_CLOEXEC);
	struct builder work = {sandbox, NEW(struct path_map), path_absolute(sandbox->own_folder),
			       .root = root};
	struct list gpu = gpu_mounts(sandbox->plan);
	mode_t mask = umask(022);

	sandbox->map = work.map;
	if (root < 0 || add_place(work.map, "/", source, PLACE_READ_ONLY | PLACE_FIXED) < 0)
		return fail_errno(err, "cannot open %s", source);
	if (show_system(&work, err) < 0 || show_mounts(&work, &gpu, err) < 0 ||
	    show_fence(&work, err) < 0 || show_mounts(&work, &sandbox->plan->mounts, err) < 0)
		return -1;

	/* A host folder may be shown twice. getcwd is to name the place where the command starts.
	 */
	const struct place *start = paths_place_of(work.map, sandbox->plan->folder);

	if (start && work.map->count < MOST_PLACES)
		work.map->places[work.map->count++] = *start;
	umask(mask);
	return open_broker(sandbox, err);
}

static int describe_run(const struct sandbox *sandbox, struct path_map *map)
{
	const char *misses = path_join(sandbox->run_folder, RUN_MISSES);
	size_t count = 0;

	map->shares_network = sandbox->plan->shares_network;
	map->hostname = sandbox->plan->hostname ? add_text(map, sandbox->plan->hostname) : 0;
	map->misses = add_text(map, misses);
	LIST_EACH (const struct watched, watched, sandbox->boundary.watched)
		if (count < MOST_WATCHED)
			map->watched[count++] =
				add_text(map, watched->folder + equal(watched->folder, "/"));
	return mkdir(misses, 0700);
}

int map_write(struct sandbox *sandbox, struct error *err)
{
	struct path_map *map = sandbox->map ? sandbox->map : NEW(struct path_map);
	const char *dispatcher = map_reach(sandbox, TOOLS_DISPATCHER);

	sandbox->map_file = path_join(
		path_absolute(is_mapped(sandbox) ? sandbox->own_folder : sandbox->run_folder),
		"map");

	AUTO_CLOSE int fd = open(sandbox->map_file, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444);

	if (fd < 0 || !dispatcher || !(map->dispatcher = add_text(map, dispatcher)) ||
	    (is_mapped(sandbox) && describe_run(sandbox, map) < 0) || fchmod(fd, 0444) < 0 ||
	    fd_write(fd, map, offsetof(struct path_map, texts) + map->text_size) < 0)
		return fail_errno(err, "cannot write %s", sandbox->map_file);
	return 0;
}

const char *map_reach(const struct sandbox *sandbox, const char *guest)
{
	struct resolved at;
	long result = sandbox->map ? paths_resolve(sandbox->map, AT_FDCWD, guest, FOLLOW, &at) : 0;

	if (result < 0) {
		errno = (int)-result;
		return NULL;
	}
	return sandbox->map ? format("%s", at.host) : guest;
}

const char *map_search(const struct sandbox *sandbox, const char *name, const char *path)
{
	struct list folders = text_split(
		text_replace(format(":%s:", path ? path : USUAL_PATH), "::", ":.:"), ":");
	int code = ENOENT;

	if (!is_mapped(sandbox) || strchr(name, '/'))
		return path_search(name, path);
	LIST_EACH (const char, folder, folders) {
		const char *reached = map_reach(sandbox, path_join(folder, name));

		if (!reached || !S_ISREG(path_mode(reached)))
			continue;
		if (access(reached, X_OK) == 0)
			return path_join(folder, name);
		code = EACCES;
	}
	errno = code;
	return NULL;
}
