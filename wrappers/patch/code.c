#include "wrappers/patch/code.h"

#include "base/base.h"

enum { LONGEST_PATTERN = 32, JUMP = 0xe9, JUMP_SIZE = 5, CQO_SIZE = 2, NOP = 0x90 };

struct pattern {
	unsigned char value[LONGEST_PATTERN], mask[LONGEST_PATTERN];
	const char *replacement[LONGEST_PATTERN];
	size_t size;
};

struct range {
	unsigned char *data;
	uint64_t address;
	size_t size; /* 0 if there is none */
};

static struct range range_at(const struct elf_file *file, uint64_t address, size_t size)
{
	unsigned char *data = elf_file_at(file, address, size);

	return (struct range){data, address, data ? size : 0};
}

static struct range first_segment(const struct elf_file *file, uint32_t type, uint32_t flags)
{
	const Elf64_Phdr *entry;

	for (size_t i = 0; (entry = elf_file_segment(file, i)); i++)
		if (entry->p_type == type && (entry->p_flags & flags) == flags)
			return range_at(file, entry->p_vaddr, entry->p_filesz);
	return (struct range){0};
}

static uint64_t signed_word_at(const struct elf_file *file, uint64_t address)
{
	const void *bytes = elf_file_at(file, address, sizeof(int32_t));
	int32_t word = 0;

	if (bytes)
		memcpy(&word, bytes, sizeof(word));
	return (uint64_t)word;
}

/* .eh_frame_hdr has a row for each function: where it starts and where its description lies, both
 * counted from the header. The description's fourth word is the function's size. */
static struct range function_around(const struct elf_file *file, uint64_t address)
{
	static const unsigned char usual_encodings[] = {1, 0x1b, 0x03, 0x3b};
	enum { HEADER = 12, ROW = 8, WORD = 4 };
	struct range index = first_segment(file, PT_GNU_EH_FRAME, 0);

	if (index.size < HEADER || memcmp(index.data, usual_encodings, WORD) != 0)
		return (struct range){0};
	for (size_t row = HEADER; row + ROW <= index.size; row += ROW) {
		uint64_t start = index.address + signed_word_at(file, index.address + row);
		uint64_t description =
			index.address + signed_word_at(file, index.address + row + WORD);
		uint64_t size = signed_word_at(file, description + 3 * WORD);

		if (address >= start && address - start < size)
			return range_at(file, start, size);
	}
	return (struct range){0};
}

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
	struct range text = first_segment(file, PT_LOAD, PF_X);
	struct list places = {0};

	for (size_t at = 0; at + pattern->size <= text.size; at++) {
		size_t same = 0;

		while (same < pattern->size &&
		       (text.data[at + same] & pattern->mask[same]) == pattern->value[same])
			same++;
		if (same == pattern->size)
			list_add(&places, MAKE(uint64_t, text.address + at));
	}
	return places;
}

bool code_replace(struct elf_file *file, const char *text, size_t count)
{
	struct pattern pattern = pattern_read(text);
	struct list places = pattern_find(file, &pattern);

	if (places.count != count)
		return false;
	LIST_EACH (const uint64_t, place, places) {
		unsigned char *code = elf_file_at(file, *place, pattern.size);

		if (!code)
			return false;
		for (size_t i = 0; i < pattern.size; i++)
			if (pattern.replacement[i])
				code[i] = (unsigned char)strtoul(pattern.replacement[i], NULL, 16);
	}
	return true;
}

