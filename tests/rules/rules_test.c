/* How each tool family reads its options, and what its rules make of them. */
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>
#undef fail

#include "base/file.h"
#include "base/text.h"
#include "base/tree.h"
#include "wrappers/rules/family.h"
#include "wrappers/rules/gcc/gcc.h"

#define GCC "aarch64-linux-gnu-gcc-12"
#define LD "aarch64-linux-gnu-ld.bfd"

static struct job *job_of(const char *command)
{
	static const struct table table;
	struct job *job = NEW(struct job);

	*job = (struct job){.root = "", .sysroot = "", .table = &table};
	job->settings = NEW(struct run_settings);
	job->entry = MAKE(struct entry, .path = "/no/such/folder/tool", .home = "/no/such/folder");
	job->program.arch = arch_named("aarch64");
	job->path = "/no/such/folder/tool";
	job->argv = text_split(command, " ");
	job->name = list_argv(&job->argv)[0];
	job->rule = family_rule(job->name);
	assert_non_null(job->rule->syntax);
	job->words = words_read(job->rule->syntax, &job->argv);
	return job;
}

/* Each word as OPTION, OPTION<VALUE> or <INPUT>. */
static const char *reading_of(const char *command)
{
	struct list shown = {0};

	LIST_EACH (const struct word, word, job_of(command)->words.list)
		list_add(&shown, format("%s%s", word->option ? word->option : "",
					word->value ? format("<%s>", word->value) : ""));
	return text_join(&shown, " ");
}

static const char *arguments_of(const struct job *job)
{
	struct list arguments = {0};

	job_add_arguments(job, &arguments);
	return text_join(&arguments, " ");
}

static void write_file(const char *path, const char *text)
{
	assert_int_equal(file_write(AT_FDCWD, path, text, 0644), 0);
}

static void options_are_told_from_values_and_inputs(void **state)
{
	static const char *const cases[][2] = {
		{GCC " -c -o -v a.c -Idir -I other -DA=1 -march=native -",
		 "-c -o<-v> <a.c> -I<dir> -I<other> -D<A=1> -march<native> <->"},
		{GCC " --output=x --include-directory d -Xlinker --help -MD a.c",
		 "-o<x> -I<d> -Xlinker<--help> -MD <a.c>"},
		{"cc1 -MD a.d a.c -o", "-MD<a.d> <a.c> -o"},
		{"nvcc -Xptxas -v --gpu-architecture native -o k.cu --keep a.cu",
		 "-Xptxas<-v> -arch<native> -o<k.cu> -keep <a.cu>"},
		{LD " --plugin=p -plugin q --soname -V a.o",
		 "-plugin<p> -plugin<q> -soname<-V> <a.o>"},
		{"sort -rk2g -t g --key=1 -- -g", "-r -k<2g> -t<g> -k<1> -- <-g>"},
	};

	(void)state;
	TABLE_EACH (row, cases)
		assert_string_equal(reading_of((*row)[0]), (*row)[1]);
}

static void option_files_are_read_in_place(void **state)
{
	(void)state;
	write_file("outer", "-I 'a b' \"it's\"\r\n@inner c\\ d ''\n");
	write_file("inner", "-o");
	assert_string_equal(reading_of(GCC " -c @outer @missing"),
			    "-c -I<a b> <it's> -o<c d> <> <@missing>");
	write_file("one", "-G a.cu");
	write_file("two", "b.cu");
	assert_string_equal(reading_of("nvcc --options-file=one,two -optf two @one"),
			    "-G <a.cu> <b.cu> <b.cu> <@one>");
	setenv("NVCC_APPEND_FLAGS", "-arch=sm_90", 1);
	assert_string_equal(reading_of("nvcc a.cu"), "-arch<sm_90> <a.cu>");
	unsetenv("NVCC_APPEND_FLAGS");
}

static void a_file_that_cannot_be_read_in_advance_is_named(void **state)
{
	(void)state;
	assert_int_equal(mkfifo("pipe", 0600), 0);
	write_file("circle", "@circle");
	assert_string_equal(job_of(GCC " @pipe")->words.unreadable, "pipe");
	assert_string_equal(job_of(GCC " @circle")->words.unreadable, "circle");
	assert_string_equal(job_of("nvcc -optf none")->words.unreadable, "none");
	assert_null(job_of(GCC " @none")->words.unreadable);
}

static void rules_emulate_only_what_they_must(void **state)
{
	static const struct {
		const char *command;
		bool is_emulated;
	} cases[] = {
		{GCC " -mcpu=native+sve a.c", true},
		{GCC " -Xlinker --help a.o", false},
		{GCC " --help=target", true},
		{"cc1 -fplugin=p.so a.c", true},
		{"cc1 -fexec-charset=IBM1047 a.c", true},
		{"cc1 -fexec-charset=utf-8 a.c", false},
		{"cc1plus --output-pch= a.gch a.h", false},
		{"cc1plus --output-pch= a.gch -", true},
		{"cc1 -v -o a.s a.c", false},
		{"cc1 -version", true},
		{"lto1 -version a.o", true},
		{LD " --verbose=2", true},
		{LD " -plugin other.so", true},
		{LD " -soname --help", false},
		{"aarch64-linux-gnu-nm --plugin=other.so", true},
		{"nvcc --verbose --run a.cu", true},
		{"nvcc -Xptxas -v a.cu", false},
		{"nvlink --dlto", true},
		{"sort -rg", true},
		{"sort -k 2,2g", true},
		{"sort --sort=general-numeric", true},
		{"sort -t g -o g -r log", false},
	};

	(void)state;
	TABLE_EACH (row, cases) {
		const struct job *job = job_of(row->command);

		assert_string_equal(
			format("%s: %d", row->command, job->rule->against_twin(job) != NULL),
			format("%s: %d", row->command, row->is_emulated));
	}
}

