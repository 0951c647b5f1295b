/* All that crossbox knows about one family of tools: its rules, and how its programs pair. */
#pragma once

#include "wrappers/cache/step.h"
#include "wrappers/launch/answers.h"
#include "wrappers/launch/launch.h"
#include "wrappers/qemu/emulator.h"

struct family {
	const struct rule *rules; /* the first that matches counts; one without names ends them */
	/* Where the foreign program lies, if its twin's path is not its own. */
	const char *(*foreign_path)(const char *twin);
	/* The source package that a package of twins is built from, or NULL if it is its own. */
	const char *(*built_from)(const char *package);
	/* How a string begins in which each of its programs names its exact release. */
	const char *stamp;
};

extern const struct family gcc_family, binutils_family, cuda_family, system_family, ccache_family,
	python_family, llvm_family;

/* Each asks every family. The rule for an unknown name is an empty one. */
const struct rule *family_rule(const char *name);
const char *family_foreign_path(const char *twin);
const char *family_built_from(const char *package);
/* That string in a program, or NULL. It pairs one that no package describes, as in an image. */
const char *family_stamp(const char *path);

#define ASKED_HOW_BUILT "it is asked how it was built"
#define NOT_AT_ROOT "only qemu finds the box's files by their paths, where it is not at the root"
#define LOADS_PLUGIN "it loads a plugin, which is built for the target"
#define REPORTS_ON_ITSELF "it is asked to report on its own run"
