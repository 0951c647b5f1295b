/* Which package a file is from, as the root's own databases tell. They are read inside the box, so
 * a damaged or forged one can do no more than the build itself. */
#pragma once

#include "wrappers/job/job.h"
#include "wrappers/protocol/pairs.h"

#define DPKG_STATUS "/var/lib/dpkg/status"
/* Set for the root's rpm, so that nothing which it starts asks it again. */
#define RPM_VARIABLE "CROSSBOX_ASKS_RPM"

enum { MOST_DATABASE_BYTES = 1 << 27 };

struct owned {
	const char *path;   /* absolute, with its links resolved */
	struct claim claim; /* all NULL if it has no owner */
	const char *place;  /* the folder that holds all of that database's packages */
};

/* Finds the owner of each struct owned that has none yet. */
void owners_find(const struct job *job, const struct list *files);

/* The readers. Each is given only files without an owner. */
typedef void owner_reader(const struct job *job, const struct list *files);
owner_reader owners_conda, owners_wheel, owners_dpkg, owners_apk, owners_rpm;

/* For the system's databases. */
void owned_by_system(struct owned *file, const char *database, const char *package,
		     const char *version);
/* Whether a database that lists `listed` means this file. /bin may have become /usr/bin since. */
bool owned_is_listed(const struct owned *file, const char *listed);
