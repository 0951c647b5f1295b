#include "unpack/unpack.h"

#include "base/program.h"
#include "box/places.h"
#include "unpack/edit.h"
#include "unpack/origins.h"

#define MOST_BYTES (64ULL << 30)
enum { MOST_ENTRIES = 2000000 };

/* An entry of an archive or of a folder. */
struct member {
	const char *from; /* for messages */
	const char *name;
	mode_t mode;
	struct timespec time;
	const char *target;    /* of a symbolic link */
	const char *same_as;   /* the name of the member that it is a hard link to */
	struct reader *reader; /* its contents come from here, or else from `fd` */
	int fd;
	bool has_contents; /* although it is a hard link */
};

/* A hard link to a member that the layer leaves out. */
struct orphan {
	const char *path, *same_as;
};

struct pass {
	struct unpacker *unpacker;
	const char *from;
	struct list orphans;
};

int unpack_most_bytes(uint64_t *bytes, struct error *err)
{
	*bytes = MOST_BYTES;
	return environment_number(MOST_BYTES_VARIABLE, bytes, err);
}

int unpacker_open(struct unpacker *unpacker, const char *folder, struct error *err)
{
	const char *tree = path_join(folder, LAYER_TREE);

	*unpacker = (struct unpacker){.folder = folder, .root = -1, .most_entries = MOST_ENTRIES};
	if (unpack_most_bytes(&unpacker->most_bytes, err) < 0 ||
	    environment_number(MOST_ENTRIES_VARIABLE, &unpacker->most_entries, err) < 0)
		return -1;
	if (mkdir(tree, 0755) == 0)
		unpacker->root = open(tree, O_PATH | O_DIRECTORY | O_CLOEXEC);
	return unpacker->root < 0 ? fail_errno(err, "cannot make %s", tree) : 0;
}

void unpacker_close(const struct unpacker *unpacker)
{
	fd_close(&unpacker->root);
}

static int cannot_unpack(const struct member *member, struct error *err)
{
	return fail_errno(
		err,
		"cannot unpack %.200s from %s\nrepair it there, or leave it out with 'exclude'",
		member->name, member->from);
}

static int past_limit(const struct member *member, const char *limit, const char *variable,
		      struct error *err)
{
	return fail(err, "%s takes its layer past %s\nif that is right, raise %s", member->from,
		    limit, variable);
}

static int copy_contents(struct unpacker *unpacker, const struct member *member, int to,
			 struct error *err)
{
	char buffer[1 << 16];

	for (;;) {
		ssize_t got = member->reader
				      ? reader_read(member->reader, buffer, sizeof(buffer), err)
				      : read(member->fd, buffer, sizeof(buffer));

		if (got < 0 && !member->reader)
			return cannot_unpack(member, err);
		if (got <= 0)
			return (int)got;
		unpacker->bytes += (uint64_t)got;
		if (unpacker->bytes > unpacker->most_bytes)
			return past_limit(member, format_size(unpacker->most_bytes),
					  MOST_BYTES_VARIABLE, err);
		if (fd_write(to, buffer, (size_t)got) < 0)
			return cannot_unpack(member, err);
	}
}

static bool is_program(int fd)
{
	struct program program;

	return program_read(fd, &program) == 0 && program.has_entry &&
	       (program.kind == PROGRAM_NATIVE || program.kind == PROGRAM_FOREIGN);
}

static int make_file(struct unpacker *unpacker, const struct member *member,
		     const struct destination *to, struct error *err)
{
	AUTO_CLOSE int fd =
		openat(to->folder, to->name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0644);

	if (fd < 0)
		return cannot_unpack(member, err);
	if (copy_contents(unpacker, member, fd, err) < 0)
		return -1;

	bool runs = (member->mode & 0111) || (unpacker->finds_programs && is_program(fd));

	if (fchmod(fd, runs ? 0755 : 0644) < 0 ||
	    futimens(fd, (struct timespec[]){member->time, member->time}) < 0)
		return cannot_unpack(member, err);
	return 0;
}