static void system_folders_follow_a_target_that_is_not_at_the_root(void **state)
{
	(void)state;
	write_file("folders", "-isystem /usr/include/x");

	struct job *job = job_of(GCC " -I/usr/include -L /lib -I/opt -o /usr/lib @folders");
	struct job *plain = job_of(GCC " -I/usr/include @folders");

	job->sysroot = "/box";
	job->rule->prepare(job);
	assert_string_equal(arguments_of(job),
			    "--sysroot=/box -ffile-prefix-map=/box= -I/box/usr/include -L /box/lib "
			    "-I/opt -o /usr/lib -isystem /box/usr/include/x");
	plain->rule->prepare(plain);
	assert_string_equal(arguments_of(plain), "-I/usr/include @folders");
}

static void only_the_twin_of_a_front_end_is_told_to_parse_for_arm(void **state)
{
	struct job *job = job_of("cicc --arm_cross_compiler --unsigned_wchar_t a.ii");

	(void)state;
	job->rule->prepare(job);
	assert_string_equal(arguments_of(job), "--unsigned_wchar_t a.ii");
	job->rule->adjust_twin(job);
	assert_string_equal(arguments_of(job), "--arm_cross_compiler --unsigned_wchar_t a.ii");
}

static const char *lto_unit(const char *number, const char *body)
{
	return format("\n\t.section\t.gnu.lto_f.0.%s,\"e\",@progbits\n\t.ascii\t\"%s\""
		      "\n\t.section\t.gnu.lto_.lto.%s,\"e\",@progbits\n",
		      number, body, number);
}

static void an_lto_unit_is_numbered_by_its_content(void **state)
{
	const char *unit = lto_renumber(lto_unit("1a2b", "one"), "here");
	const char *other = lto_renumber(lto_unit("1a2b", "two"), "here");

	(void)state;
	assert_null(strstr(unit, ".1a2b,"));
	assert_string_equal(unit, lto_renumber(lto_unit("fff", "one"), "here"));
	assert_string_not_equal(unit, lto_renumber(lto_unit("1a2b", "one"), "there"));
	assert_string_not_equal(unit, text_replace(other, "two", "one"));
	assert_null(lto_renumber("\t.text\n", ""));
}

static void a_cross_compiler_pairs_with_the_native_one(void **state)
{
	(void)state;
	assert_string_equal(family_foreign_path("usr/lib/gcc-cross/t/12/cc1"),
			    "usr/lib/gcc/t/12/cc1");
	assert_string_equal(family_built_from("gcc-12-cross"), "gcc-12");
	assert_null(family_built_from("binutils"));
	assert_null(family_rule("unknown")->names);
}

/* With the host's own make for a twin. */
static void an_adapted_twin_answers_as_the_target(void **state)
{
	struct adaptation work = {.arch = arch_named("aarch64")};

	(void)state;
	assert_true(elf_file_open(&work.twin, "/usr/bin/make"));
	assert_true(family_rule("make")->adapt(&work));
	assert_int_equal(file_replace("make", work.twin.data, work.twin.size, 0755), 0);
	elf_file_close(&work.twin);
	assert_int_equal(system("echo 'a:;@echo $(sort é $(MAKE_HOST))' | ./make -sf - >answer"),
			 0);
	assert_string_equal(file_read_text("answer", 99), "aarch64-unknown-linux-gnu é\n");
}

static void a_twin_that_is_built_otherwise_is_refused_or_marked(void **state)
{
	static const char *const names[] = {"bash", "dash", "make", "cmake",
					    "diff", "sort", "cc1",  GCC};

	(void)state;
	TABLE_EACH (name, names) {
		struct adaptation work = {.arch = arch_named("aarch64")};

		assert_true(elf_file_open(&work.twin, "/bin/true"));
		assert_true(elf_file_open(&work.foreign, "/bin/true"));
		assert_true(!family_rule(*name)->adapt(&work) ||
			    (text_matches(*name, "diff|sort") && work.traits));
		elf_file_close(&work.twin);
		elf_file_close(&work.foreign);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(options_are_told_from_values_and_inputs),
		cmocka_unit_test(option_files_are_read_in_place),
		cmocka_unit_test(a_file_that_cannot_be_read_in_advance_is_named),
		cmocka_unit_test(rules_emulate_only_what_they_must),
		cmocka_unit_test(system_folders_follow_a_target_that_is_not_at_the_root),
		cmocka_unit_test(only_the_twin_of_a_front_end_is_told_to_parse_for_arm),
		cmocka_unit_test(an_lto_unit_is_numbered_by_its_content),
		cmocka_unit_test(a_cross_compiler_pairs_with_the_native_one),
		cmocka_unit_test(an_adapted_twin_answers_as_the_target),
		cmocka_unit_test(a_twin_that_is_built_otherwise_is_refused_or_marked),
	};
	const char *folder = folder_make_temporary("rules-");
	struct error ignored;

	if (!folder || chdir(folder) < 0)
		return 1;

	int failures = cmocka_run_group_tests(tests, NULL, NULL);

	tree_remove(AT_FDCWD, folder, &ignored);
	return failures;
}
