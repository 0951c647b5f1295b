/* From the program to a native function. */
#include "wrappers/gpu/bridge.h"

enum { CUDA_NOT_SUPPORTED = 801 };

static struct target *thunks[THUNK_COUNT];
static size_t thunk_count;

/* Only the class of each 8 bytes counts, so that is all that libffi is told. */
static ffi_type *describe_struct(const struct glue_type *type)
{
	size_t words = (type->size + 7) / 8;
	ffi_type *whole = bridge_allocate(sizeof(ffi_type) + (words + 1) * sizeof(void *));

	*whole = (ffi_type){words * 8, type->native_alignment > 8 ? type->native_alignment : 8,
			    FFI_TYPE_STRUCT, (ffi_type **)(whole + 1)};
	for (size_t i = 0; i < words; i++)
		whole->elements[i] =
			i < 2 && type->sse_words >> i & 1 ? &ffi_type_double : &ffi_type_uint64;
	return whole;
}

static ffi_type *describe(const struct glue_type *type)
{
	if (type->kind == TYPE_VOID)
		return &ffi_type_void;
	if (type->kind == TYPE_STRUCT)
		return describe_struct(type);
	if (type->kind == TYPE_FLOAT)
		return type->size == sizeof(float) ? &ffi_type_float : &ffi_type_double;
	switch (type->kind == TYPE_INTEGER ? type->size : 8) {
	case 1:
		return type->is_signed ? &ffi_type_sint8 : &ffi_type_uint8;
	case 2:
		return type->is_signed ? &ffi_type_sint16 : &ffi_type_uint16;
	case 4:
		return type->is_signed ? &ffi_type_sint32 : &ffi_type_uint32;
	default:
		return &ffi_type_uint64;
	}
}

ffi_cif *interface_make(struct glue_span signature)
{
	ffi_cif *interface = bridge_allocate(sizeof(ffi_cif) + signature.count * sizeof(void *));
	ffi_type **types = (ffi_type **)(interface + 1);

	for (size_t i = 0; i < signature.count; i++)
		types[i] = describe(&bridge.types[signature.first + i]);
	if (ffi_prep_cif(interface, FFI_DEFAULT_ABI, signature.count - 1, *types, types + 1) !=
	    FFI_OK)
		bridge_stop("--gpu: libffi refuses a function's types");
	return interface;
}

static struct target *complete(struct target target)
{
	if (!target.refusal) {
		target.interface = interface_make(target.signature);
		target.has_shortcut = !(target.function && target.function->role != ROLE_PLAIN) &&
				      shortcut_make(target.signature, &target.shortcut);
	}
	return memcpy(bridge_allocate(sizeof(target)), &target, sizeof(target));
}

uint64_t thunk_for(struct target target)
{
	size_t i = 0;

	bridge_lock();
	while (i < thunk_count &&
	       (thunks[i]->address != target.address || thunks[i]->function != target.function))
		i++;
	if (i == THUNK_COUNT)
		bridge_stop("--gpu: the program has got more than %d function pointers\n" ON_ARM,
			    THUNK_COUNT);
	if (i == thunk_count)
		thunks[thunk_count++] = complete(target);
	bridge_unlock();
	return bridge.services->thunks + i * THUNK_SIZE;
}

void *thunk_target(uint64_t address)
{
	uint64_t index = (address - bridge.services->thunks) / THUNK_SIZE;

	return index < THUNK_COUNT && thunks[index] ? thunks[index]->address : NULL;
}

static struct target target_of(const struct loaded_glue *glue, const struct glue_function *function)
{
	return (struct target){glue->texts + function->name, function,
			       function->refusal ? glue->texts + function->refusal : NULL,
			       .signature = {glue->first_type + function->signature.first,
					     function->signature.count}};
}

static struct target *bind(struct module *module, const char *name)
{
	if (module->library && module->library->kind == LIBRARY_REFUSED)
		return complete((struct target){name, .refusal = "its library has no twin"});

	const struct glue_function *function = glue_export(module_glue(module), name);
	struct target target = function ? target_of(module->glue, function)
					: (struct target){name, .refusal = UNDECLARED};