static int make_hard_link(int root, const char *original, const struct destination *to)
{
	AUTO_DESTINATION old;

	if (destination_open(&old, root, original) < 0)
		return -1;
	return linkat(old.folder, old.name, to->folder, to->name, 0);
}

static void note_origin(struct unpacker *unpacker, const struct destination *to)
{
	struct stat status;

	if (!unpacker->version || fstatat(to->folder, to->name, &status, AT_SYMLINK_NOFOLLOW) < 0 ||
	    !((status.st_mode & 0111) || text_matches(to->name, "*.so|*.so.*")))
		return;
	list_add(&unpacker->origins,
		 MAKE(struct origin, format("%s", to->path + 1),
		      unpacker->package ? unpacker->package : "", unpacker->version));
}

/* `original` is the path in the tree of the file that a hard link shares. */
static int place(struct unpacker *unpacker, const struct member *member, const char *path,
		 const char *original, struct error *err)
{
	AUTO_DESTINATION to;

	unpacker->taken++;
	if (destination_open(&to, unpacker->root, path) < 0)
		return cannot_unpack(member, err);
	if (S_ISDIR(member->mode))
		return destination_make_folder(&to, unpacker->root) < 0 ? cannot_unpack(member, err)
									: 0;
	if (destination_clear(&to) < 0)
		return cannot_unpack(member, err);
	if (member->target && symlinkat(member->target, to.folder, to.name) < 0)
		return cannot_unpack(member, err);
	if (member->target)
		return 0;
	if (original && make_hard_link(unpacker->root, original, &to) < 0)
		return cannot_unpack(member, err);
	if (!original && make_file(unpacker, member, &to, err) < 0)
		return -1;
	note_origin(unpacker, &to);
	return 0;
}

/* `target` is that of a symbolic link, and else NULL. */
static const char *path_in_layer(struct unpacker *unpacker, const char *name, const char *target)
{
	if (*name && unpacker->rename)
		name = unpacker->rename(unpacker, name);
	if (name && *name && target)
		subdir_note_link(unpacker, name, target);
	return name ? selection_apply(&unpacker->selection, name) : NULL;
}

/* In cpio the last name of a file brings its contents, and the earlier ones came empty. */
static int take_last_link(struct unpacker *unpacker, const struct member *member, const char *path,
			  const char *original, struct error *err)
{
	AUTO_CLOSE int fd =
		original ? inroot_open(unpacker->root, original, O_WRONLY | O_TRUNC) : -1;

	if (original && fd < 0)
		return cannot_unpack(member, err);
	if (original && (copy_contents(unpacker, member, fd, err) < 0 ||
			 futimens(fd, (struct timespec[]){member->time, member->time}) < 0))
		return -1;
	return path ? place(unpacker, member, path, original, err) : 0;
}

static int take(struct pass *pass, const struct member *member, struct error *err)
{
	struct unpacker *unpacker = pass->unpacker;
	char name[PATH_MAX], same_as[PATH_MAX] = "";

	if (++unpacker->entries > unpacker->most_entries)
		return past_limit(member, format("%ju entries", (uintmax_t)unpacker->most_entries),
				  MOST_ENTRIES_VARIABLE, err);
	if (!member_name_clean(member->name, name) ||
	    (member->same_as && !member_name_clean(member->same_as, same_as)))
		return fail(err,
			    "%s holds '%.200s', which leads out of the archive or is too long\n"
			    "do not trust it; an archive that is yours needs names without '..'",
			    member->from, member->name);

	const char *path = path_in_layer(unpacker, name, member->target);

	if (member->same_as && member->has_contents)
		return take_last_link(unpacker, member, path,
				      path_in_layer(unpacker, same_as, NULL), err);
	if (!path || equal(name, same_as) ||
	    !(member->same_as || member->target || S_ISREG(member->mode) || S_ISDIR(member->mode)))
		return 0;

	const char *original = path_in_layer(unpacker, same_as, NULL);

	if (!member->same_as || original)
		return place(unpacker, member, path, original, err);
	list_add(&pass->orphans, MAKE(struct orphan, format("%s", path), format("%s", same_as)));
	return 0;
}

