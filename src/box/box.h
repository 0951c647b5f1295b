/* A box as its file describes it, with all that it inherits. Loading one reads box files and
 * its lock's texts; whatever loads has passed every check that needs no download. */
#pragma once

#include "base/arch.h"
#include "base/base.h"

#define DEFAULT_BOX "cuda13.0"
#define BOX_FILE_NAME "crossbox.ini"
#define TWINS_ENDING "-twins" /* the catalogue gives a layer its twins under its name and this */
#define CONDA_USUAL_PREFIX "/usr/local"
#define CONDA_CUDA_VARIABLE "CONDA_OVERRIDE_CUDA"
/* What --gpu adds, as a word of `with`; and the roles of its layers. */
#define GPU_WORD "gpu:twins"
#define INSTALLED_ENDING                                                                           \
	"-installed" /* of the layer with what the scripts of an apt layer have done */
#define GPU_ROLE "gpu"
#define TUNED_EMULATOR_ROLE "tuned-emulator"
#define GPU_EMULATOR_ROLE "gpu-emulator"
#define USUAL_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

enum {
	BOX_FORMAT = 1,
	BOX_MOST_BYTES = 1 << 20,
	BOX_MOST_LAYERS = 500,
	BOX_MOST_DEPTH = 16,
	LOCK_MOST_BYTES = 64 << 20,
	LOCK_FORMAT = 2,
};

struct setting {
	const char *key, *value;
	const char *file; /* where it was written; NULL for the command line */
	int line;
	/* Set if a found box file wrote it: the folder that its paths must stay in. */
	const char *confined_to;
	enum { CHANGE_REPLACE, CHANGE_APPEND, CHANGE_PREPEND } change; /* =, += or ^= */
};

struct layer {
	const char *name;
	struct list settings; /* of struct setting */
	const char *file;     /* where the section begins */
	int line;

	const char *source;
	const struct arch *arch;
	/* Absolute and clean. For a layer of twins: where the programs they stand in for lie. */
	const char *mount;
	/* Twins, emulators and runtimes: kept under TOOLS_LAYERS, out of the build's sight. */
	bool is_private;
	bool is_shipped;
	bool is_derived;	   /* from the catalogue: only a pull knows of it */
	bool is_from_command_line; /* --layer, --root or --with: the box's lock does not hold it */
	bool is_from_with_option;  /* another lock does: see box/with.h */
};

/* The bytes that a box file had when it was read. */
struct file_text {
	const char *file, *data;
	size_t size;
};

struct box {
	const char *name; /* a shipped box's name, or else its file's path */
	const char *file, *lock;
	bool is_shipped;
	bool is_completed;	 /* by another box, which has the twins that this one lacks */
	bool is_bare;		 /* only packages' scripts run in it: see pull/install.c */
	struct shipped *shipped; /* the shipped texts that it is made from */
	struct list settings;	 /* of struct setting: the [box] section */
	struct list layers;	 /* of struct layer, lowest first */
	/* Of struct layer: sections that change single keys of a layer from the catalogue. */
	struct list twin_changes;
	struct list env, run; /* of struct setting */
	struct list texts;    /* of struct file_text: its own, then those that it inherits from */

	const struct arch *arch; /* the target's */
	const char *sysroot;	 /* where the target's files begin; "" at the root */
};

/* How a command line chooses a box. */
struct box_choice {
	const char *name;   /* --box */
	const char *root;   /* --root */
	struct list layers; /* --layer: folder, mount point, folder, ... */
	struct list with;   /* --with */
	bool offline;	    /* --offline */
	bool renews_lock;   /* take the installed texts, and not the lock's */
};

/* With `root`, the box is that folder as one layer on top of the emulators. */
int box_load(const struct box_choice *choice, struct box *box, struct error *err);
/* The nearest BOX_FILE_NAME from the working folder upward, or NULL. */
const char *box_find_file(void);
/* Loads a file under the rules for one that was found. */
int box_load_found(const char *file, struct box *box, struct error *err);
/* The architecture of the programs in an unpacked root. */
int root_arch(const char *folder, const struct arch **arch, struct error *err);
/* The names of the shipped boxes, sorted. */
struct list box_shipped_names(void);

/* NULL if it is not set. */
const struct setting *setting_find(const struct list *settings, const char *key);
const char *box_text(const struct box *box, const char *key);
const char *layer_text(const struct layer *layer, const char *key);
bool layer_flag(const struct layer *layer, const char *key, bool otherwise);
/* Whether the layer has all the files of its packages, but for what `exclude` names. */
bool layer_is_whole(const struct layer *layer);
/* The words of a list, which spaces or commas separate and quotes join. */
struct list layer_words(const struct layer *layer, const char *key);
/* A host path, absolute and with links resolved; NULL if it is not set. */
const char *layer_path(const struct layer *layer, const char *key);
const struct layer *box_layer(const struct box *box, const char *name);
/* The highest, or NULL. */
const struct layer *box_layer_in_role(const struct box *box, const char *role);
/* Where the layer's tree lies in the box's root. */
const char *layer_place(const struct layer *layer);
/* "FILE:LINE" of the key, or of the section if the key is NULL or not set: begins a message. */
const char *layer_where(const struct layer *layer, const char *key);
const char *setting_where(const struct setting *setting);
/* The setting's value as a host path. */
const char *setting_path(const struct setting *setting);
struct list setting_words(const struct setting *setting);
/* The number or size in the environment variable, if it is set. */
int environment_number(const char *variable, uint64_t *value, struct error *err);
