#include "wrappers/interpose/paths.h"

#include "base/base.h"
#include "wrappers/interpose/gate.h"
#include "wrappers/protocol/tools.h"

enum { MOST_LINKS = 40, KNOWN_FOLDERS = 512, LEAVE_TO_KERNEL = 1 };

char own_program[PATH_MAX];

struct walk {
	const struct path_map *map;
	struct resolved *to;
	size_t length; /* of `guest` */
	char *rest;    /* at the end of `pending`, so that a link's text can go before it */
	char guest[PATH_MAX], pending[PATH_MAX];
};

static bool begins(const char *path, size_t length, const char *folder, size_t folder_length)
{
	return folder_length <= length && (folder_length == length || path[folder_length] == '/') &&
	       memcmp(path, folder, folder_length) == 0;
}

static const struct place *place_of(const struct path_map *map, const char *guest, size_t length)
{
	const struct place *best = map->places;

	for (const struct place *each = map->places; each < map->places + map->count; each++)
		if (each->guest_length >= best->guest_length &&
		    (!(each->flags & PLACE_LISTING) || each->guest_length == length) &&
		    begins(guest, length, map->texts + each->guest, each->guest_length))
			best = each;
	return best;
}

const struct place *paths_place_of(const struct path_map *map, const char *guest)
{
	return place_of(map, guest, equal(guest, "/") ? 0 : strlen(guest));
}

const struct place *paths_to_guest(const struct path_map *map, char *path)
{
	const struct place *best = NULL;
	size_t length = strlen(path);

	for (const struct place *each = map->places; each < map->places + map->count; each++)
		if ((!best || each->host_length >= best->host_length) &&
		    begins(path, length, map->texts + each->host, each->host_length))
			best = each;
	if (!best || *path != '/' || length - best->host_length + best->guest_length >= PATH_MAX)
		return NULL;
	memmove(path + best->guest_length, path + best->host_length,
		length - best->host_length + 1);
	memcpy(path, map->texts + best->guest, best->guest_length);
	if (!*path)
		stpcpy(path, "/");
	return best;
}

bool paths_is_own_program(const char *path)
{
	const char *at = after_prefix(path, "/proc/");
	long pid = 0;

	if (!at || !*own_program)
		return false;
	if (equal(at, "self/exe") || equal(at, "thread-self/exe"))
		return true;
	for (; *at >= '0' && *at <= '9' && pid < INT_MAX; at++)
		pid = pid * 10 + *at - '0';
	return equal(at, "/exe") && pid == GATE(SYS_getpid, 0);
}

static long to_host(struct walk *walk, const char *ending)
{
	const struct place *place = place_of(walk->map, walk->guest, walk->length);
	size_t below = walk->length - place->guest_length;
	char *end = walk->to->host;

	if (place->host_length + below + strlen(ending) >= PATH_MAX)
		return -ENAMETOOLONG;
	end = mempcpy(end, walk->map->texts + place->host, place->host_length);
	stpcpy(mempcpy(end, walk->guest + place->guest_length, below), ending);
	walk->to->flags = place->flags;
	return 0;
}

/* False for a folder that has no name in the box. */
static bool start_at(struct walk *walk, int dir)
{
	char link[FD_LINK_SIZE];
	long size = dir == AT_FDCWD ? GATE(SYS_getcwd, (long)walk->guest, PATH_MAX)
				    : GATE(SYS_readlink, (long)gate_fd_link(dir, link),
					   (long)walk->guest, PATH_MAX - 1);

	if (size <= 0 || size >= PATH_MAX - 1)
		return false;
	walk->guest[size] = '\0';
	if (!paths_to_guest(walk->map, walk->guest))
		return false;
	walk->length = walk->guest[1] ? strlen(walk->guest) : 0;
	return true;
}

static void go_up(struct walk *walk)
{
	while (walk->length && walk->guest[--walk->length] != '/')
		continue;
}

static int watch_of(const struct walk *walk, size_t folder_length)
{
	const struct path_map *map = walk->map;

	for (int i = 0; i < MOST_WATCHED && map->watched[i]; i++)
		if (strlen(map->texts + map->watched[i]) == folder_length &&
		    memcmp(map->texts + map->watched[i], walk->guest, folder_length) == 0)
			return i;
	return -1;
}

static void note_miss(struct walk *walk, int watch, const char *name)
{
	const char *folder = walk->map->texts + walk->map->misses;
	char *end = walk->to->host;

	if (strlen(folder) + strlen(name) + 3 > PATH_MAX)
		return;
	end = stpcpy(stpcpy(end, folder), "/");
	*end++ = (char)('a' + watch);
	stpcpy(end, name);
	GATE(SYS_mknod, (long)walk->to->host, S_IFREG | 0600);
}

