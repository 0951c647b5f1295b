/* Both machines lay data out alike, but for long double. They differ in how they pass it. */
#include "twins/gpu/libraries.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

enum { WORD = 8, MOST_FLOATS = 4, SMALL_STRUCT = MOST_FLOATS * WORD, MOST_DEPTH = 3 };

struct reader {
	struct list *types;
	struct list known; /* of struct known */
	const char *refusal;
	bool is_cxx;
	int depth; /* of callbacks in callbacks, and of pointers to pointers */
};

struct known {
	Dwarf_Off place;
	struct glue_span types;
};

/* What a value holds. */
struct contents {
	struct list functions; /* of struct glue_type */
	size_t float_size;
	bool is_mixed, is_misaligned;
	unsigned integer_words; /* a bit for each of the first two */
};

/* The member of a union that is being read, and the enumeration that comes before the union. */
struct choice {
	const char *member; /* NULL outside a union; "" if no tag can tell */
	bool has_tag;
	Dwarf_Die tag;
	size_t tag_offset;
};

struct shape {
	size_t floats, alignment;
};

static void refuse(struct reader *reader, const char *reason)
{
	if (!reader->refusal)
		reader->refusal = reason;
}

static size_t number_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value = 0;

	dwarf_formudata(dwarf_attr(die, name, &attribute), &value);
	return value;
}

static size_t size_of(Dwarf_Die *type)
{
	Dwarf_Word size = 0;

	dwarf_aggregate_size(type, &size);
	return size;
}

static size_t larger(size_t one, size_t other)
{
	return one > other ? one : other;
}

/* Its type, past typedefs and qualifiers. False for void. `is_const` may be NULL. */
static bool type_of(Dwarf_Die *die, Dwarf_Die *type, bool *is_const)
{
	Dwarf_Attribute attribute;

	for (*type = *die; dwarf_formref_die(dwarf_attr(type, DW_AT_type, &attribute), type);) {
		int tag = dwarf_tag(type);

		if (tag == DW_TAG_const_type && is_const)
			*is_const = true;
		if (tag != DW_TAG_typedef && tag != DW_TAG_const_type &&
		    tag != DW_TAG_volatile_type && tag != DW_TAG_restrict_type &&
		    tag != DW_TAG_atomic_type)
			return true;
	}
	return false;
}

#define CHILD_EACH(child, parent)                                                                  \
	for (int more = dwarf_child(parent, &(child)); more == 0;                                  \
	     more = dwarf_siblingof(&(child), &(child)))

static struct glue_span add_types(struct reader *reader, const struct list *types)
{
	struct glue_span span = {(uint32_t)reader->types->count, (uint32_t)types->count};

	list_append(reader->types, *types);
	return span;
}

static struct glue_span read_signature(struct reader *reader, Dwarf_Die *function);
static struct shape read_contents(struct reader *reader, Dwarf_Die *type, size_t offset,
				  struct choice choice, struct contents *contents);

static const char *plain_name(const char *name)
{
	return lower_case(text_replace(name, "_", ""));
}

/* As the member `host` goes with cudaGraphNodeTypeHost, or with CU_GRAPH_NODE_TYPE_HOST. */
static bool find_tag(struct choice *choice, struct glue_type *part)
{
	Dwarf_Die value;
	size_t matches = 0;

	if (!choice->has_tag || !*choice->member)
		return false;
	CHILD_EACH(value, &choice->tag)
	{
		if (has_suffix(plain_name(dwarf_diename(&value)), plain_name(choice->member))) {
			part->tag = (int32_t)number_of(&value, DW_AT_const_value);
			matches++;
		}
	}
	part->has_tag = true;
	part->tag_offset = (uint32_t)choice->tag_offset;
	return matches == 1;
}

static struct contents contents_behind(struct reader *reader, Dwarf_Die *target)
{
	struct contents contents = {0};

