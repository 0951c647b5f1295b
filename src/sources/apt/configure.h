/* What maintainer scripts would have done to a Debian system. None of them is run.
 * `tasks` are the apt layers that lie at the graft's place, lowest first. */
#pragma once

#include "sources/source.h"
#include "store/graft.h"

/* dpkg's database, of the layers that hold their packages whole and with all they need. */
int dpkg_configure(const struct list *tasks, const struct graft *graft, struct error *err);
/* The links of update-alternatives. */
int alternatives_configure(const struct list *tasks, const struct graft *graft, struct error *err);
/* Users, hosts, certificates and apt's sources. */
int system_configure(const struct list *tasks, const struct graft *graft, struct error *err);

/* Whether the layer has all the files of its packages, but for what `exclude` names. */
bool holds_whole_packages(const struct layer *layer);

struct alternative {
	const char *link, *name, *path;
	long priority;
	struct list slaves; /* of struct alternative */
};

/* Adds a struct alternative for each `update-alternatives --install` in a shell script. */
void alternatives_parse(const char *script, struct list *alternatives);
