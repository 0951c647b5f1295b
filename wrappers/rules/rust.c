/* rustc and cargo. One rustc serves every target, so its twin is told the target and where that
 * one's libraries are. It cannot load a procedural macro, which is built for the target. */
#include "wrappers/rules/family.h"

static const struct syntax syntax = {
	.separate =
		"-o --out-dir --target --sysroot --extern --crate-name --crate-type --edition --emit --cfg "
		"--check-cfg --cap-lints --print --error-format --json --remap-path-prefix",
	.joined = "-A -C -D -F -L -W -Z -l",
	.aliases = "--codegen=-C",
	.file = "@",
};

static const char *against_rustc(const struct job *job)
{
	const struct words *words = &job->words;

	if (words_find(words, "-V*|-vV|--version|-h|--help", NULL) ||
	    words_find(words, "--print", "host-*|target-cpus"))
		return ASKED_HOW_BUILT;
	if (words_find(words, "-C", "target?cpu=native"))
		return ASKED_PROCESSOR;
	if (words_find(words, "--extern", "*.so"))
		return "it loads a procedural macro, which is built for the target";
	if (link_read(AT_FDCWD, job_argv0(job)) &&
	    path_exists(format("%s/../lib/rustlib", path_folder(job_argv0(job)))))
		return "it takes the libraries beside the link that it is called by";
	if (words_find(words, "-Z", NULL))
		return "an unstable option may load a plugin, or ask about its machine";
	return *job->sysroot ? NOT_AT_ROOT : job_against_review(job);
}

static void name_target(struct job *job)
{
	if (!words_find(&job->words, "--target", NULL))
		list_add(&job->first,
			 format("--target=%s-unknown-linux-gnu", job->program.arch->machine));
	if (!words_find(&job->words, "--sysroot", NULL))
		list_add(&job->first,
			 format("--sysroot=%s", path_folder(path_folder(job->entry->path))));
}

static const struct syntax cargo_syntax = {.bundles = true};

/* It learns its machine from rustc, and names its own only beside its version. */
static const char *against_cargo(const struct job *job)
{
	if (words_find(&job->words, "-V|--version", NULL) ||
	    words_inputs(&job->words, "version").count)
		return ASKED_HOW_BUILT;
	return against_elsewhere(job);
}

static const struct probe rustc_probes[] = {
	{.name = "its target", "--print=sysroot --print=target-libdir --print=cfg"},
	{.name = "its code",
	 "-O -g --crate-type=lib a.rs",
	 "a.rs",
	 "pub fn f(n: i32) -> f64 { if n > 0 { 0.259f64.sin() } else { 200u8 as std::os::raw::c_char as f64 } }\n"},
	{0},
};

const struct rule rust_rules[] = {
	/* It fails where it meets a macro through another crate. */
	{"rustc", .syntax = &syntax, .probes = rustc_probes, .against_twin = against_rustc,
	 .adjust_twin = name_target, .run = run_without_reviewer, .may_fail_alone = true},
	{"cargo", .syntax = &cargo_syntax, .against_twin = against_cargo},
	{0},
};
