/* Where layers come from. A source is a file in sources/ and a row in sources.c. */
#pragma once

#include "store/store.h"
#include "unpack/edit.h"
#include "unpack/unpack.h"

struct pinned_file {
	const char *name, *sha256;
	const char *url; /* relative if the mirror is a local folder; NULL if the box file says */
	const char *package, *version; /* NULL where the source knows none */
	uint64_t size;
};

/* What is wrong with the file, or NULL if a lock may hold it. */
const char *pinned_file_fault(const struct pinned_file *file);

/* The exact files of a layer, as a lock has them. */
struct pin {
	const char *name;   /* the layer's */
	const char *digest; /* of the settings that chose the files */
	const char *basis;  /* of what lower layers added to that choice; may be NULL */
	const char *mirror; /* what the URLs begin with; may be NULL */
	struct list files;  /* of struct pinned_file, in the order of unpacking */
};

/* One layer on its way into the store. */
struct task {
	struct store *store;
	const struct box *box;
	const struct layer *layer;
	const struct source *source;
	const struct list *tasks; /* of struct task: all of the box's, lowest first */

	struct pin pin;
	struct list earlier_files; /* what the source chose when it was last asked */
	enum { PINNED_BY_SOURCE, PINNED_BY_MEMORY, PINNED_BY_LOCK } pinned_by;
	bool is_unresolved; /* a layer of the catalogue's twins, whose source could not be asked */
	bool is_installed;  /* the scripts of its packages have run */
	struct progress *progress; /* NULL while there is nothing to show */
	/* Of struct task: what the store keeps it as. That is the task itself, or one for each
	 * file. */
	struct list parts;
	const char *id; /* once it is known; a part's is its name in the store */

	const char *client_root; /* of the source's client_box, if that was brought */
};

/* A package of twins, and the target's package whose programs they are to stand in for. */
struct match {
	struct task *twins, *foreign;
	const char *twin_package, *package;
	struct list tasks; /* these two, and all that have to change versions with them */
};

struct transfer;

struct source {
	const char *name;
	/* Chooses the files, with task_pin. NULL if it has none to choose. A failure has the code
	 * ENOPKG if the mirror lacks a package, and ENOMEDIUM if it lacks a whole list. */
	int (*resolve)(struct task *task, struct error *err);
	/* Puts the layer's tree together. */
	int (*unpack)(struct task *task, struct unpacker *unpacker, struct error *err);

	/* The rest is optional. */
	/* Brings one file here, in place of download_pinned. */
	int (*fetch)(struct task *task, struct pinned_file *file, struct error *err);
	/* A hash of what lower layers add to the choice of files. */
	const char *(*basis)(const struct task *task);
	/* What else the choice depends on, or NULL. A lock holds whatever that is now. */
	const char *(*circumstances)(const struct task *task);
	/* Of struct match, for a layer of twins once all layers are pinned. */
	struct list (*matches)(struct task *twins);
	/* Pins versions that pair, if the two do not and the source has some. It changes no digest,
	 * no basis and no pin from a lock. `said` keeps it from reporting one failure twice. */
	int (*reconcile)(const struct match *match, struct list *said, struct error *err);
	/* A setting that the layer gives or inherits. */
	const struct setting *(*setting)(const struct task *task, const char *key);
	/* Gives a download what the client's own settings say, such as a proxy. */
	void (*prepare_transfer)(struct task *task, struct transfer *transfer);
	/* The shipped box that has its client, or NULL if this machine's own will do. */
	const char *(*client_box)(const struct task *task);
	/* Removes what the layer replaces, before it is merged into a view. */
	int (*make_room)(const struct task *task, const struct editor *view, struct error *err);
	/* Completes a view that holds all the layers. Called for each layer of this source. */
	int (*configure)(const struct task *task, int root, struct error *err);
	const char *mirror_variable;
	bool depends_on_place; /* its trees hold the layer's `mount`, and lower layers shape them */
	bool keeps_links;      /* as they are, and not made relative */
	bool is_system; /* its trees are whole systems, whose absolute links begin at their top */
};

