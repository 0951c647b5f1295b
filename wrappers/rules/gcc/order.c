/* C++ leaves open in which order a call's arguments are evaluated. On x86 it is from the right, and
 * on Arm from the left. Where gcc's source has two arguments that each make a numbered thing, the
 * twin numbers them the other way round, and then lays out or schedules them otherwise. */
#include "wrappers/rules/gcc/gcc.h"

/* Each check of UndefinedBehaviorSanitizer describes its operands' types. */
#define DESCRIBE_TYPE "_Z21ubsan_type_descriptorP9tree_node17ubsan_print_style"
/* For a pointer that changes in a loop, __builtin_dynamic_object_size makes two names in one call.
 * That function is not exported, and lies near this one. */
#define OBJECT_SIZE "_Z27compute_builtin_object_sizeP9tree_nodeiPS0_"
/* Before gcc 12 it gives a number, and makes no name. */
#define CONSTANT_OBJECT_SIZE "_Z27compute_builtin_object_sizeP9tree_nodeiPmPS0_S2_"
#define MAKE_NAME "_Z16make_ssa_name_fnP8functionP9tree_nodeP6gimplej"

enum { CALL = 0xe8, CALL_BYTES = 5, NEAR_BYTES = 1 << 15, PAIR_BYTES = 48 };

/* A division by zero, since the shim keeps gcc from catching its signal. */
static bool set_trap(struct elf_file *twin, uint64_t address)
{
	static const unsigned char trap[] = {0x31, 0xc9, 0xf7, 0xf1}; /* xor ecx, ecx; div ecx */
	void *place = elf_file_at(twin, address, sizeof(trap));

	return place && memcpy(place, trap, sizeof(trap));
}

static bool is_call(const struct elf_file *twin, uint64_t address, uint64_t callee)
{
	const unsigned char *code = elf_file_at(twin, address, CALL_BYTES);
	int32_t distance;

	if (!code || *code != CALL)
		return false;
	memcpy(&distance, code + 1, sizeof(distance));
	return address + CALL_BYTES + (uint64_t)distance == callee;
}

/* A compiler that makes no two calls in a row has no such fault. */
static bool trap_pairs(struct elf_file *twin, uint64_t around, uint64_t callee)
{
	uint64_t previous = 0;

	for (uint64_t address = around - NEAR_BYTES; address < around + NEAR_BYTES; address++) {
		if (!is_call(twin, address, callee))
			continue;
		if (address - previous <= PAIR_BYTES && !set_trap(twin, previous))
			return false;
		previous = address;
	}
	return true;
}

bool gcc_trap_argument_order(struct adaptation *work)
{
	struct elf_file *twin = &work->twin;
	const Elf64_Sym *describe = elf_file_symbol(twin, DESCRIBE_TYPE);
	const Elf64_Sym *size = elf_file_symbol(twin, OBJECT_SIZE);
	const Elf64_Sym *make = elf_file_symbol(twin, MAKE_NAME);

	if (!describe || !set_trap(twin, describe->st_value))
		return false;
	return elf_file_symbol(twin, CONSTANT_OBJECT_SIZE) ||
	       (size && make && trap_pairs(twin, size->st_value, make->st_value));
}