/* movsx from a byte is 0f be, and movzx is 0f b6. */
static bool unsign_function(struct elf_file *file, uint64_t address)
{
	struct range function = function_around(file, address);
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

static bool unsign_functions(struct elf_file *file, struct list places, size_t least)
{
	LIST_EACH (const uint64_t, place, places)
		if (!unsign_function(file, *place))
			return false;
	return places.count >= least;
}

bool code_unsign_matches(struct elf_file *file, const char *text, size_t least)
{
	struct pattern pattern = pattern_read(text);

	return unsign_functions(file, pattern_find(file, &pattern), least);
}

static bool is_rip_relative(unsigned char operand)
{
	return (operand & 0xc7) == 0x05;
}

/* The address of each `lea REGISTER, [rip + DISPLACEMENT]` that leads to the string. */
static struct list find_uses(const struct elf_file *file, const char *text)
{
	struct pattern lea = pattern_read("4? 8d ?? ?? ?? ?? ??");
	struct list uses = {0};

	LIST_EACH (const uint64_t, place, pattern_find(file, &lea)) {
		const unsigned char *code = elf_file_at(file, *place, lea.size);

		if (!code || !is_rip_relative(code[2]))
			continue;
		if (equal(elf_file_text(file, *place + lea.size + signed_word_at(file, *place + 3)),
			  text))
			list_add(&uses, place);
	}
	return uses;
}

bool code_unsign_users(struct elf_file *file, const char *text)
{
	return unsign_functions(file, find_uses(file, text), 1);
}

static void write_jump(unsigned char *code, uint64_t from, uint64_t to)
{
	int32_t displacement = (int32_t)(to - from - JUMP_SIZE);

	code[0] = JUMP;
	memcpy(code + 1, &displacement, sizeof(displacement));
}

#define PUT(at, ...)                                                                               \
	mempcpy(at, (unsigned char[]){__VA_ARGS__}, sizeof((unsigned char[]){__VA_ARGS__}))

/* Has `code` run in place of the instructions in `old`. It has room for a jump after it. */
static bool divert(struct elf_file *file, struct range old, const unsigned char *code, size_t size)
{
	uint64_t added = elf_file_add_code(file, code, size + JUMP_SIZE);

	if (!added)
		return false;
	write_jump(elf_file_at(file, added + size, JUMP_SIZE), added + size,
		   old.address + old.size);
	memset(old.data, NOP, old.size);
	write_jump(old.data, old.address, added);
	return true;
}

/* cmp DIVISOR, VALUE names its operand just as idiv does. */
static unsigned char *put_comparison(unsigned char *at, struct range idiv, int value)
{
	at = PUT(at, idiv.data[0], 0x83);
	at = mempcpy(at, idiv.data + 2, idiv.size - 2);
	return PUT(at, (unsigned char)value);
}

/* cqo and idiv make room for a jump to added code. A handler for the trap would show to a shell. */
static bool guard_division(struct elf_file *file, struct range idiv)
{
	unsigned char guard[96] = {0}, *at = guard, size = (unsigned char)idiv.size;

	at = put_comparison(at, idiv, 0);
	at = PUT(at, 0x75, 7);				    /* jne, past the next three */
	at = PUT(at, 0x48, 0x89, 0xc2, 0x31, 0xc0);	    /* mov rdx, rax; xor eax, eax */
	at = PUT(at, 0xeb, (unsigned char)(2 * size + 12)); /* jmp to the end */
	at = put_comparison(at, idiv, -1);
	at = PUT(at, 0x75, 7);				      /* jne, past the next three */
	at = PUT(at, 0x48, 0xf7, 0xd8, 0x31, 0xd2);	      /* neg rax; xor edx, edx */
	at = PUT(at, 0xeb, (unsigned char)(size + CQO_SIZE)); /* jmp to the end */
	at = mempcpy(at, idiv.data - CQO_SIZE, CQO_SIZE + idiv.size);

	return divert(
		file,
		(struct range){idiv.data - CQO_SIZE, idiv.address - CQO_SIZE, idiv.size + CQO_SIZE},
		guard, (size_t)(at - guard));
}

/* Adds to `count`. False at an idiv that is not of 64 bits and just after its cqo. */
static bool guard_function(struct elf_file *file, uint64_t address, size_t *count)
{
	struct range function = function_around(file, address);
	bool follows_cqo = false;

	for (size_t at = 0; at < function.size;) {
		unsigned char *code = function.data + at;
		struct instruction next = instruction_read(code, function.size - at);
		const unsigned char *opcode = code + next.opcode_at;

		if (!next.size)
			return false;
		if (opcode[0] == 0xf7 && (opcode[1] & 0x38) == 0x38) {
			struct range idiv = {code, function.address + at, next.size};

			if (!follows_cqo || next.opcode_at != 1 || is_rip_relative(opcode[1]) ||
			    !guard_division(file, idiv))
				return false;
			++*count;
		}
		follows_cqo = next.size == CQO_SIZE && code[0] == 0x48 && code[1] == 0x99;
		at += next.size;
	}
	return function.size > 0;
}

bool code_guard_divisions(struct elf_file *file, const char *text, size_t least)
{
	size_t count = 0;

	LIST_EACH (const uint64_t, use, find_uses(file, text))
		if (!guard_function(file, *use, &count))
			return false;
	return count >= least;
}

/* x86 gives the least integer for any number that does not fit, and only that overflows when 1 is
 * taken from it. An instruction that leaves no room for a jump always traps. */
static bool guard_conversion(struct elf_file *file, struct range convert, size_t opcode_at)
{
	unsigned char guard[48] = {0}, *at = guard, operands = convert.data[opcode_at + 2];
	unsigned char rex =
		(convert.data[opcode_at - 1] & 0xf0) == 0x40 ? convert.data[opcode_at - 1] : 0x40;

	if (convert.size < JUMP_SIZE || is_rip_relative(operands)) {
		PUT(convert.data, 0x0f, 0x0b); /* ud2 */
		return true;
	}
	at = mempcpy(at, convert.data, convert.size);
	at = PUT(at, 0x9c, (unsigned char)((rex & 0x48) | (rex >> 2 & 1)), 0x83,
		 (unsigned char)(0xf8 | (operands >> 3 & 7)), 1); /* pushf; cmp RESULT, 1 */
	at = PUT(at, 0x71, 2, 0x0f, 0x0b, 0x9d); /* jno, past the next; ud2; popf */

	return divert(file, convert, guard, (size_t)(at - guard));
}

bool code_guard_conversions(struct elf_file *file, uint64_t address, size_t size)
{
	unsigned char *code = elf_file_at(file, address, size);
	size_t count = 0;

	for (size_t at = 0; code && at < size;) {
		struct instruction next = instruction_read(code + at, size - at);
		const unsigned char *opcode = code + at + next.opcode_at;

		if (!next.size)
			return false;
		if (next.opcode_at && opcode[0] == 0x0f && opcode[1] == 0x2c) {
			if (!guard_conversion(file,
					      (struct range){code + at, address + at, next.size},
					      next.opcode_at))
				return false;
			count++;
		}
		at += next.size;
	}
	return count > 0;
}