	if (!target.refusal && !(target.address = dlsym(module_open(module), name)))
		target.refusal = "the x86_64 build lacks it";
	target.release = module->glue->head->release;
	return complete(target);
}

/* The newest form of the driver's function that `version` knows. */
static const struct glue_function *find_form(const char *name, uint32_t version)
{
	const struct loaded_glue *glue = driver_glue();
	const struct glue_function *best = NULL;

	for (size_t i = glue->head->export_count; i < glue->head->function_count; i++) {
		const struct glue_function *each = &glue->functions[i];

		if (each->version <= version && (!best || each->version > best->version) &&
		    equal(glue->texts + each->name, name))
			best = each;
	}
	return best;
}

/* A driver may have forms that are newer than the box's headers. */
static bool is_known_form(const struct target *lookup, const struct arguments *asked, void *address)
{
	struct arguments again = *asked;
	void *known = NULL, *place = &known;
	uint64_t version = driver_glue()->head->newest_version, status;

	again.values[1] = &place;
	again.values[2] = &version;
	ffi_call(lookup->interface, FFI_FN(lookup->address), &status, again.values);
	return known == address;
}

static void finish_lookup(const struct target *lookup, const struct arguments *arguments)
{
	const char *name = *(const char **)arguments->values[0];
	void **place = *(void ***)arguments->values[1];

	if (*(int *)arguments->result != 0 || !name || !place || !*place)
		return;

	uint32_t newest = driver_glue()->head->newest_version;
	uint32_t version = lookup->function->role == ROLE_LOOKUP_BY_VERSION
				   ? *(uint32_t *)arguments->values[2]
				   : lookup->release;
	const struct glue_function *form = find_form(name, version);
	struct target target = {.refusal =
					"the toolkit's headers do not declare it in that version"};

	if (form && (version <= newest || (lookup->function->role == ROLE_LOOKUP_BY_VERSION &&
					   is_known_form(lookup, arguments, *place))))
		target = target_of(driver_glue(), form);
	else
		target.name = process_keep_text(name);
	target.address = *place;
	*place = (void *)thunk_for(target);
}

static void call(const struct target *target, struct registers *registers)
{
	size_t room = values_room(target->signature);
	struct arm_walk walk = {.registers = registers};
	struct arguments arguments;
	void *values[MOST_ARGUMENTS];

	values_lay_out(&arguments, target->signature, memset(alloca(room), 0, room));
	for (size_t i = 0; i < arguments.count; i++)
		arm_argument(&walk, &arguments.types[i + 1], arguments.values[i]);
	values_before_call(&arguments, SIDE_NATIVE);
	/* libffi overwrites the entries of large structs. */
	memcpy(values, arguments.values, arguments.count * sizeof(*values));
	ffi_call(target->interface, FFI_FN(target->address), arguments.result, values);
	values_after_call(&arguments, SIDE_NATIVE);
	if (target->function && target->function->role >= ROLE_LOOKUP)
		finish_lookup(target, &arguments);
	walk.is_writing = true;
	arm_result(&walk, arguments.types, arguments.result);
}

void call_forward(struct registers *registers)
{
	struct module *module = modules[(uint16_t)(registers->function >> 16) % MOST_MODULES];
	uint16_t index = (uint16_t)registers->function;
	struct target **place = module ? &module->targets[index] : &thunks[index];
	struct target *target = __atomic_load_n(place, __ATOMIC_ACQUIRE);
	const char *outer = running_function;

	if (!target && module) {
		target = bind(module, module->names[index]);
		__atomic_store_n(place, target, __ATOMIC_RELEASE);
	}
	if (!target)
		bridge_stop("--gpu: the program has called an address that no library gave it");
	if (target->function && target->function->role == ROLE_PRIVATE) {
		object_refuse(registers->link);
		registers->x[0] = CUDA_NOT_SUPPORTED;
		return;
	}
	if (target->refusal)
		bridge_stop("--gpu cannot forward %s: %s\n" ON_ARM, target->name, target->refusal);
	running_function = target->name;
	if (target->has_shortcut)
		shortcut_call(&target->shortcut, target->address, registers);
	else
		call(target, registers);
	running_function = outer;
}
