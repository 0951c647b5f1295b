/* rustc and cargo. One rustc serves every target, so its twin is told the target and where that
 * one's libraries are. Procedural macros run under qemu: see protocol/macros.h. */
#include "wrappers/rules/family.h"

enum { CALLS_MACROS = 1 }; /* a trait */

static const struct syntax syntax = {
	.separate =
		"-o --out-dir --target --sysroot --extern --crate-name --crate-type --edition --emit --cfg "
		"--check-cfg --cap-lints --print --error-format --json --remap-path-prefix",
	.joined = "-A -C -D -F -L -W -Z -l",
	.aliases = "--codegen=-C",
	.file = "@",
};

static const char *describe_rustc(const struct job *job)
{
	(void)job;
	return getenv(MACROS_VARIABLE) ? "macros" : NULL;
}

static const char *against_rustc(const struct job *job)
{
	const struct words *words = &job->words;

	if (words_find(words, "-V*|-vV|--version|-h|--help", NULL))
		return answer_is_known(job) ? NULL : ASKED_HOW_BUILT;
	if (words_find(words, "--print", "host-*|target-cpus"))
		return ASKED_HOW_BUILT;
	if (words_find(words, "-C", "target?cpu=native"))
		return ASKED_PROCESSOR;
	if (!(job->traits & CALLS_MACROS) && words_find(words, "--extern", "*.so"))
		return "this release calls procedural macros in a way that its twin cannot pass on";
	if (link_read(AT_FDCWD, job_argv0(job)) &&
	    path_exists(format("%s/../lib/rustlib", path_folder(job_argv0(job)))))
		return "it takes the libraries beside the link that it is called by";
	if (words_find(words, "-Z", NULL))
		return "an unstable option may load a plugin, or ask about its machine";
	return job_against_review(job);
}

static void adjust_rustc(struct job *job)
{
	if (job->traits & CALLS_MACROS) {
		job->shim.macros_preload = format("LD_PRELOAD=%s" TOOLS_MACROS, job->home);
		job->shim.restart = job_restart(job);
	}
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
	return NULL;
}

/* One of each kind. Each makes a static, whose value is its name, its input and its machine. */
#define MACROS                                                                                                \
	"#[cfg(made)] use proc_macro::{Literal, TokenStream as S};\n"                                         \
	"#[cfg(made)] fn keep(name: &str, input: S) -> S {\n"                                                 \
	"  let text = Literal::string(&format!(\"{} {}\", input, std::env::consts::ARCH));\n"                 \
	"  format!(\"pub static {}: &str = {};\", name, text).parse().unwrap() }\n"                           \
	"#[cfg(made)] #[proc_macro_derive(A, attributes(x, y))] pub fn a(s: S) -> S { keep(\"A\", s) }\n"     \
	"#[cfg(made)] #[proc_macro_attribute] pub fn b(_: S, s: S) -> S { keep(\"B\", s) }\n"                 \
	"#[cfg(made)] #[proc_macro] pub fn c(s: S) -> S { keep(\"C\", s) }\n"                                 \
	"#[cfg(not(made))] mod uses { #[derive(a::A)] #[y] pub struct T; #[a::b] fn f() {} a::c!(1 + 2); }\n" \
	"#[cfg(not(made))] pub use uses::*;\n"

static const struct probe rustc_probes[] = {
	{.name = "its target", "--print=sysroot --print=target-libdir --print=cfg"},
	{.name = "its code",
	 "-O -g --crate-type=lib a.rs",
	 "a.rs",
	 "pub fn f(n: i32) -> f64 { if n > 0 { 0.259f64.sin() } else { 200u8 as std::os::raw::c_char as f64 } }\n"},
	{.name = "procedural macros",
	 "--edition=2021 --crate-type=proc-macro --cfg=made --extern=proc_macro a.rs\n"
	 "--edition=2021 --crate-type=lib --crate-name=b --emit=metadata,mir --extern=a=liba.so a.rs",
	 "a.rs",
	 MACROS,
	 .grants = CALLS_MACROS},
	{0},
};

const struct rule rust_rules[] = {
	/* Without that trait, it fails where it meets a macro through another crate. */
	{"rustc", .syntax = &syntax, .probes = rustc_probes, .describe = describe_rustc,
	 .questions = "-vV|-V|--version", .needs_root = true, .against_twin = against_rustc,
	 .adjust_twin = adjust_rustc, .run = run_without_reviewer, .may_fail_alone = true},
	{"cargo", .syntax = &cargo_syntax, .needs_root = true, .against_twin = against_cargo},
	{0},
};
