/* libapt-pkg has its machine's name built in, and takes that unless its configuration has one. */
#include <stdint.h>

#include "wrappers/shim/shim.h"

#define KEY "APT::Architecture"
#define INITIALISE "_Z13pkgInitConfigR13Configuration"
/* Configuration::CndSet takes a std::string, and from apt 3 on a std::string_view. */
#define SET_UNLESS_SET "_ZN13Configuration6CndSetEPKcRK"
#define STRING "NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
#define STRING_VIEW "St17basic_string_viewIcSt11char_traitsIcEE"

typedef void setter(void *configuration, const char *key, const uintptr_t *value);

bool initialise(void *configuration) __asm__(INITIALISE);
bool initialise(void *configuration)
{
	setter *set_string = dlsym(RTLD_NEXT, SET_UNLESS_SET STRING),
	       *set_view = dlsym(RTLD_NEXT, SET_UNLESS_SET STRING_VIEW);
	bool (*next)(void *) = dlsym(RTLD_NEXT, INITIALISE);
	uintptr_t name = (uintptr_t)shim_message()->debian_machine,
		  length = strlen(shim_message()->debian_machine);

	if (!next || (!set_string && !set_view))
		shim_stop("set", KEY);
	if (set_string)
		set_string(configuration, KEY, (uintptr_t[]){name, length, length, 0});
	else
		set_view(configuration, KEY, (uintptr_t[]){length, name});
	return next(configuration);
}