	reader->depth++;
	if (reader->depth <= MOST_DEPTH)
		read_contents(reader, target, 0, (struct choice){0}, &contents);
	reader->depth--;
	return contents;
}

static void read_pointer(struct reader *reader, Dwarf_Die *type, size_t offset,
			 struct choice choice, struct contents *contents)
{
	Dwarf_Die target;

	if (!type_of(type, &target, NULL))
		return;

	struct glue_type *part =
		MAKE(struct glue_type, TYPE_FUNCTION, .size = WORD, .offset = (uint32_t)offset);

	if (dwarf_tag(&target) == DW_TAG_subroutine_type)
		part->parts = read_signature(reader, &target);
	else if (!contents_behind(reader, &target).functions.count)
		return;
	else if (offset)
		part->kind = TYPE_ONLY_NULL;
	else
		refuse(reader, "a function pointer lies behind two other pointers");
	if (choice.member && !find_tag(&choice, part))
		refuse(reader, "a function pointer lies in a union, and no tag tells when");
	list_add(&contents->functions, part);
}

static struct shape read_scalar(struct reader *reader, Dwarf_Die *type, size_t offset,
				struct contents *contents)
{
	size_t encoding = number_of(type, DW_AT_encoding), size = size_of(type);
	size_t floats = encoding == DW_ATE_complex_float ? 2 : encoding == DW_ATE_float;
	size_t unit = floats ? size / floats : size;

	if (floats && unit != sizeof(float) && unit != sizeof(double))
		refuse(reader, "it uses a floating-point type that x86_64 has in another form");
	contents->is_mixed |= !floats || (contents->float_size && contents->float_size != unit);
	contents->is_misaligned |= !unit || offset % unit;
	if (floats)
		contents->float_size = unit;
	else if (offset < 2UL * WORD)
		contents->integer_words |= (size > WORD ? 3U : 1U) << offset / WORD;
	return (struct shape){floats, unit};
}

static struct shape read_array(struct reader *reader, Dwarf_Die *type, size_t offset,
			       struct choice choice, struct contents *contents)
{
	size_t functions = contents->functions.count, end = offset + size_of(type);
	struct shape shape = {0, 1};
	Dwarf_Die element;

	/* Neither machine passes a vector as an array. */
	contents->is_misaligned |= dwarf_hasattr(type, DW_AT_GNU_vector);
	if (!type_of(type, &element, NULL) || !size_of(&element))
		return shape;
	for (size_t at = offset; at < end; at += size_of(&element)) {
		struct shape one = read_contents(reader, &element, at, choice, contents);

		shape = (struct shape){shape.floats + one.floats, one.alignment};
		if (at > SMALL_STRUCT && contents->functions.count == functions)
			break;
	}
	return shape;
}

/* The alignment is its members' alone. */
static struct shape read_members(struct reader *reader, Dwarf_Die *type, size_t offset,
				 struct choice choice, struct contents *contents)
{
	bool is_union = dwarf_tag(type) == DW_TAG_union_type;
	struct shape shape = {0, 1};
	Dwarf_Die member, inner;

	if (text_matches(dwarf_diename(type) ? dwarf_diename(type) : "", "_IO_FILE|__va_list"))
		refuse(reader, "it takes a FILE or a va_list, and each side has its own C library");
	CHILD_EACH(member, type)
	{
		if (dwarf_tag(&member) != DW_TAG_member || !type_of(&member, &inner, NULL))
			continue;

		size_t at = offset + number_of(&member, DW_AT_data_member_location);
		struct choice within = choice;

		/* A bit-field counts as the whole unit that it lies in. */
		if (dwarf_hasattr(&member, DW_AT_data_bit_offset) && size_of(&inner))
			at += number_of(&member, DW_AT_data_bit_offset) / 8 / size_of(&inner) *
			      size_of(&inner);
		if (is_union)
			within.member = !choice.member && dwarf_diename(&member)
						? dwarf_diename(&member)
						: "";
		if (!is_union && !choice.member && !choice.has_tag &&
		    dwarf_tag(&inner) == DW_TAG_enumeration_type && size_of(&inner) == sizeof(int))
			choice = (struct choice){NULL, true, inner, at};

		struct shape one = read_contents(reader, &inner, at, within, contents);

		shape.floats =
			is_union ? larger(shape.floats, one.floats) : shape.floats + one.floats;
		shape.alignment = larger(larger(shape.alignment, one.alignment),
					 larger(number_of(&member, DW_AT_alignment),
						number_of(&inner, DW_AT_alignment)));
	}
	return shape;
}

