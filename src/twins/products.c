/* Having a view's own programs make files for it. */
#include "twins/products.h"

#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/sysinfo.h>

#include "box/places.h"

enum { MOST_AT_ONCE = 1000, MOST_WORKERS = 8, MOST_PRODUCT_BYTES = 64 << 20 };

/* By its contents, since the program may have left a link or a device under that name. */
static int keep(const struct assembly *assembly, int scratch, const struct product *product,
		struct error *err)
{
	const struct timespec never[2] = {0};
	const char *kept = path_join(assembly->cache, product->name);
	const char *fresh = format("%s.product%d", assembly->view, getpid());
	AUTO_CLOSE int from =
		openat(scratch, product->name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct stat status;

	if (from < 0 || fstat(from, &status) < 0 || !S_ISREG(status.st_mode) ||
	    status.st_size > MOST_PRODUCT_BYTES)
		return 0;

	AUTO_CLOSE int to = open(fresh, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);

	if (to < 0 || fd_copy(from, to) < 0 || fchmod(to, 0644) < 0 || futimens(to, never) < 0 ||
	    rename(fresh, kept) < 0)
		return fail_errno(err, "cannot write %s", kept);
	return 0;
}

static const char *first_error(const char *messages)
{
	struct list lines = text_split(messages, "\n");

	LIST_EACH (const char, line, lines)
		if (strstr(line, "error"))
			return line;
	return lines.count ? lines.items[0] : "it failed without a word";
}

/* Returns 1 if the command failed, and then `err` says why. */
static int make(const struct assembly *assembly, const struct list *products,
		const struct list *command, struct error *err)
{
	const char *folder = format("%s.assembly%d", assembly->view, getpid());
	char *messages;
	struct process process = {.folder = folder, .output = &messages, .errors = &messages};
	AUTO_CLOSE int scratch = mkdir(folder, 0700) < 0 ? -1 : open(folder, O_PATH | O_CLOEXEC);

	if (scratch < 0)
		return fail_errno(err, "cannot make %s", folder);
	LIST_ADD(&process.argv, installed_runner(), "run", IN_VIEW_OPTION, assembly->view, "--");
	list_append(&process.argv, *command);
	LIST_EACH (const struct product, product, *products) {
		if (product->input && file_write(scratch, PRODUCT_INPUT, product->input, 0644) < 0)
			return fail_errno(err, "cannot write in %s", folder);
		list_append(&process.argv, product->arguments);
		list_add(&process.argv, product->name);
	}

	int status = process_run(&process, err);

	if (status > 0)
		error_set(err, 0, "%s",
			  after_prefix(messages, "crossbox: ")
				  ? text_replace(messages + strlen("crossbox: "), "\n  ", "\n")
				  : first_error(messages));
	LIST_EACH (const struct product, product, *products)
		if (status == 0 && keep(assembly, scratch, product, err) < 0)
			return -1;
	return tree_remove(AT_FDCWD, folder, err) < 0 ? -1 : status != 0;
}

static int place(const struct assembly *assembly, const struct list *products, const char *tree,
		 struct error *err)
{
	AUTO_CLOSE int root = open(path_join(assembly->view, tree), O_PATH | O_CLOEXEC);

	LIST_EACH (const struct product, product, *products) {
		if (!product->place)
			continue;

		const char *kept = path_join(assembly->cache, product->name);
		const char *name = path_base(product->place);
		struct tree_entry entry = {.dir = AT_FDCWD, .name = kept, .path = kept};

		if (stat(kept, &entry.status) < 0 || !entry.status.st_size)
			continue;

		AUTO_CLOSE int folder = inroot_make_folder(root, path_folder(product->place));

		if (folder < 0 || (unlinkat(folder, name, 0) < 0 && errno != ENOENT))
			return fail_errno(err, "cannot put %s in the box", product->place);
		if (tree_link_entry(&entry, folder, name, err) < 0)
			return -1;
	}
	return 0;
}

int products_place(const struct assembly *assembly, const struct list *products, struct error *err)
{
	if (place(assembly, products, VIEW_ROOT, err) < 0)
		return -1;
	return place(assembly, products, VIEW_WRAPPED, err);
}

static struct list missing_of(const struct assembly *assembly, const struct list *products)
{
	struct list missing = {0};

	LIST_EACH (const struct product, product, *products)
		if (!path_exists(path_join(assembly->cache, product->name)))
			list_add(&missing, product);
	return missing;
}

/* Every `step`th of them, from `first` on. Returns as `make` does. */
static int make_share(const struct assembly *assembly, const struct list *products, size_t first,
		      size_t step, const struct list *command, struct error *err)
{
	struct list batch = {0};
	int result = 0;

	for (size_t i = first; result == 0 && i < products->count; i += step) {
		list_add(&batch, products->items[i]);
		if (batch.count == MOST_AT_ONCE || i + step >= products->count) {
			result = make(assembly, &batch, command, err);
			batch = (struct list){0};
		}
	}
	return result;
}

/* What a worker fails to make is still missing afterwards. */
static void make_in_parallel(const struct assembly *assembly, const struct list *products,
			     const struct list *command)
{
	size_t count = MIN(MIN((size_t)get_nprocs(), MOST_WORKERS), products->count);
	pid_t workers[MOST_WORKERS];

	if (count < 2)
		return;
	for (size_t i = 0; i < count; i++) {
		workers[i] = fork();
		if (workers[i] != 0)
			continue;
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		make_share(assembly, products, i, count, command, IGNORED);
		_exit(0);
	}
	for (size_t i = 0; i < count; i++)
		if (workers[i] > 0)
			process_wait(workers[i]);
}

int products_provide(const struct assembly *assembly, const struct list *products,
		     const struct list *command, const char *warning, struct error *err)
{
	struct list missing = missing_of(assembly, products);

	make_in_parallel(assembly, &missing, command);
	missing = missing_of(assembly, &missing);

	int result = make_share(assembly, &missing, 0, 1, command, err);

	if (result < 0 || (result > 0 && !warning))
		return -1;
	if (result > 0)
		notice("warning: %s\n%s", warning, err->text);
	return products_place(assembly, products, err);
}
