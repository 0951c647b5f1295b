/* All that crossbox knows about the families of tools: their rules, and how their programs pair. */
#pragma once

#include "wrappers/cache/step.h"
#include "wrappers/launch/answers.h"
#include "wrappers/launch/launch.h"
#include "wrappers/qemu/emulator.h"

/* The first that matches counts; one without names ends a family's. */
extern const struct rule gcc_rules[], binutils_rules[], cuda_rules[], system_rules[],
	ccache_rules[], python_rules[], llvm_rules[], wheels_rules[], debugger_rules[],
	ldconfig_rules[], package_rules[], perl_rules[], text_rules[], go_rules[], rust_rules[],
	installer_rules[];

/* The rule for an unknown name is an empty one. */
const struct rule *family_rule(const char *name);
/* Where the foreign program lies. Only for gcc and Go is that not at its twin's path. */
const char *family_foreign_path(const char *twin);
const char *gcc_foreign_path(const char *twin);
const char *go_foreign_path(const char *twin);
/* The source package that a package of twins is built from, or NULL if it is its own. */
const char *family_built_from(const char *package);
/* Whether `pull --build-twins` can make the twins of that source package. */
bool family_can_build(const char *package);
/* The string in which a program of CUDA names its exact release, or NULL. It pairs one that no
 * package describes, as in an image. */
const char *family_stamp(const char *path);
/* The first string in a program that begins with `start` and matches `pattern`, or NULL. */
const char *stamp_in(const char *path, const char *start, const char *pattern);

/* Gives a twin the folder that the foreign program was built in, if conda-forge built them. */
bool conda_copy_placeholder(struct adaptation *work);
/* That folder, or NULL. */
const char *conda_placeholder(const char *path);

/* See driver.c. */
extern const struct syntax driver_syntax, compiler_syntax;
void driver_prepare(struct job *job);
bool driver_asks_processor(const struct job *job);

/* A rule's `run`, where only the shim has to watch the twin. */
static inline int run_without_reviewer(struct job *job, struct error *err)
{
	return job_run_reviewed(job, NULL, err);
}

/* nvcc's children find a hash of its folder and arguments in this variable. */
#define COMMAND_VARIABLE "CROSSBOX_NVCC"

#define ASKED_HOW_BUILT "it is asked how it was built"
#define ASKED_PROCESSOR "it is asked about the processor that it runs on"
#define NOT_AT_ROOT "only qemu finds the box's files by their paths, where it is not at the root"
#define LOADS_PLUGIN "it loads a plugin, which is built for the target"
#define REPORTS_ON_ITSELF "it is asked to report on its own run"

/* For an interpreter's `describe`. NULL for no script. */
static inline const char *task_of_script(const char *script)
{
	return script ? text_replace(format("%.64s", path_base(script)), " ", "_") : NULL;
}

#define CUDA_NAMES "nvcc|cicc|ptxas|cudafe++|fatbinary|nvlink"

/* CPython's layout, for the pull too. */
#define PYTHON_NAMES "python3.[0-9]|python3.[0-9][0-9]|python3.[0-9][0-9]t"

/* The standard library of the interpreter at this path. */
const char *python_library(const char *interpreter);
