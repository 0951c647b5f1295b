#include "tests/support/layout_fixture.h"

#include <elf.h>
#include <errno.h>
#include <limits.h>

#include "base/inroot.h"
#include "base/program.h"

static struct program *judge(const struct fixture *fixture, const void *data, size_t size)
{
	struct program *program = NEW(struct program);

	assert_int_equal(file_replace(path_join(fixture->folder, "program"), data, size, 0755), 0);
	assert_int_equal(program_read_at(fixture->root, "program", program), 0);
	return program;
}

static void scripts_are_read_as_the_kernel_reads_them(void **state)
{
	static const char line[] = "#! /usr/bin/env\t-S a  b \nrest";
	const char *long_name = format("#!/%0300d\n", 0);
	const struct program *program = judge(*state, line, strlen(line));

	assert_string_equal(program->interpreter, "/usr/bin/env");
	assert_string_equal(program->argument, "-S a  b");
	assert_int_equal(judge(*state, "#! \n", 4)->kind, PROGRAM_OTHER);
	assert_int_equal(judge(*state, long_name, strlen(long_name))->kind, PROGRAM_OTHER);
}

static void elf_files_tell_their_machine_and_loader(void **state)
{
	struct {
		Elf64_Ehdr header;
		Elf64_Phdr segment;
		char loader[8];
	} file = {
		{.e_ident = ELFMAG "\2\1",
		 .e_type = ET_DYN,
		 .e_machine = EM_AARCH64,
		 .e_phoff = sizeof(Elf64_Ehdr),
		 .e_phnum = 1},
		{.p_type = PT_INTERP,
		 .p_offset = sizeof(Elf64_Ehdr) + sizeof(Elf64_Phdr),
		 .p_filesz = 8},
		"/lib/ld",
	};

	assert_ptr_equal(judge(*state, &file, sizeof(file))->arch, arch_named("arm64"));
	assert_string_equal(judge(*state, &file, sizeof(file))->interpreter, "/lib/ld");
	assert_string_equal(judge(*state, &file, sizeof(file) - 1)->interpreter, "");
	file.header.e_type = ET_REL;
	assert_int_equal(judge(*state, &file, sizeof(file))->kind, PROGRAM_OTHER);
}

static void links_do_not_lead_out_of_a_root(void **state)
{
	struct fixture *fixture = *state;
	char resolved[PATH_MAX];

	put_file(fixture, "real/file", "inside");
	put_link(fixture, "up", "../../../real");
	put_link(fixture, "loop", "/loop");
	assert_int_equal(inroot_resolve(fixture->root, "/up/file", resolved), 0);
	assert_string_equal(resolved, "/real/file");
	assert_int_equal(inroot_open(fixture->root, "loop", O_RDONLY), -1);
	assert_int_equal(errno, ELOOP);
}

static int copy_entry(const struct tree_entry *entry, void *to, struct error *err)
{
	return tree_copy_entry(entry, AT_FDCWD, path_join(to, entry->path), err);
}

static void copies_keep_links_and_removal_does_not_follow_them(void **state)
{
	struct fixture *fixture = *state;
	const char *to = path_join(fixture->folder, "to");

	put_file(fixture, "kept/file", "text");
	put_link(fixture, "from/deep/link", "../../kept");
	assert_int_equal(folder_make(to), 0);
	assert_int_equal(tree_walk(fixture->root, "from", copy_entry, (void *)to, &fixture->err),
			 0);
	assert_string_equal(file_read(fixture->root, "to/deep/link/file", 4, NULL), "text");
	assert_int_equal(tree_remove(AT_FDCWD, to, &fixture->err), 0);
	assert_null(file_read(fixture->root, "kept/file", 3, NULL));
	assert_int_equal(errno, EFBIG);
}

static void a_failed_open_keeps_its_cause_through_a_map(void **state)
{
	size_t size = 1;

	(void)state;
	assert_null(fd_map(open("/no/such/file", O_RDONLY | O_CLOEXEC), &size));
	assert_int_equal(errno, ENOENT);
	assert_int_equal(size, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TREE_TEST(scripts_are_read_as_the_kernel_reads_them),
		TREE_TEST(elf_files_tell_their_machine_and_loader),
		TREE_TEST(links_do_not_lead_out_of_a_root),
		TREE_TEST(copies_keep_links_and_removal_does_not_follow_them),
		cmocka_unit_test(a_failed_open_keeps_its_cause_through_a_map),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
