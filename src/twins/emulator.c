#include "twins/products.h"

#define VARIABLE_PREFIX "QEMU_"
#define MODEL_LINE "model name\t: ARMv%d Processor rev %d (%s)\n"

static char *find(const struct elf_file *file, const char *text, uint64_t *address)
{
	*address = elf_file_find(file, text, strlen(text), *address);
	return *address ? elf_file_text(file, *address) : NULL;
}

/* Hiding the variables would not do: the program is to get them, and qemu's option for setting one
 * cannot carry a comma. So QEMU_CPU becomes QEMU-CPU, and so on. */
static bool rename_variables(struct elf_file *qemu)
{
	uint64_t address = 0;
	bool is_changed = false;

	for (char *name; (name = find(qemu, VARIABLE_PREFIX, &address));) {
		if (name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")])
			continue;
		name[strlen(VARIABLE_PREFIX) - 1] = '-';
		is_changed = true;
	}
	return is_changed;
}

/* Its conversions are the last of their format, so the others keep their arguments. */
static bool drop_model_line(struct elf_file *qemu)
{
	uint64_t address = 0;
	char *line = find(qemu, MODEL_LINE, &address);
	const char *rest = line ? line + strlen(MODEL_LINE) : NULL;

	if (!rest || strchr(rest, '%'))
		return false;
	memmove(line, rest, strlen(rest) + 1);
	return true;
}

bool emulator_adapt(struct elf_file *qemu, const struct arch *arch)
{
	bool is_changed = rename_variables(qemu);

	return (arch->elf_machine == EM_AARCH64 && drop_model_line(qemu)) || is_changed;
}

const char *emulator_folder(const struct layer *layer)
{
	const char *role = layer_text(layer, "role");

	if (equal(role, GPU_EMULATOR_ROLE))
		return path_join(layer_place(layer),
				 equal(layer->source, "conda") ? "bin" : "usr/bin");
	return equal(role, "emulator") || equal(role, TUNED_EMULATOR_ROLE) ? layer_place(layer)
									   : NULL;
}