static struct shape read_contents(struct reader *reader, Dwarf_Die *type, size_t offset,
				  struct choice choice, struct contents *contents)
{
	switch (dwarf_tag(type)) {
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
		return read_members(reader, type, offset, choice, contents);
	case DW_TAG_array_type:
		return read_array(reader, type, offset, choice, contents);
	case DW_TAG_pointer_type:
		read_pointer(reader, type, offset, choice, contents);
		return read_scalar(reader, type, offset, contents);
	default:
		return read_scalar(reader, type, offset, contents);
	}
}

static bool is_text(Dwarf_Die *pointer)
{
	Dwarf_Die target;
	bool is_const = false;

	return dwarf_tag(pointer) == DW_TAG_pointer_type && type_of(pointer, &target, &is_const) &&
	       is_const && equal(dwarf_diename(&target), "char");
}

static struct glue_type describe_pointer(struct reader *reader, Dwarf_Die *type)
{
	struct glue_type pointer = {is_text(type) ? TYPE_TEXT : TYPE_INTEGER, .size = WORD};
	Dwarf_Die target;

	if (!type_of(type, &target, &pointer.is_const))
		return pointer;
	if (dwarf_tag(&target) == DW_TAG_subroutine_type)
		return (struct glue_type){TYPE_FUNCTION, .size = WORD,
					  .parts = read_signature(reader, &target)};
	if (is_text(&target) && !pointer.is_const)
		pointer.kind = TYPE_TEXT_PLACE;

	struct contents contents = contents_behind(reader, &target);

	if (!contents.functions.count)
		return pointer;
	return (struct glue_type){TYPE_HOLDER, .is_const = pointer.is_const,
				  .size = (uint32_t)size_of(&target),
				  .parts = add_types(reader, &contents.functions)};
}

static struct glue_type describe_value(struct reader *reader, Dwarf_Die *type)
{
	struct contents contents = {0};
	struct shape shape = read_contents(reader, type, 0, (struct choice){0}, &contents);
	size_t size = size_of(type), encoding = number_of(type, DW_AT_encoding);
	size_t alignment = larger(shape.alignment, number_of(type, DW_AT_alignment));
	struct glue_type value = {
		TYPE_STRUCT,
		/* A plain char is signed for the native side. */
		.is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char ||
			     equal(dwarf_diename(type), "char"),
		.sse_words = (uint8_t)(size <= 2UL * WORD ? ~contents.integer_words & 3 : 0),
		.arm_alignment = (uint8_t)shape.alignment,
		.native_alignment = (uint8_t)alignment,
		.size = (uint32_t)size,
		.parts = add_types(reader, &contents.functions),
	};
	bool is_scalar =
		dwarf_tag(type) == DW_TAG_base_type || dwarf_tag(type) == DW_TAG_enumeration_type;

	if (!contents.is_mixed && shape.floats <= MOST_FLOATS &&
	    shape.floats * contents.float_size == size)
		value.float_size = (uint8_t)contents.float_size;
	if (is_scalar && shape.floats < 2 && size <= WORD)
		value.kind = shape.floats ? TYPE_FLOAT : TYPE_INTEGER;
	/* x86_64 gives a second word that is all padding no register. */
	if (!size || contents.is_misaligned || alignment > 2UL * WORD ||
	    (size == 2UL * WORD && alignment > WORD && !(contents.integer_words & 2) &&
	     shape.floats * contents.float_size <= WORD))
		refuse(reader,
		       "it passes a vector, or a struct that is packed, empty or over-aligned");
	return value;
}