extern const struct source source_apt, source_wheel, source_redist, source_apk, source_oci,
	source_tar, source_dir, source_build, source_conda, source_text, source_rpm;

/* Adds one for the layer to `tasks`. */
struct task *task_make(struct store *store, const struct box *box, const struct layer *layer,
		       struct list *tasks);
/* One for each of the box's layers. They share a copy of the box, which may gain layers. */
void tasks_make(struct store *store, const struct box *box, struct list *tasks);

const struct setting *task_setting(const struct task *task, const char *key);
/* Debian keeps its security updates beside its main archive. Any other mirror stays as it is. */
const char *security_archive(const char *mirror);
/* The lower layer that the layer `follows`, or NULL. */
const struct task *task_followed(const struct task *task);
/* Whether the two layers have one source, and make up one system or prefix. */
bool task_shares_root(const struct task *task, const struct task *other);
/* Without letter case and the kind of each separator, which make no difference to pip. */
const char *package_plain_name(const char *package);
/* That layer's file for a package that is named without a version, or NULL. */
const struct pinned_file *task_followed_file(const struct task *task, const char *package);
/* From the `mirror` key or the source's variable, without a slash at its end; or NULL. */
const char *task_mirror(const struct task *task);
/* Adds a copy of `file` to the pin, with its URL as a lock may hold it. `mirror` may be NULL. */
int task_pin(struct task *task, const char *mirror, struct pinned_file file, struct error *err);
/* By name, for a source whose client lists them in no fixed order. */
void task_sort_files(struct task *task);

/* The folder of a part in the store, or something in it. */
const char *task_path(const struct task *task, const char *below);

/* Downloads, kept in the store under their SHA-256. Each is fetched once, however many
 * processes want it, and is checked each time that it is used. */
const char *download_path(const char *sha256);
/* Whether the store has the file, undamaged. */
bool download_is_there(const char *sha256);

/* Brings a pinned file to its download_path. A size of 0 is filled in. */
int download_pinned(struct task *task, struct pinned_file *file, struct error *err);
/* Brings whatever the URL gives now there, and fills in the file's SHA-256 and size. */
int download_unpinned(struct task *task, const char *url, struct pinned_file *file,
		      struct error *err);
/* Moves a file from the staging folder there, and fills in the same. */
int download_adopt(const char *path, struct pinned_file *file, struct error *err);

/* Fails for a layer that would need the network under --offline. */
int download_allowed(const struct task *task, const char *url, struct error *err);
/* The first line of that failure. */
void wrong_checksum(const char *what, const char *expected, const char *actual, struct error *err);

/* One of a pin's files from its download_path, with the origin that the lock gives it. */
int unpack_download(struct unpacker *unpacker, const struct pinned_file *file, struct error *err);
/* Each of the task's files in that way. */
int unpack_downloads(struct task *task, struct unpacker *unpacker, struct error *err);

/* Running another ecosystem's client, such as apt-get or pip, for a layer. */
struct client {
	const char *name;    /* in messages */
	const char *package; /* what to install if it is missing */
	const char *remedy;  /* for its own failures */
	/* Patterns for its messages if the source has answered, and lacks what is asked for. The
	 * failure then has the code ENOPKG. May be NULL. */
	const char *lacks;
	/* May put a better failure in `err`, if it knows the client's messages. Returns -1. */
	int (*explain)(const struct task *task, const char *messages, struct error *err);
};

/* Collects standard output in *output. A failure quotes the end of the client's messages. */
int client_run(const struct task *task, const struct client *client, struct process process,
	       char **output, struct error *err);
/* What the program prints on standard output; "" if it fails. */
const char *client_ask(struct store *store, struct process process);
/* The last lines of `text`, shortened to fit in a message. */
const char *last_lines(const char *text, size_t count);
