/* libapt-pkg has its machine's name built in, and takes that unless its configuration has one. */
#include "wrappers/shim/shim.h"

#define INITIALISE "_Z13pkgInitConfigR13Configuration"
#define SET_UNLESS_SET                                                                             \
	"_ZN13Configuration6CndSetEPKcRKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"

/* libstdc++'s. */
struct string {
	const char *text;
	size_t length, room[2];
};

bool initialise(void *configuration) __asm__(INITIALISE);
bool initialise(void *configuration)
{
	void (*set)(void *, const char *, const struct string *) = dlsym(RTLD_NEXT, SET_UNLESS_SET);
	bool (*next)(void *) = dlsym(RTLD_NEXT, INITIALISE);
	const char *name = shim_message()->debian_machine;

	if (!set || !next)
		shim_stop("set", "APT::Architecture");
	set(configuration, "APT::Architecture",
	    &(struct string){name, strlen(name), {strlen(name)}});
	return next(configuration);
}
