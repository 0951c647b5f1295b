/* Where the procedure call standard for the 64-bit Arm architecture puts each value. */
#include "wrappers/gpu/bridge.h"

enum { REGISTERS = 8, WORD = 8, RESULT_ADDRESS = 8 };

static void copy(const struct arm_walk *walk, void *place, void *value, size_t size)
{
	memcpy(walk->is_writing ? place : value, walk->is_writing ? value : place, size);
}

static size_t round_up(size_t size, size_t step)
{
	return (size + step - 1) / step * step;
}

static size_t size_of(const struct glue_type *type)
{
	return type->kind == TYPE_HOLDER ? WORD : type->size;
}

static bool goes_by_address(const struct glue_type *type)
{
	return type->kind == TYPE_STRUCT && !type->float_size && type->size > 2 * WORD;
}

static void on_stack(struct arm_walk *walk, void *value, size_t size, size_t alignment)
{
	walk->stack = round_up(walk->stack, alignment > WORD ? 2 * WORD : WORD);
	copy(walk, walk->registers->stack + walk->stack, value, size);
	walk->stack += round_up(size, WORD);
}

/* Once a value has not fitted, no later one gets a register of that kind. */
static void as_floats(struct arm_walk *walk, const struct glue_type *type, unsigned char *value)
{
	size_t count = type->size / type->float_size;

	if (walk->floating + count > REGISTERS) {
		walk->floating = REGISTERS;
		on_stack(walk, value, type->size, type->arm_alignment);
		return;
	}
	for (size_t i = 0; i < count; i++)
		copy(walk, walk->registers->v[walk->floating++], value + i * type->float_size,
		     type->float_size);
}

static void as_words(struct arm_walk *walk, void *value, size_t size, size_t alignment)
{
	size_t count = round_up(size, WORD) / WORD;

	if (alignment > WORD)
		walk->general = round_up(walk->general, 2);
	if (walk->general + count > REGISTERS) {
		walk->general = REGISTERS;
		on_stack(walk, value, size, alignment);
		return;
	}
	copy(walk, &walk->registers->x[walk->general], value, size);
	walk->general += count;
}

void arm_argument(struct arm_walk *walk, const struct glue_type *type, void *value)
{
	void *address = value;

	if (type->float_size) {
		as_floats(walk, type, value);
	} else if (!goes_by_address(type)) {
		as_words(walk, value, size_of(type), type->arm_alignment);
	} else {
		as_words(walk, &address, WORD, WORD);
		memmove(value, address, type->size);
	}
}

void arm_result(struct arm_walk *walk, const struct glue_type *type, void *value)
{
	struct arm_walk first = {walk->registers, .is_writing = walk->is_writing};
	void *place = (void *)walk->registers->x[RESULT_ADDRESS];

	if (!goes_by_address(type))
		arm_argument(&first, type, value);
	else if (place != value)
		copy(walk, place, value, type->size);
}
