/* A launch is three calls that pass only whole words. libffi works out the places of those anew in
 * each call, which takes a third of the time. So for such a function that is done once. */
#include "wrappers/gpu/bridge.h"

enum { WORD = 8, GUEST_REGISTERS = 8, NATIVE_REGISTERS = 6 };

static bool is_words(const struct glue_type *type)
{
	if (type->kind == TYPE_STRUCT)
		return type->size <= 2 * WORD && type->native_alignment <= WORD &&
		       !type->parts.count && !(type->sse_words & (type->size > WORD ? 3 : 1));
	/* A smaller integer would have to be widened. */
	return type->kind == TYPE_TEXT || (type->kind == TYPE_INTEGER && type->size >= sizeof(int));
}

/* Each of the guest's words holds its own number, so reading an argument tells where it lies. */
bool shortcut_make(struct glue_span signature, struct shortcut *shortcut)
{
	const struct glue_type *types = &bridge.types[signature.first];
	uint64_t numbers[2 * MOST_ARGUMENTS];
	struct registers guest = {.x = {0, 1, 2, 3, 4, 5, 6, 7}, .stack = (unsigned char *)numbers};
	struct arm_walk walk = {.registers = &guest};
	size_t in_registers = 0, on_stack = NATIVE_REGISTERS;

	if (types->kind != TYPE_VOID && types->kind != TYPE_INTEGER)
		return false;
	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		numbers[i] = GUEST_REGISTERS + i;
	for (size_t i = 1; i < signature.count; i++) {
		size_t count = types[i].size > WORD ? 2 : 1;
		size_t *next = in_registers + count <= NATIVE_REGISTERS ? &in_registers : &on_stack;
		uint64_t sources[2] = {0};

		if (!is_words(&types[i]) || *next + count > SHORTCUT_WORDS)
			return false;
		arm_argument(&walk, &types[i], sources);
		for (size_t word = 0; word < count; word++)
			shortcut->sources[(*next)++] = (uint8_t)sources[word];
	}
	return true;
}

void shortcut_call(const struct shortcut *shortcut, void *function, struct registers *registers)
{
	struct stacked {
		uint64_t words[SHORTCUT_WORDS - NATIVE_REGISTERS];
	};
	union {
		uint64_t all[SHORTCUT_WORDS];
		struct {
			uint64_t first[NATIVE_REGISTERS];
			struct stacked rest;
		};
	} words;

	for (size_t i = 0; i < SHORTCUT_WORDS; i++) {
		size_t source = shortcut->sources[i];

		words.all[i] = source < GUEST_REGISTERS
				       ? registers->x[source]
				       : ((uint64_t *)registers->stack)[source - GUEST_REGISTERS];
	}
	/* A function does not notice arguments beyond its own. */
	registers->x[0] = ((uint64_t(*)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
					struct stacked))function)(
		words.first[0], words.first[1], words.first[2], words.first[3], words.first[4],
		words.first[5], words.rest);
}
