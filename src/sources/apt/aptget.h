/* apt-get, in a state folder of its own: it knows nothing of the host's packages, needs no root,
 * and checks the archive's signature. */
#pragma once

#include "sources/source.h"

#define DEBIAN_MIRROR_VARIABLE "CROSSBOX_DEBIAN_MIRROR"

/* A layer's own setting, else that of the lowest apt layer of its system, else the default. */
const struct setting *debian_setting(const struct task *task, const char *key);
/* A hash of the archive that the task's settings name. */
const char *debian_archive_digest(const struct task *task);
/* Lines for sources.list. `type` is "deb" or "deb-src". */
const char *debian_source_lines(const struct task *task, const char *type, const char *mirror);

struct apt_query {
	const char *type;    /* as above */
	struct list command; /* apt-get's verb and its arguments */
	struct list lower;   /* of struct task: their archives are asked too */
	/* Says whether the layer takes a file that apt-get would download. */
	bool (*wants)(const struct task *task, const struct pinned_file *file);
};

/* Pins the files that the query gives. */
int aptget_pin(struct task *task, const struct apt_query *query, struct error *err);