/* Goes on at the link's text, which lies in the place of the host's path. */
static long enter_link(struct walk *walk, size_t size)
{
	char *text = walk->to->host;

	text[size] = '\0';
	/* The links of /proc lead to open files, and name those by the host's paths. */
	if (walk->to->flags & PLACE_PROC) {
		bool is_descriptor = strchr("0123456789", walk->guest[walk->length - 1]);

		if (paths_is_own_program(walk->guest))
			stpcpy(text, own_program);
		else if (*text != '/' ? strchr(text, ':') != NULL
				      : (is_descriptor && !*walk->rest) ||
						(text[1] && !paths_to_guest(walk->map, text)))
			return LEAVE_TO_KERNEL;
		size = strlen(text);
	}
	if (size > (size_t)(walk->rest - walk->pending))
		return -ENAMETOOLONG;
	walk->rest = memcpy(walk->rest - size, text, size);
	go_up(walk);
	if (*text == '/')
		walk->length = 0;
	return 0;
}

/* Returns the length of its text if the path so far is a link, else 0 or a negative errno. */
static long look(struct walk *walk, size_t folder_length, bool is_last, bool follows)
{
	static uint64_t known[KNOWN_FOLDERS];
	int watch = watch_of(walk, folder_length);
	long size = to_host(walk, "");

	if (size < 0 || (!follows && watch < 0))
		return size;

	bool is_lasting = !is_last && (walk->to->flags & PLACE_FIXED);
	uint64_t hash = is_lasting ? hash_of(walk->guest, walk->length) : 0;

	if (is_lasting && known[hash % KNOWN_FOLDERS] == hash)
		return 0;
	size = GATE(SYS_readlink, (long)walk->to->host, (long)walk->to->host, PATH_MAX - 1);
	if (size == -EINVAL && is_lasting)
		known[hash % KNOWN_FOLDERS] = hash;
	if (size == -ENOENT && watch >= 0)
		note_miss(walk, watch, walk->guest + folder_length + 1);
	if (is_last && size < 0)
		walk->to->is_missing = size == -ENOENT;
	return size == -EINVAL || (is_last && (size < 0 || !follows)) ? 0 : size;
}

/* Before "." or "..". */
static long check_folder(struct walk *walk)
{
	long result = to_host(walk, "/.");

	return result < 0 ? result : GATE(SYS_access, (long)walk->to->host, F_OK);
}

static long walk_to_end(struct walk *walk, enum follow follow)
{
	const char *ending = "";

	for (int links = 0; *(walk->rest += strspn(walk->rest, "/"));) {
		const char *name = walk->rest;
		size_t size = strcspn(name, "/"), folder_length = walk->length;
		long result;

		walk->rest += size;
		ending = *walk->rest ? "/" : "";
		if (size <= 2 && strspn(name, ".") == size) {
			if (size == 2 && (result = check_folder(walk)) < 0)
				return result;
			if (size == 2)
				go_up(walk);
			ending = "/.";
			continue;
		}
		if (walk->length + size + 2 > PATH_MAX)
			return -ENAMETOOLONG;
		walk->guest[walk->length] = '/';
		*(char *)mempcpy(walk->guest + walk->length + 1, name, size) = '\0';
		walk->length += size + 1;

		bool is_last = !walk->rest[strspn(walk->rest, "/")];

		result = look(walk, folder_length, is_last,
			      !is_last || follow == FOLLOW ||
				      (follow == FOLLOW_WITH_SLASH && *ending));
		if (result > 0)
			result = ++links > MOST_LINKS ? -ELOOP : enter_link(walk, (size_t)result);
		if (result == LEAVE_TO_KERNEL) {
			result = to_host(walk, walk->rest);
			walk->to->flags = 0;
			return result;
		}
		if (result < 0)
			return result;
	}
	return to_host(walk, ending);
}

long paths_resolve(const struct path_map *map, int dir, const char *path, enum follow follow,
		   struct resolved *to)
{
	size_t size = strnlen(path, PATH_MAX) + 1;
	long result = -ENAMETOOLONG;
	struct walk walk;

	if (size > PATH_MAX)
		return result;
	walk.map = map;
	walk.to = to;
	walk.length = 0;
	walk.rest = memcpy(walk.pending + PATH_MAX - size, path, size);
	to->is_missing = false;
	if (map->count && *path && (*path == '/' || start_at(&walk, dir)))
		result = walk_to_end(&walk, follow);
	/* The kernel can go deeper than a path can be long. */
	if (result != -ENAMETOOLONG || (*path == '/' && map->count))
		return result;
	memcpy(to->host, path, size);
	to->flags = 0;
	return 0;
}
