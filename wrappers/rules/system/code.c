#include "wrappers/rules/system/code.h"

#include <stdlib.h>

#include "base/text.h"
#include "wrappers/rules/system/instruction.h"

enum { LONGEST_PATTERN = 32, JUMP = 0xe9, JUMP_SIZE = 5 };

struct pattern {
	unsigned char value[LONGEST_PATTERN], mask[LONGEST_PATTERN];
	const char *replacement[LONGEST_PATTERN];
	size_t size;
};

static unsigned digit_value(char digit)
{
	return digit == '?' ? 0 : (unsigned)strtoul((char[]){digit, '\0'}, NULL, 16);
}

static struct pattern pattern_read(const char *text)
{
	struct list bytes = text_split(text, " ");
	struct pattern pattern = {0};

	for (; pattern.size < bytes.count && pattern.size < LONGEST_PATTERN; pattern.size++) {
		const char *byte = bytes.items[pattern.size];

		pattern.value[pattern.size] =
			(unsigned char)(digit_value(byte[0]) << 4 | digit_value(byte[1]));
		pattern.mask[pattern.size] =
			(byte[0] == '?' ? 0 : 0xf0) | (byte[1] == '?' ? 0 : 0x0f);
		pattern.replacement[pattern.size] = after_prefix(byte + 2, ">");
	}
	return pattern;
}

/* The address of each match. */
static struct list pattern_find(const struct elf_file *file, const struct pattern *pattern)
{
	struct elf_file_range text = elf_file_code(file);
	struct list places = {0};

	for (size_t at = 0; at + pattern->size <= text.size; at++) {
		size_t same = 0;

		while (same < pattern->size &&
		       (text.data[at + same] & pattern->mask[same]) == pattern->value[same])
			same++;
		if (same == pattern->size) {
			uint64_t *place = NEW(uint64_t);

			*place = text.address + at;
			list_add(&places, place);
		}
	}
	return places;
}

bool code_replace(struct elf_file *file, const char *text, size_t count)
{
	struct pattern pattern = pattern_read(text);
	struct list places = pattern_find(file, &pattern);

	LIST_EACH (const uint64_t, place, &places) {
		unsigned char *code = elf_file_at(file, *place, pattern.size);

		if (!code)
			return false;
		for (size_t i = 0; i < pattern.size; i++)
			if (pattern.replacement[i])
				code[i] = (unsigned char)strtoul(pattern.replacement[i], NULL, 16);
	}
	return places.count == count;
}

/* movsx from a byte is 0f be, and movzx is 0f b6. */
static bool unsign_function(struct elf_file *file, uint64_t address)
{
	struct elf_file_range function = elf_file_function(file, address);
	bool widens = false;

	for (size_t at = 0; at < function.size;) {
		struct instruction next = instruction_read(function.data + at, function.size - at);
		unsigned char *opcode = function.data + at + next.opcode_at;

		if (!next.size)
			return false;
		if (opcode[0] == 0x0f && (opcode[1] == 0xbe || opcode[1] == 0xb6)) {
			opcode[1] = 0xb6;
			widens = true;
		}
		at += next.size;
	}
	return widens;
}

bool code_unsign_export(struct elf_file *file, const char *name)
{
	const Elf64_Sym *symbol = elf_file_symbol(file, name);

	return symbol && unsign_function(file, symbol->st_value);
}

bool code_unsign_matches(struct elf_file *file, const char *text, size_t least)
{
	struct pattern pattern = pattern_read(text);
	struct list places = pattern_find(file, &pattern);

	LIST_EACH (const uint64_t, place, &places)
		if (!unsign_function(file, *place))
			return false;
	return places.count >= least;
}

bool code_unsign_users(struct elf_file *file, const char *text)
{
	/* lea REGISTER, [rip + DISPLACEMENT] */
	struct pattern lea = pattern_read("4? 8d ?? ?? ?? ?? ??");
	struct list places = pattern_find(file, &lea);
	bool is_used = false;

	LIST_EACH (const uint64_t, place, &places) {
		const unsigned char *code = elf_file_at(file, *place, lea.size);
		int32_t displacement;

		if (!code || (code[2] & 0xc7) != 0x05)
			continue;
		memcpy(&displacement, code + 3, sizeof(displacement));
		if (!equal(elf_file_text(file, *place + lea.size + (uint64_t)displacement), text))
			continue;
		if (!unsign_function(file, *place))
			return false;
		is_used = true;
	}
	return is_used;
}

static void write_jump(unsigned char *code, uint64_t from, uint64_t to)
{
	int32_t displacement = (int32_t)(to - from - JUMP_SIZE);

	code[0] = JUMP;
	memcpy(code + 1, &displacement, sizeof(displacement));
}

/* The two instructions make room for a jump. A handler for the trap would show to the program. */
static bool guard_division(struct elf_file *file, uint64_t address)
{
	unsigned char *code = elf_file_at(file, address, JUMP_SIZE);

	if (!code || memcmp(code, "\x48\x99", 2) != 0 || (code[2] & 0xfe) != 0x48 ||
	    code[3] != 0xf7 || (code[4] & 0x38) != 0x38 || instruction_read(code + 2, 3).size != 3)
		return false;

	/* cmp with a constant names its operand just as idiv does. */
	unsigned char rex = code[2], divisor = code[4];
	/* clang-format off */
	const unsigned char guarded[] = {
		rex, 0x83, divisor, 0x00,	/*        cmp DIVISOR, 0 */
		0x74, 13,			/*        je zero */
		rex, 0x83, divisor, 0xff,	/*        cmp DIVISOR, -1 */
		0x74, 14,			/*        je minus */
		0x48, 0x99,			/*        cqo */
		rex, 0xf7, divisor,		/*        idiv DIVISOR */
		0xeb, 12,			/*        jmp done */
		0x48, 0x89, 0xc2,		/* zero:  mov rdx, rax */
		0x31, 0xc0,			/*        xor eax, eax */
		0xeb, 5,			/*        jmp done */
		0x48, 0xf7, 0xd8,		/* minus: neg rax */
		0x31, 0xd2,			/*        xor edx, edx */
		JUMP, 0, 0, 0, 0,		/* done:  jmp back */
	};
	/* clang-format on */
	uint64_t added = elf_file_add_code(file, guarded, sizeof(guarded));
	uint64_t done = added + sizeof(guarded) - JUMP_SIZE;

	if (!added)
		return false;
	write_jump(elf_file_at(file, done, JUMP_SIZE), done, address + JUMP_SIZE);
	write_jump(code, address, added);
	return true;
}

bool code_guard_divisions(struct elf_file *file, const char *text, size_t count)
{
	struct pattern pattern = pattern_read(text);
	struct list places = pattern_find(file, &pattern);

	LIST_EACH (const uint64_t, place, &places)
		if (!guard_division(file, *place + pattern.size - JUMP_SIZE))
			return false;
	return places.count == count;
}
