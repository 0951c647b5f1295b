/* Each call of buildah is made in namespaces of ours, in which the caller is user 0 and has its
 * subordinate ids. So root and other users get the same images, and no process or mount outlasts
 * the call. */
#pragma once

#include "build/build.h"

/* In the store, beside its format's folder. Its files belong to subordinate ids. */
#define BUILDS "builds-1"
#define BUILDS_INDEX "images.json"
#define BUILDS_MOUNTS "cache-mounts"
#define BUILDS_LAYOUTS "layouts"

struct builder {
	bool offline;
	const char *folder;    /* BUILDS */
	const char *temporary; /* ours, and gone afterwards */
	const char *buildah, *runtime;
	const char *tools; /* the prefix in the box that they are from, or NULL */
	struct list env;
	int guard; /* on `folder`; shared while we work */
};

const char *builds_path(const char *below);

typedef int builder_work(struct builder *builder, const void *context, struct error *err);
/* Returns what `work` does. Its failure has been printed by then. */
int builder_enter(bool offline, builder_work *work, const void *context, struct error *err);
bool builder_is_interrupted(void);
/* If so, it keeps the others waiting from then on. */
bool builder_is_alone(const struct builder *builder);

/* In the parent of a process with a new user namespace. Fails for a user who has no further ids. */
int ids_check(struct error *err);
int ids_map(pid_t child, struct error *err);

int buildah_find(struct builder *builder, struct error *err);
int buildah_configure(struct builder *builder, struct error *err);
struct process buildah_process(const struct builder *builder, struct list words);
/* Fails with what buildah has said. `output` may be NULL. */
int buildah_run(const struct builder *builder, struct list words, char **output, struct error *err);
/* Fills `folder` with what `COPY what` puts into an empty image. `words` end with the context. */
int buildah_copy_out(const struct builder *builder, const char *what, const char *folder,
		     struct list words, struct error *err);
/* After any change. Without `is_alone`, another process may be building. */
void images_tidy(const struct builder *builder, bool is_alone);
/* A name that no other image has. */
const char *images_draft_name(const struct builder *builder);
bool images_is_list(const struct builder *builder, const char *name);
/* `where` begins with a transport. */
int images_copy(const struct builder *builder, const char *name, const char *where,
		struct error *err);
/* Moves a temporary file to one that the user has named, which appears whole or not at all. */
int images_deliver(const char *made, const char *file, struct error *err);

/* Whether the steps now have a binfmt_misc. `view` has the dispatcher. */
bool steps_register(const struct builder *builder, const char *view);
/* Sets *file to a network namespace like an engine's `bridge`. */
int steps_open_network(const struct builder *builder, const struct list *router, const char **file,
		       struct error *err);

/* The names of the shipped boxes that a Dockerfile's text or the build's arguments name. */
int bases_find(const char *text, const struct build_request *build, struct list *names,
	       struct error *err);
int bases_import(const struct builder *builder, const struct list *names, struct error *err);
/* Adds the contexts with which buildah asks no registry for them, though it pulls all others. */
void bases_keep_local(const struct list *names, struct list *contexts);
/* buildah lets a context replace only a base that FROM names without an argument. */
int bases_spell_out(const char **text, const struct build_request *build, struct error *err);

struct context {
	const char *place;
	const char *file,
		*text; /* the Dockerfile; its text, unless `place` is an archive or an address */
	const char *ignore_file;
};

int context_find(const char *place, const char *file, struct context *context, struct error *err);
/* Adds the last of buildah's words. */
int context_words(const struct builder *builder, const struct context *context, struct list *words,
		  struct error *err);

struct output {
	const char *type, *place;
};

/* Of struct output. Adds to the build's tags what they name. */
int outputs_read(struct build_request *build, struct list *outputs, struct error *err);
/* A platform's files, if they are wanted. `folder` is theirs among several. */
int outputs_write_folder(const struct builder *builder, const struct list *outputs, const char *id,
			 const char *platform, const char *folder, struct error *err);
int outputs_write(const struct builder *builder, const struct build_request *build,
		  const struct list *outputs, const char *image, struct error *err);