/* Of a parameter, or of a function's result. */
static struct glue_type *describe(struct reader *reader, Dwarf_Die *die)
{
	struct glue_type *described = NEW(struct glue_type);
	Dwarf_Die type;

	if (type_of(die, &type, NULL))
		*described = dwarf_tag(&type) == DW_TAG_pointer_type
				     ? describe_pointer(reader, &type)
				     : describe_value(reader, &type);
	if (described->size > MOST_STRUCT_BYTES)
		refuse(reader, "it passes too large a struct");
	return described;
}

static struct glue_span read_signature(struct reader *reader, Dwarf_Die *function)
{
	struct known *known = NEW(struct known);
	struct list types = {0};
	Dwarf_Die parameter;

	LIST_EACH (const struct known, earlier, reader->known)
		if (earlier->place == dwarf_dieoffset(function))
			return earlier->types;
	if (reader->depth > MOST_DEPTH) {
		refuse(reader, "its callbacks are nested too deeply");
		return known->types;
	}
	reader->depth++;
	list_add(&types, describe(reader, function));
	if (((struct glue_type *)types.items[0])->kind == TYPE_HOLDER)
		refuse(reader, "it returns a pointer to function pointers");
	CHILD_EACH(parameter, function)
	{
		if (dwarf_tag(&parameter) == DW_TAG_formal_parameter)
			list_add(&types, describe(reader, &parameter));
		else if (dwarf_tag(&parameter) == DW_TAG_unspecified_parameters &&
			 (reader->is_cxx || dwarf_hasattr(function, DW_AT_prototyped)))
			refuse(reader, "it takes a variable number of arguments");
	}
	reader->depth--;
	if (types.count > MOST_ARGUMENTS)
		refuse(reader, "it takes too many arguments");
	*known = (struct known){dwarf_dieoffset(function), add_types(reader, &types)};
	if (!reader->refusal)
		list_add(&reader->known, known);
	return known->types;
}

static void read_unit(struct reader *reader, Dwarf_Die *unit, struct list *signatures)
{
	Dwarf_Die die, pointer, function;

	reader->is_cxx = dwarf_srclang(unit) == DW_LANG_C_plus_plus_14;
	CHILD_EACH(die, unit)
	{
		const char *name = dwarf_diename(&die);

		if (name && !(dwarf_tag(&die) == DW_TAG_typedef && after_prefix(name, "PFN_")))
			name = after_prefix(name, POINTER_PREFIX);
		if (!name || !type_of(&die, &pointer, NULL) ||
		    !type_of(&pointer, &function, NULL) ||
		    dwarf_tag(&function) != DW_TAG_subroutine_type)
			continue;
		reader->refusal = NULL;

		struct glue_span types = read_signature(reader, &function);

		list_add(signatures,
			 MAKE(struct signature, format("%s", name), reader->refusal, types));
	}
}

int signatures_read(const char *file, struct list *signatures, struct list *types,
		    struct error *err)
{
	AUTO_CLOSE int fd = open(file, O_RDONLY | O_CLOEXEC);
	Dwarf *dwarf = dwarf_begin(fd, DWARF_C_READ);
	struct reader reader = {.types = types};
	Dwarf_Die unit;

	if (!dwarf)
		return fail(err,
			    "--gpu: cannot read the types that the box's gcc wrote: %s\n"
			    "take a box with gcc 7 or later",
			    dwarf_errmsg(-1));
	for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;)
		read_unit(&reader, &unit, signatures);
	dwarf_end(dwarf);
	return 0;
}
