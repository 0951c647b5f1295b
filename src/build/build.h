/* Building images, and keeping them. buildah does both; see internal.h. */
#pragma once

#include "base/json.h"
#include "plan/request.h"

#define OWN_IMAGES "docker.io/crossbox"

struct build_request {
	const char *file, *target, *network, *id_file;
	struct list tags, platforms, arguments, contexts, secrets, labels, outputs, agents, hosts;
	bool no_cache, pull, push, quiet;
	const char *again; /* the command that opens a shell in a failed step */
};

/* Returns the exit status, or -1. */
int build_run(const struct request *request, const struct build_request *build, const char *context,
	      struct error *err);

/* Where none is named. */
const char *usual_platform(void);
/* As for --platform. */
int platform_arch(const char *platform, const struct arch **arch, struct error *err);
/* Fails unless an image can be given that name. */
int image_check_name(const char *name, struct error *err);
/* As Docker means it, such as docker.io/library/debian:latest; and as it shows that. */
const char *image_full_name(const char *name);
const char *image_short_name(const char *full);

/* The kept images, as `buildah images --json` last listed them. */
json_t *kept_images(void);
/* The id of the one with that name or start of an id, or NULL. */
const char *kept_find(const char *name);
/* Sets *folder to one with its OCI layout KEPT_LAYOUT, and its architecture, unless it is a list.
 */
#define KEPT_LAYOUT "layout"
int kept_lay_out(const char *name, const char **folder, const char **architecture,
		 struct error *err);

/* These pull an image that is not kept. */
int kept_tag(const char *name, const char *tag, struct error *err);
int kept_push(const char *name, struct error *err);
int kept_save(const char *name, const char *file, struct error *err);
/* `file` is NULL for the standard input, as it is for the output above. */
int kept_load(const char *file, struct error *err);
int kept_remove(const char *name, struct error *err);
/* The image stays, also if it has no other name. */
int kept_untag(const char *name, struct error *err);
/* Removes the steps' cache, and with `all` the images too. */
int kept_prune(bool all, struct error *err);
