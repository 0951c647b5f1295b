#include "pairs/pairs.h"

#include <sys/prctl.h>
#include <sys/socket.h>

#include "base/packet.h"
#include "pairs/boxes.h"
#include "pairs/libraries.h"
#include "pairs/pythons.h"
#include "pull/pull.h"
#include "pull/shelf.h"
#include "pull/steps.h"
#include "twins/losses.h"

#define COMPILER_PACKAGES "gcc|gcc-*|g++|cpp|gfortran|binutils|*-gcc|*-gcc-*|*-binutils"

struct work {
	struct store *store;
	bool builds;
	bool takes_all;	    /* also those that have an answer */
	bool has_built;	    /* the claim at hand has a twin that was built */
	struct list wanted; /* of struct wanted */
};

static const char *describe(const struct list *group)
{
	struct list names = {0};

	LIST_EACH (const struct wanted, wanted, *group)
		text_add_once(&names, wanted->claim.package);
	text_sort(&names);
	return text_join(&names, ", ");
}

static void settle(struct wanted *wanted, const char *why, int seconds)
{
	struct error err = {0};

	wanted->is_settled = true;
	if (shelf_answer(wanted->name, why, seconds, &err) < 0)
		error_report(&err);
}

/* The file names the boxes that have served the claim, so that another build of crossbox can pair
 * it again with no network. A line is the attempt, a space and the box file's name. */
static const char *record_of(const struct wanted *wanted)
{
	return store_path(format(STORE_PAIRS "/" PAIRS_RECORDS "/%s", wanted->name));
}

static const char *wish_of(const struct wanted *wanted)
{
	return store_path(format(STORE_PAIRS "/" PAIRS_WISHES "/%s", wanted->name));
}

static struct list recorded(const struct wanted *wanted)
{
	return text_split(file_read_text(record_of(wanted), 1 << 16), "\n");
}

static const char *file_of(const char *line)
{
	return store_path(
		format(STORE_PAIRS "/" PAIRS_BOXES "/%s", line + strspn(line, "0123456789") + 1));
}

static void record(const struct wanted *wanted, size_t attempt, const char *file)
{
	struct list lines = recorded(wanted);

	text_add_once(&lines, format("%zu %s", attempt, path_base(file)));

	const char *text = text_join(&lines, "\n");

	if (folder_make(path_folder(record_of(wanted))) == 0)
		file_replace(record_of(wanted), text, strlen(text), 0644);
}

static int load(const struct work *work, const char *file, struct box *box, struct error *err)
{
	return box_load(&(struct box_choice){file, .offline = work->store->offline}, box, err);
}

static int pull(struct work *work, const char *file, struct box *box, const char **view,
		struct error *err)
{
	if (load(work, file, box, err) < 0)
		return -1;
	box->is_completed = work->has_built;
	if (pull_box(work->store, box, view, err) < 0)
		return -1;
	if (path_exists(path_join(view_path(*view), VIEW_LACKS_TWINS)))
		return fail(err, "%s", work->store->lack);
	return shelf_add(work->store, pairs_folder(), *view, err);
}

static bool has_counterpart(const struct box *box, const struct wanted *wanted)
{
	const char *name =
		package_plain_name(catalogue_counterpart(wanted->row, wanted->claim.package));
	struct lock lock;

	lock_read(box->lock, &lock, IGNORED);
	LIST_EACH (const struct pin, pin, lock.pins)
		LIST_EACH (const struct pinned_file, file, pin->files)
			if (after_prefix(pin->name, PACKAGES_LAYER TWINS_ENDING) && file->package &&
			    equal(package_plain_name(file->package), name))
				return true;
	return false;
}

static void fail_all(const struct list *group, const struct error *err)
{
	notice("the programs of %s will be emulated, since their twins cannot be had\n%s",
	       describe(group), *err->text ? err->text : "see above");
	LIST_EACH (struct wanted, wanted, *group)
		settle(wanted,
		       format("its twin could not be fetched (%s); `crossbox pull` tries again",
			      text_before(err->text, "\n")),
		       NO_TIME);
}

/* Returns -1 if the box could not be pulled. */
static int serve_from(struct work *work, const struct list *group, size_t attempt, const char *file,
		      struct error *err)
{
	const char *view;
	struct box box;

	if (pull(work, file, &box, &view, err) < 0)
		return -1;

	LIST_EACH (struct wanted, wanted, *group) {
		const struct claim *claim = &wanted->claim;

		if (!has_counterpart(&box, wanted)) {
			settle(wanted,
			       format("the repository has no x86_64 build of %s %s; " VERSION_REMEDY,
				      claim->package, claim->version),
			       ONE_DAY);
			unlink(box.lock);
			continue;
		}
		record(wanted, attempt, file);
		settle(wanted, "", FOR_EVER);
		wanted->attempt = attempt;
		wanted->can_be_built = catalogue_text(wanted->row, "ending") &&
				       shelf_lacks_compiler(view, claim->version);
		if (wanted->can_be_built && recorded(wanted).count == 1)
			pairs_mark(wish_of(wanted), claim_line(claim), 0);
	}
	return 0;
}

