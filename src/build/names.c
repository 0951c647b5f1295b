/* The names of images and platforms, as Docker reads them. */
#include <regex.h>

#include "build/build.h"

#define HUB "docker.io/"
#define PART "[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*"

const char *usual_platform(void)
{
	const char *named = getenv("DOCKER_DEFAULT_PLATFORM");

	return named && *named ? named : "linux/arm64";
}

int platform_arch(const char *platform, const struct arch **arch, struct error *err)
{
	const char *named =
		after_prefix(platform, "linux/") ? platform + strlen("linux/") : platform;

	if (text_matches(named, "arm|arm/v7"))
		named = "armv7";
	else if (text_matches(named, "arm64/v8|aarch64/v8|amd64/v1"))
		named = text_before(named, "/");
	*arch = arch_named(named);
	if (*arch)
		return 0;
	return fail(err,
		    "crossbox cannot run the platform %s\n"
		    "name linux/arm64, linux/arm/v7, linux/ppc64le, linux/riscv64 or linux/amd64",
		    platform);
}

int image_check_name(const char *name, struct error *err)
{
	regex_t pattern;
	bool is_name = regcomp(&pattern,
			       "^[A-Za-z0-9.-]+(:[0-9]+)?(/" PART ")+:[A-Za-z0-9_][A-Za-z0-9_.-]*$",
			       REG_EXTENDED | REG_NOSUB) == 0 &&
		       regexec(&pattern, image_full_name(name), 0, NULL, 0) == 0;

	regfree(&pattern);
	if (is_name && !after_prefix(image_full_name(name), OWN_IMAGES "/"))
		return 0;
	return fail(
		err,
		"an image cannot be called '%s'\nwrite [REGISTRY/]NAME[:TAG], with NAME in lower case; crossbox/ is for the shipped boxes",
		name);
}

const char *image_full_name(const char *name)
{
	const char *first = text_before(name, "/");

	if (equal(first, name) || (equal(first, "docker.io") && !strchr(name + strlen(HUB), '/')))
		name = format(HUB "library/%s", path_base(name));
	else if (!strpbrk(first, ".:") && !equal(first, "localhost"))
		name = format(HUB "%s", name);
	return strpbrk(path_base(name), ":@") ? name : format("%s:latest", name);
}

const char *image_short_name(const char *full)
{
	const char *rest = after_prefix(full, HUB "library/");

	return rest ? rest : after_prefix(full, HUB) ? full + strlen(HUB) : full;
}
