/* Neither side can run the other's code, so each function pointer is exchanged. And qemu lets no
 * system call read a native library's strings, so those are copied. */
#include "wrappers/gpu/bridge.h"

static size_t room_of(const struct glue_type *type)
{
	/* A holder's pointer, and then a copy of what it points to. */
	return ((size_t)type->size + 15) / 16 * 16 + 16;
}

size_t values_room(struct glue_span signature)
{
	size_t room = 0;

	for (size_t i = 0; i < signature.count; i++)
		room += room_of(&bridge.types[signature.first + i]);
	return room;
}

void values_lay_out(struct arguments *arguments, struct glue_span signature, unsigned char *memory)
{
	arguments->types = &bridge.types[signature.first];
	arguments->count = signature.count - 1;
	arguments->result = memory;
	for (size_t i = 0; i < arguments->count; i++) {
		memory += room_of(&arguments->types[i]);
		arguments->values[i] = memory;
	}
}

static uint64_t function_for(enum side side, uint64_t address, struct glue_span signature)
{
	if (!address)
		return 0;
	if (side == SIDE_NATIVE) {
		void *own = thunk_target(address);

		return (uint64_t)(own ? own : callback_for(address, signature));
	}

	uint64_t own = callback_target((void *)address);
	struct target target = {"a function that a library gave by its address",
				.signature = signature, .address = (void *)address};

	return own ? own : thunk_for(target);
}

static void exchange_function(enum side side, const struct glue_type *type, unsigned char *place)
{
	uint64_t address;

	memcpy(&address, place, sizeof(address));
	if (address && type->kind == TYPE_ONLY_NULL)
		bridge_stop(
			"--gpu cannot forward %s: a function pointer lies behind two other pointers\n" ON_ARM,
			running_function ? running_function : "a callback");
	address = function_for(side, address, type->parts);
	memcpy(place, &address, sizeof(address));
}

static void exchange_parts(enum side side, const struct glue_type *type, unsigned char *whole)
{
	for (size_t i = 0; i < type->parts.count; i++) {
		const struct glue_type *part = &bridge.types[type->parts.first + i];

		if (!part->has_tag ||
		    memcmp(whole + part->tag_offset, &part->tag, sizeof(part->tag)) == 0)
			exchange_function(side, part, whole + part->offset);
	}
}

static void hand_over(enum side side, const struct glue_type *type, void *value)
{
	const char **text = value;

	if (type->kind == TYPE_FUNCTION)
		exchange_function(side, type, value);
	else if (type->kind == TYPE_STRUCT)
		exchange_parts(side, type, value);
	else if (type->kind == TYPE_TEXT && side == SIDE_GUEST && *text)
		*text = process_keep_text(*text);
}

void values_before_call(struct arguments *arguments, enum side callee)
{
	for (size_t i = 0; i < arguments->count; i++) {
		const struct glue_type *type = &arguments->types[i + 1];
		void **pointer = arguments->values[i];

		hand_over(callee, type, pointer);
		if (type->kind == TYPE_TEXT_PLACE && *pointer)
			arguments->before[i] = *(void **)*pointer;
		if (type->kind != TYPE_HOLDER || !*pointer)
			continue;
		if (type->is_const)
			*pointer = memcpy(pointer + 2, *pointer, type->size);
		exchange_parts(callee, type, *pointer);
	}
}

void values_after_call(struct arguments *arguments, enum side callee)
{
	enum side caller = callee == SIDE_GUEST ? SIDE_NATIVE : SIDE_GUEST;

	for (size_t i = 0; i < arguments->count; i++) {
		const struct glue_type *type = &arguments->types[i + 1];
		void **pointer = *(void **)arguments->values[i];

		if (type->kind == TYPE_HOLDER && pointer && !type->is_const)
			exchange_parts(caller, type, (unsigned char *)pointer);
		if (type->kind == TYPE_TEXT_PLACE && pointer && *pointer != arguments->before[i])
			hand_over(caller, &(struct glue_type){.kind = TYPE_TEXT}, pointer);
	}
	hand_over(caller, arguments->types, arguments->result);
}