static void serve_as_before(struct work *work, struct wanted *wanted)
{
	struct list alone = {0};
	const char *view;
	struct box box;

	list_add(&alone, wanted);
	work->has_built = recorded(wanted).count > 1;
	LIST_EACH (const char, line, recorded(wanted)) {
		size_t attempt = strtoul(line, NULL, 10);
		const char *file = file_of(line);

		if (wanted->is_settled)
			pull(work, file, &box, &view, IGNORED);
		else if (serve_from(work, &alone, attempt, file, IGNORED) < 0)
			break;
	}
	work->has_built = false;
}

/* Leaves in the group those that the repository has, in that very version. */
static int keep_offered(struct work *work, struct list *group, size_t attempt, struct error *err)
{
	struct list tasks = {0}, offered = {0}, kept = {0};
	const char *file;
	struct box box;

	if (pair_box_write(work->store, group, attempt, &file, err) < 0 ||
	    load(work, file, &box, err) < 0)
		return -1;
	tasks_make(work->store, &box, &tasks);
	LIST_EACH (struct task, task, tasks)
		if (equal(task->layer->name, PACKAGES_LAYER) &&
		    resolve_offered(task, &offered, err) < 0)
			return -1;
	LIST_EACH (struct wanted, wanted, *group)
		if (text_in(&offered, repository_word(wanted->repository, &wanted->claim)))
			list_add(&kept, wanted);
	*group = kept;
	return 0;
}

static int try_group(struct work *work, const struct list *group, size_t attempt, struct error *err)
{
	const char *file;

	if (pair_box_write(work->store, group, attempt, &file, err) < 0)
		return -1;
	return serve_from(work, group, attempt, file, err);
}

/* Together if they can be, and else one by one. Those that the repository lacks stay unsettled. */
static int try_attempt(struct work *work, struct list group, size_t attempt, struct error *err)
{
	int result = try_group(work, &group, attempt, err);

	if (result == 0 || err->code != ENOPKG || group.count == 1)
		return result < 0 && err->code != ENOPKG ? -1 : 0;
	if (keep_offered(work, &group, attempt, err) < 0)
		return -1;
	if (!group.count || try_group(work, &group, attempt, err) == 0)
		return 0;
	LIST_EACH (struct wanted, wanted, group) {
		struct list alone = {0};

		list_add(&alone, wanted);
		if (err->code != ENOPKG || try_attempt(work, alone, attempt, err) < 0)
			return -1;
		err->code = ENOPKG;
	}
	return 0;
}

static struct list unsettled_like(const struct work *work, const struct wanted *first)
{
	struct list group = {0};

	LIST_EACH (struct wanted, wanted, work->wanted)
		if (!wanted->is_settled && wanted->repository == first->repository &&
		    equal(wanted->claim.origin, first->claim.origin))
			list_add(&group, wanted);
	return group;
}

/* A mirror may well lack the further suites. */
static void serve_group(struct work *work, const struct wanted *first)
{
	struct list group = unsettled_like(work, first);
	struct error err = {0}, fault = {0};

	if (work->store->offline) {
		LIST_EACH (struct wanted, wanted, group)
			settle(wanted, "its twin is not in the store; leave out --offline once",
			       NO_TIME);
		return;
	}
	notice("fetching the twins of %s", describe(&group));
	for (size_t attempt = 0;
	     group.count && repository_settings(first->repository, &first->claim, attempt);
	     attempt++) {
		int result = try_attempt(work, group, attempt, &err);

		group = unsettled_like(work, first);
		if (result < 0 && attempt == 0)
			return fail_all(&group, &err);
		if (result < 0 && err.code != ENOMEDIUM)
			fault = err;
	}
	if (group.count && *fault.text)
		return fail_all(&group, &fault);
	if (group.count)
		notice("the programs of %s will be emulated: the repository does not have those "
		       "versions\nupgrade them, or set its mirror to a snapshot that has them",
		       describe(&group));
	LIST_EACH (struct wanted, wanted, group)
		settle(wanted,
		       format("the repository does not have %s %s; install the version that it has",
			      wanted->claim.package, wanted->claim.version),
		       ONE_DAY);
}

static const char *why_unknown(const struct wanted *wanted)
{
	const struct claim *claim = &wanted->claim;

	if (!wanted->repository)
		return format("crossbox knows no repository for the %.10s packages of %.80s; take "
			      "the tool from pip or conda-forge",
			      claim->database, claim->origin);
	if (text_matches(claim->package, COMPILER_PACKAGES))
		return format(
			"%s has no counterpart for x86_64; take the compiler from conda-forge",
			claim->package);
	return format("%s is not in the catalogue of twins", claim->package);
}

