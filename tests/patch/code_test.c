/* Reading and changing a twin's instructions, tried on this program's own file. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail

#include "base/text.h"
#include "wrappers/patch/code.h"

/* The first function has the bytes of movsx inside a constant too. The second has an instruction
 * that the reader does not know. */
__asm__(".pushsection .text\n"
	".cfi_startproc\n"
	"mov $0x71be0f71, %eax; movsbl (%rdi), %eax; movsbq %sil, %r8; ret\n"
	".cfi_endproc\n"
	".cfi_startproc\n"
	"mov $0x72727272, %eax; movsbl (%rdi), %eax; vzeroupper; ret\n"
	".cfi_endproc\n"
	"mov $0x73737373, %eax; cqo\n"
	".cfi_startproc\n"
	"lea 1f(%rip), %rax; mov $0x74747474, %eax; cqo; idivq 8(%rcx); ret\n"
	".cfi_endproc\n"
	".cfi_startproc\n"
	"lea 2f(%rip), %rax; cqo; nop; idiv %rcx; ret\n"
	".cfi_endproc\n"
	".section .rodata\n"
	"1: .asciz \"usual division\"\n"
	"2: .asciz \"parted division\"\n"
	".popsection");

/* In two parts, or the functions here would be users of the string too. */
static const char *division(const char *kind)
{
	return format("%s division", kind);
}

static struct elf_file file;

static int open_self(void **state)
{
	(void)state;
	return elf_file_open(&file, "/proc/self/exe") ? 0 : -1;
}

static int close_self(void **state)
{
	(void)state;
	elf_file_close(&file);
	memory_release();
	return 0;
}

#define SIZE_OF(bytes) instruction_read((const unsigned char *)(bytes), sizeof(bytes) - 1).size

static void instructions_have_their_sizes(void **state)
{
	(void)state;
	assert_int_equal(SIZE_OF("\xc3\xc3"), 1);
	assert_int_equal(SIZE_OF("\x44\x0f\xbe\x4c\x07\x01\xc3"), 6);
	assert_int_equal(SIZE_OF("\x48\x8d\x05\1\2\3\4\xc3"), 7);
	assert_int_equal(SIZE_OF("\x64\x48\x8b\x04\x25\x28\0\0\0\xc3"), 9);
	assert_int_equal(SIZE_OF("\x48\xb8\1\2\3\4\5\6\7\0\xc3"), 10);
	assert_int_equal(SIZE_OF("\x66\xc7\x00\1\2\xc3\xc3"), 5);
	assert_int_equal(SIZE_OF("\xf6\xc1\x01\xc3"), 3);
	assert_int_equal(SIZE_OF("\xf7\xf9\xc3\xc3\xc3\xc3"), 2);
	assert_int_equal(SIZE_OF("\xe8\1\2\3"), 0);
	assert_int_equal(SIZE_OF("\xc5\xf8\x77"), 0);
}

static void a_function_is_unsigned_one_instruction_at_a_time(void **state)
{
	(void)state;
	assert_true(code_unsign_matches(&file, "b8 71 0f be 71", 1));
	assert_true(code_replace(&file, "b8 71 0f be 71 0f b6 07 4c 0f b6 c6 c3", 1));
	assert_true(code_replace(&file, "b8 72 72 72 72 0f be 07", 1));
}

static void code_that_is_not_as_expected_is_refused(void **state)
{
	(void)state;
	assert_false(code_unsign_matches(&file, "b8 71 0f be 71", 2));
	assert_false(code_unsign_matches(&file, "b8 72 72 72 72", 1));
	assert_false(code_unsign_matches(&file, "b8 73 73 73 73", 1));
	assert_false(code_unsign_export(&file, "no_such_function"));
	assert_false(code_replace(&file, "b8 7? 7? 7? 7? 48 99", 1));
	assert_false(code_guard_divisions(&file, division("parted"), 1));
	assert_false(code_guard_divisions(&file, division("usual"), 2));
	assert_false(elf_file_rename_import(&file, "no_such_function", "other"));
}

static void a_pattern_replaces_only_its_marked_bytes(void **state)
{
	(void)state;
	assert_true(code_replace(&file, "b8 7? 73>75 ?3 73 48 99", 1));
	assert_true(code_replace(&file, "b8 73 75 73 73 48 99", 1));
}

static void a_division_becomes_a_jump_to_added_code(void **state)
{
	(void)state;
	assert_true(code_guard_divisions(&file, division("usual"), 1));
	assert_true(code_replace(&file, "b8 74 74 74 74 e9 ?? ?? ?? ?? 90 c3", 1));
	assert_int_equal(file.added->p_flags, PF_R | PF_X);
}

#define FILE_TEST(test) cmocka_unit_test_setup_teardown(test, open_self, close_self)

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(instructions_have_their_sizes),
		FILE_TEST(a_function_is_unsigned_one_instruction_at_a_time),
		FILE_TEST(code_that_is_not_as_expected_is_refused),
		FILE_TEST(a_pattern_replaces_only_its_marked_bytes),
		FILE_TEST(a_division_becomes_a_jump_to_added_code),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
