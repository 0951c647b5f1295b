/* What is known of a file: from the box's table, or from that of a pair (protocol/pairs.h). */
#include "wrappers/job/job.h"
#include "wrappers/protocol/pairs.h"

struct file {
	int fd;
	struct stat status;
	uint64_t head_hash, content_hash;
};

static const char *text_of(const struct table *table, table_text text)
{
	return text ? (const char *)table + text : NULL;
}

/* `paths` may have ':' between several. */
static const char *below(const char *root, const char *paths)
{
	return paths && *root ? format("%s%s", root, text_replace(paths, ":", format(":%s", root)))
			      : paths;
}

/* `home` is what the table's own files lie below. */
static struct entry *entry_of(const struct job *job, const struct table *table, const char *home,
			      uint32_t index)
{
	const struct table_entry *row = &table->entries[index];
	const char *path = text_of(table, row->path);

	return MAKE(struct entry, .path = *job->root ? format("%s%s", job->root, path) : path,
		    .loader = below(home, text_of(table, row->runtime.loader)),
		    .libraries = below(home, text_of(table, row->runtime.libraries)),
		    .twin = below(home, text_of(table, row->twin)),
		    .twin_loader = below(home, text_of(table, row->twin_runtime.loader)),
		    .twin_libraries = below(home, text_of(table, row->twin_runtime.libraries)),
		    .emulate_if = text_of(table, row->emulate_if), .traits = row->traits,
		    .fact = text_of(table, row->fact), .note = text_of(table, row->note),
		    .package = text_of(table, row->package),
		    .version = text_of(table, row->version),
		    .has_plain_loader = row->has_plain_loader, .is_open = row->is_open,
		    .home = home, .view = text_of(table, table->view), .index = index);
}

/* The head holds the build id. In the box's own table the time tells whether the file is still the
 * one that was listed; any other is read whole. */
static bool is_listed(struct file *file, const struct table_entry *row, bool is_own)
{
	if (row->size != (uint64_t)file->status.st_size || row->head_hash != file->head_hash)
		return false;
	if (is_own && row->mtime == file->status.st_mtime)
		return true;
	if (!file->content_hash)
		file->content_hash = hash_of_file(file->fd);
	return row->content_hash == file->content_hash;
}

/* Most of Clang and of the binutils lies in their libraries. */
static const char *changed_part(const struct job *job, const char *lines)
{
	LIST_EACH (const char, line, text_split(lines, "\n")) {
		char *path;
		uint64_t hash = strtoull(line, &path, 16);
		AUTO_CLOSE int fd =
			open(format("%s%s", job->sysroot, path), O_RDONLY | O_NONBLOCK | O_CLOEXEC);

		if (hash ? hash_of_file(fd) != hash : fd >= 0)
			return path;
	}
	return NULL;
}

static const char *shelf_of(const struct job *job, bool is_pinned)
{
	return is_pinned ? format("%s" TOOLS_PINNED, job->home) : job_pairs(job);
}

static const struct table *pair_table(const char *shelf, const char *name, const char **home)
{
	*home = path_join(shelf, name);
	return name[strspn(name, "0123456789abcdef")] ? NULL : table_map(*home);
}

/* One with a twin, if there is such a one. */
static struct entry *search_pairs(const struct job *job, const char *shelf, struct file *file)
{
	const char *folder =
		format("%s/" PAIRS_FILES "/%s", shelf,
		       pairs_file_name((uint64_t)file->status.st_size, file->head_hash));
	struct entry *found = NULL;

	LIST_EACH (const char, name, tree_names(AT_FDCWD, folder)) {
		const char *home, *library;
		const struct table *table = pair_table(shelf, name, &home);

		for (uint32_t i = 0; table && i < table->count; i++) {
			if (!is_listed(file, &table->entries[i], false) || !table->entries[i].note)
				continue;
			found = entry_of(job, table, home, i);
			library = changed_part(job, text_of(table, table->entries[i].parts));
			if (found->twin && !library)
				return found;
			found->twin = NULL;
			if (library)
				found->note = format("%s is not as %s %s has it; restore it",
						     library, found->package, found->version);
		}
	}
	return found;
}