static struct member member_of(struct reader *reader)
{
	struct archive_entry *entry = reader->entry;
	mode_t mode = archive_entry_mode(entry);

	return (struct member){
		.from = reader->file->name,
		.name = reader->path,
		.mode = mode,
		.time = {.tv_sec = archive_entry_mtime(entry)},
		.target = S_ISLNK(mode) ? archive_entry_symlink(entry) : NULL,
		.same_as = archive_entry_hardlink(entry),
		.has_contents = (archive_format(reader->archive) & ARCHIVE_FORMAT_BASE_MASK) ==
					ARCHIVE_FORMAT_CPIO &&
				archive_entry_size(entry) > 0,
		.reader = reader,
	};
}

static int take_from_archive(struct reader *reader, void *context, struct error *err)
{
	struct pass *pass = context;
	struct member member = member_of(reader);

	progress_show(pass->unpacker->progress,
		      (uint64_t)archive_filter_bytes(reader->archive, -1));
	return take(pass, &member, err);
}

/* The first orphan of a member gets its contents, and the others are links to that one. */
static int adopt_orphans(struct reader *reader, void *context, struct error *err)
{
	struct pass *pass = context;
	struct member member = member_of(reader);
	const char *first = NULL;
	char name[PATH_MAX];

	if (!S_ISREG(member.mode) || member.same_as || !member_name_clean(member.name, name))
		return 0;
	LIST_EACH (struct orphan, orphan, pass->orphans) {
		if (!equal(orphan->same_as, name))
			continue;
		if (place(pass->unpacker, &member, orphan->path, first, err) < 0)
			return -1;
		first = orphan->path;
	}
	return 0;
}

int unpack_archive(struct unpacker *unpacker, const struct archive_file *file, struct error *err)
{
	struct pass pass = {.unpacker = unpacker};

	if (reader_each(file, take_from_archive, &pass, err) < 0)
		return -1;
	return pass.orphans.count ? reader_each(file, adopt_orphans, &pass, err) : 0;
}

int unpack_program(struct unpacker *unpacker, const char *from, const char *name, const char *text,
		   struct error *err)
{
	AUTO_CLOSE int fd = memfd_create("member", MFD_CLOEXEC);
	const struct member member = {
		from, name, S_IFREG | 0755, {.tv_sec = STORE_EPOCH}, .fd = fd};

	if (fd < 0 || fd_write(fd, text, strlen(text)) < 0 || lseek(fd, 0, SEEK_SET) < 0)
		return cannot_unpack(&member, err);
	return take(&(struct pass){.unpacker = unpacker}, &member, err);
}

static int take_from_folder(const struct tree_entry *entry, void *context, struct error *err)
{
	struct pass *pass = context;
	struct member member = {.from = pass->from,
				.name = entry->path,
				.mode = entry->status.st_mode,
				.time = entry->status.st_mtim,
				.target = entry->target};

	if (entry->leaving || !path_in_layer(pass->unpacker, entry->path, entry->target))
		return 0;
	if (!S_ISREG(member.mode))
		return take(pass, &member, err);

	AUTO_CLOSE int fd =
		openat(entry->dir, entry->name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

	member.fd = fd;
	return fd < 0 ? cannot_unpack(&member, err) : take(pass, &member, err);
}

int unpack_folder(struct unpacker *unpacker, const char *folder, struct error *err)
{
	struct pass pass = {.unpacker = unpacker, .from = folder};

	return tree_walk(AT_FDCWD, folder, take_from_folder, &pass, err);
}
