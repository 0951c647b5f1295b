/* Perl's twin loads the twins of the target's modules. For any other it starts again under qemu, as
 * long as it is only compiling its script. */
#include "wrappers/shim/shim.h"

/* Of the C interface of a Perl with threads. */
enum { CREATES = 1, GETS_MAGIC = 2 };
WEAK extern void *PL_curinterp;
WEAK void *Perl_get_sv(void *perl, const char *name, int flags);
WEAK char *Perl_sv_2pv_flags(void *perl, void *value, size_t *length, unsigned flags);

static bool is_compiling(void)
{
	void *phase = Perl_get_sv(PL_curinterp, "\007LOBAL_PHASE", CREATES);
	size_t length;

	return strcmp(Perl_sv_2pv_flags(PL_curinterp, phase, &length, GETS_MAGIC), "START") == 0;
}

void *shim_perl_dlopen(const char *path, int flags, void *(*open)(const char *, int))
{
	char twin[PATH_MAX];

	for (char *const *folder = shim_message()->perl_folders; *folder; folder += 2) {
		size_t length = strlen(folder[0]);

		if (strncmp(path, folder[0], length) == 0 &&
		    snprintf(twin, sizeof(twin), "%s%s", folder[1], path + length) < PATH_MAX &&
		    access(twin, F_OK) == 0)
			return open(twin, flags);
	}
	if (is_compiling())
		shim_restart();
	shim_stop("load the module", path);
}