static void read_claim(struct work *work, const struct catalogue *catalogue, const char *line)
{
	struct wanted *wanted = NEW(struct wanted);
	struct claim *claim = &wanted->claim;
	bool lasts;

	if (!claim_parse(line, claim))
		return;
	wanted->name = claim_name(claim);
	claim_answer(pairs_folder(), claim, &lasts);
	if (lasts && !work->builds && !work->takes_all)
		return;
	wanted->repository = repository_for(claim);
	if (wanted->repository)
		wanted->row = catalogue_find(catalogue, wanted->repository->source, claim->package);
	if (wanted->row)
		list_add(&work->wanted, wanted);
	else
		settle(wanted, why_unknown(wanted), FOR_EVER);
	if (!wanted->row && work->builds && text_matches(claim->package, COMPILER_PACKAGES))
		notice("no twin is built for %.80s\nonly the gcc of Debian 11 to 13 and of Ubuntu 22.04 and 24.04 can be built",
		       claim->package);
}

static int fetch_all(struct work *work, const struct list *lines, struct error *err)
{
	struct catalogue catalogue;
	/* Runs that meet the same packages at once fetch them once. */
	AUTO_CLOSE int guard = store_guard(work->store, PAIRS_CLAIMS, "twins", err);

	if (guard < 0 ||
	    catalogue_parse(shipped_catalogue(shipped_open(NULL)), &catalogue, err) < 0)
		return -1;
	for (size_t i = 0; i < lines->count && i < MOST_CLAIMS; i++)
		read_claim(work, &catalogue, lines->items[i]);
	LIST_EACH (struct wanted, wanted, work->wanted)
		serve_as_before(work, wanted);
	LIST_EACH (const struct wanted, wanted, work->wanted)
		if (!wanted->is_settled)
			serve_group(work, wanted);
	return 0;
}

static int build(struct work *work, struct wanted *compiler, struct error *err)
{
	const char *file, *view;
	struct box box;

	if (pair_box_write_built(work->store, compiler, compiler->attempt, &file, err) < 0 ||
	    pull(work, file, &box, &view, err) < 0) {
		settle(compiler, "its twin could not be built", NO_TIME);
		return -1;
	}
	record(compiler, compiler->attempt, file);
	unlink(wish_of(compiler));
	return 0;
}

static int serve_claims(struct work *work, const char *text, struct error *err)
{
	struct list lines = text_split(text, "\n");
	struct claim claim;

	if (lines.count == 1 && claim_parse(lines.items[0], &claim)) {
		if (equal(claim.database, PYTHON_DATABASE))
			return python_fetch(work->store, &claim, err);
		if (equal(claim.database, LIBRARY_DATABASE))
			return library_fetch(work->store, &claim, err);
	}
	if (fetch_all(work, &lines, err) < 0)
		return -1;
	LIST_EACH (struct wanted, wanted, work->wanted)
		if (work->builds && wanted->can_be_built && build(work, wanted, err) < 0)
			return -1;
	return 0;
}

int pairs_build_wished(struct store *store, struct error *err)
{
	const char *folder = STORE_PAIRS "/" PAIRS_WISHES;
	struct list lines = {0};

	LIST_EACH (const char, name, store_names(folder))
		list_add(&lines, file_read_text(path_join(store_path(folder), name), 1 << 16));
	store->is_for_claims = true;
	if (lines.count &&
	    serve_claims(&(struct work){store, .builds = true}, text_join(&lines, "\n"), err) < 0)
		return -1;
	return (int)lines.count;
}

int pairs_fetch(struct store *store, const char *claims, struct list *files, struct error *err)
{
	struct work work = {store, .takes_all = true};

	if (serve_claims(&work, claims, err) < 0)
		return -1;
	LIST_EACH (const struct wanted, wanted, work.wanted)
		if (recorded(wanted).count)
			text_add_once(files, file_of(recorded(wanted).items[0]));
	return 0;
}

/* The box could have sent a pipe. */
static const char *read_request(int fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 && S_ISREG(status.st_mode)
		       ? fd_read_back(fd, MOST_CLAIM_BYTES, NULL)
		       : NULL;
}

static _Noreturn void serve_client(const char *how, int client)
{
	struct store store = {.offline = strstr(how, PAIRS_OFFLINE), .is_for_claims = true};
	struct work work = {&store, .builds = strstr(how, PAIRS_BUILD)};
	struct error err = {0};
	int fds[PACKET_MOST_FDS];
	char byte;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (packet_receive(client, &byte, 1, fds) &&
	    serve_claims(&work, read_request(fds[0]), &err) < 0)
		error_report(&err);
	store_end(&store);
	_exit(0);
}

/* A process for each request, so that none holds the store between two. Its end is the answer. */
int pairs_serve(const char *how, struct error *err)
{
	for (;;) {
		AUTO_CLOSE int client = accept4(STDIN_FILENO, NULL, NULL, SOCK_CLOEXEC);
		pid_t child = client < 0 ? -1 : fork();

		if (child < 0)
			return fail_errno(err, "cannot serve the box's requests for twins");
		if (child == 0)
			serve_client(how, client);
		process_wait(child);
	}
}
