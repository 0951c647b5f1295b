/* The tools that `go` runs. Each takes its target from GOARCH, which `go` sets. `go` itself has its
 * machine built into most of its decisions, and has no twin. */
#include "wrappers/patch/code.h"
#include "wrappers/rules/family.h"

#define FOR_ARM "GOARCH=arm64 "

#define FOLDS_CONVERSION "cmd/compile/internal/ssa.rewriteValuegeneric_OpCvt[36][24]Fto[36][24]"

/* The head of .gopclntab, from Go 1.18 on. The last five count from there. */
struct function_table {
	uint64_t format, count, files, text, names, units, file_names, lines, functions;
};

/* A row of `functions`. Its record begins with the same offset, and then that of its name. */
struct function {
	uint32_t offset, record;
};

static const struct syntax syntax = {.separate = "-pgoprofile"};

/* It folds a constant's conversion to an integer with its own processor, and Arm's saturates. So
 * the twin fails where they differ. */
static bool adapt_compiler(struct adaptation *work)
{
	struct elf_file *twin = &work->twin;
	uint64_t start = elf_file_section_named(twin, ".gopclntab").address,
		 text = elf_file_section_named(twin, ".text").address;
	const struct function_table *table =
		start % 8 ? NULL : elf_file_at(twin, start, sizeof(*table));
	const struct function *rows = table && table->count < INT_MAX && table->functions % 4 == 0
					      ? elf_file_at(twin, start + table->functions,
							    (table->count + 1) * sizeof(*rows))
					      : NULL;
	size_t changed = 0;

	for (size_t i = 0; rows && i < table->count; i++) {
		const uint32_t *record =
			elf_file_at(twin, start + table->functions + (rows[i].record & ~3U),
				    2 * sizeof(*record));
		const char *name =
			record ? elf_file_text(twin, start + table->names + record[1]) : NULL;
		size_t size = rows[i + 1].offset - rows[i].offset;

		if (name && text_matches(name, FOLDS_CONVERSION))
			changed += code_guard_conversions(twin, text + rows[i].offset, size);
	}
	return changed == 4;
}

static const char *against_go(const struct job *job)
{
	const char *target = getenv("GOARCH");

	if (!target || !*target)
		return "without GOARCH it builds for its own machine";
	if (words_find(&job->words, "-pgoprofile", NULL))
		return "it weighs a profile in floating point";
	return job_against_review(job);
}

static const struct probe compiler_probes[] = {
	{.name = "its version and its code",
	 FOR_ARM "-V=full\n" FOR_ARM "-p a a.go",
	 "a.go",
	 "package a\nfunc F(x float64, n int) float64 { return x*0.1 + float64(n/3) }\n"},
	{.name = "a folded conversion",
	 FOR_ARM "-p a a.go",
	 "a.go",
	 "package a\nfunc F() int64 { x := 1e30; return int64(x) }\n"},
	{0},
};

static const struct probe version_probes[] = {{.name = "its version", FOR_ARM "-V=full"}, {0}};

const struct rule go_rules[] = {
	{"compile", adapt_compiler, .syntax = &syntax, .probes = compiler_probes,
	 .needs_root = true, .against_twin = against_go, .run = run_without_reviewer,
	 .may_fail_alone = true},
	{"asm|link|cgo|vet", .probes = version_probes, .needs_root = true,
	 .against_twin = against_go},
	{0},
};

const char *go_foreign_path(const char *twin)
{
	return text_replace(twin, "/pkg/tool/linux_amd64/", "/pkg/tool/linux_arm64/");
}