const char *job_memo(const struct job *job, const struct stat *status)
{
	return format("%s/file-%llx-%llx-%llx-%llx.%lx", job->run_folder,
		      (unsigned long long)status->st_dev, (unsigned long long)status->st_ino,
		      (unsigned long long)status->st_size,
		      (unsigned long long)status->st_ctim.tv_sec, status->st_ctim.tv_nsec);
}

/* The memo is a link to "IS-PINNED VIEW INDEX". */
static struct entry *recall(const struct job *job, const char *memo)
{
	struct list words = text_split(link_read(AT_FDCWD, memo), " ");
	const char *home;
	uint64_t index;

	if (words.count != 3)
		return NULL;

	const struct table *table =
		pair_table(shelf_of(job, equal(words.items[0], "1")), words.items[1], &home);

	return table && table->count && parse_number(words.items[2], table->count - 1, &index)
		       ? entry_of(job, table, home, (uint32_t)index)
		       : NULL;
}

/* A run reads each file once, if it can write the memo. */
static struct entry *find_in_pairs(const struct job *job, struct file *file)
{
	const char *memo = job_memo(job, &file->status);
	struct entry *found = recall(job, memo);

	for (int is_pinned = 1; is_pinned >= 0 && !(found && found->twin); is_pinned--) {
		struct entry *next = search_pairs(job, shelf_of(job, is_pinned), file);

		found = next ? next : found;
		if (found && found->twin &&
		    symlink(format("%d %s %u", is_pinned, found->view, found->index), memo) < 0)
			break;
	}
	return found;
}

const struct entry *job_find_entry(const struct job *job, int fd, const struct program *program)
{
	struct file file = {.fd = fd, .head_hash = hash_of(program->head, program->head_size)};
	struct entry *own = NULL;

	if (fstat(fd, &file.status) < 0)
		return NULL;
	for (uint32_t i = 0; !own && i < job->table->count; i++)
		if (is_listed(&file, &job->table->entries[i], true))
			own = entry_of(job, job->table, job->home, i);
	if (own && !own->is_open)
		return own;

	struct entry *paired = find_in_pairs(job, &file);

	if (!paired || (own && own->note && !paired->twin))
		return own;
	if (own) {
		paired->loader = own->loader;
		paired->libraries = own->libraries;
	}
	return paired;
}

/* A library of one pair may be loaded by a twin of another, whose C library may be older. */
static bool can_load(const struct entry *program, const struct entry *library)
{
	struct elf_file plugin, libc;
	bool can = true;

	if (equal(program->twin_libraries, library->twin_libraries))
		return true;
	if (!program->twin_libraries || !elf_file_map(&plugin, library->twin))
		return false;
	if (!elf_file_map(&libc, path_join(program->twin_libraries, "libc.so.6")))
		return elf_file_close(&plugin), false;

	struct elf_file_section needed = elf_file_section_named(&plugin, ".dynstr"),
				offered = elf_file_section_named(&libc, ".dynstr");

	LIST_EACH (const char, name, text_split_block(needed.data, needed.size))
		if (after_prefix(name, "GLIBC_"))
			can &= memmem(offered.data, offered.size, name, strlen(name) + 1) != NULL;
	elf_file_close(&plugin);
	elf_file_close(&libc);
	return can;
}

const char *job_plugin_twin(const struct job *job, const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct program program;

	if (fd < 0 || program_read(fd, &program) < 0)
		return NULL;

	const struct entry *entry = job_find_entry(job, fd, &program);

	return entry && entry->twin && !program.has_entry && can_load(job->entry, entry)
		       ? entry->twin
		       : NULL;
}
