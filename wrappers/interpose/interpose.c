#include "wrappers/interpose/interpose.h"

#include "wrappers/interpose/calls.h"

/* From the kernel's interface, which musl's headers do not hold. */
struct instruction {
	uint16_t code;
	uint8_t if_true, if_false;
	uint32_t value;
};
enum { LOAD = 0x20, IF_EQUAL = 0x15, RETURN = 0x06 };
enum { AT_NUMBER = 0, AT_ARCH = 4, AT_ADDRESS = 8, AT_ARGUMENTS = 16 };
enum { ALLOW = 0x7fff0000, TRAP = 0x30000 | TRAP_MARK, FAIL = 0x50000 };
enum { SET_FILTER = 1, NO_MITIGATIONS = 4, MOST_INSTRUCTIONS = 250 };
#define ARCH_X86_64 0xc000003eU

/* The first two are all that a run with namespaces needs. */
static const struct call_row *const tables[] = {signal_calls, exec_calls, file_calls,
						attribute_calls, socket_calls};
static const struct path_map *map;
static const char *map_name;

static void serve(long number, ucontext_t *context)
{
	greg_t *registers = context->uc_mcontext.gregs;
	struct call call = {map,
			    map_name,
			    number,
			    {registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
			     registers[REG_R10], registers[REG_R8], registers[REG_R9]},
			    .context = context};

	TABLE_EACH (table, tables)
		for (const struct call_row *row = *table; row->serve && !call.row; row++)
			if (row->number == number)
				call.row = row;
	registers[REG_RAX] = call.row ? call.row->serve(&call) : -ENOSYS;
}

static struct instruction *add(struct instruction *end, uint16_t code, uint32_t value,
			       uint8_t skipped)
{
	*end = (struct instruction){code, 0, skipped, value};
	return end + 1;
}

/* To a program the broker's descriptor is not open. */
static struct instruction *keep_broker(struct instruction *end)
{
	static const struct {
		uint32_t number, argument;
	} calls[] = {{SYS_close, 0}, {SYS_fcntl, 0}, {SYS_ioctl, 0}, {SYS_dup2, 1}, {SYS_dup3, 1}};

	TABLE_EACH (call, calls) {
		end = add(end, IF_EQUAL, call->number, 4);
		end = add(end, LOAD, AT_ARGUMENTS + 8 * call->argument, 0);
		end = add(end, IF_EQUAL, (uint32_t)map->broker, 1);
		end = add(end, RETURN, FAIL | EBADF, 0);
		end = add(end, RETURN, ALLOW, 0);
	}
	return end;
}

/* The number is tested first, so that the kernel can tell beforehand which calls always pass. */
static long install_filter(void)
{
	struct instruction code[MOST_INSTRUCTIONS], *end = code, *first;

	end = add(end, LOAD, AT_ARCH, 0);
	*end++ = (struct instruction){IF_EQUAL, 1, 0, ARCH_X86_64};
	end = add(end, RETURN, ALLOW, 0);
	end = add(end, LOAD, AT_NUMBER, 0);
	if (map->count)
		end = keep_broker(end);
	first = end;
	for (size_t i = 0; i < (map->count ? COUNT_OF(tables) : 2); i++)
		for (const struct call_row *row = tables[i]; row->serve; row++)
			end = add(end, IF_EQUAL, (uint32_t)row->number, 0);
	for (struct instruction *test = first; test < end; test++)
		test->if_true = (uint8_t)(end - test);
	end = add(end, RETURN, ALLOW, 0);
	end = add(end, LOAD, AT_ADDRESS, 0);
	end = add(end, IF_EQUAL, (uint32_t)(uintptr_t)gate_return, 3);
	end = add(end, LOAD, AT_ADDRESS + 4, 0);
	end = add(end, IF_EQUAL, 0, 1);
	end = add(end, RETURN, ALLOW, 0);
	end = add(end, RETURN, TRAP, 0);

	const struct {
		unsigned short count;
		const struct instruction *code;
	} program = {(unsigned short)(end - code), code};

	return GATE(SYS_seccomp, SET_FILTER, NO_MITIGATIONS, (long)&program);
}

int interpose_begin(const char *map_file, bool installs_filter, struct error *err)
{
	long fd = GATE(SYS_open, (long)map_file, O_RDONLY | O_CLOEXEC);
	long result = fd < 0 ? fd : GATE(SYS_mmap, 0, sizeof(*map), PROT_READ, MAP_PRIVATE, fd, 0);

	GATE(SYS_close, fd);
	if (result >= 0) {
		map = (const struct path_map *)result;
		map_name = map_file;
		result = signals_begin(serve);
	}
	if (result == 0 && installs_filter)
		result = install_filter();
	if (result == 0)
		return 0;
	error_set(err, (int)-result, "cannot set up the run's %s",
		  map ? "seccomp filter" : map_file);
	return advise(err, "see what `crossbox doctor` says of this machine");
}

bool interpose_is_active(void)
{
	return map;
}

void interpose_keep_map(void)
{
	if (map)
		map = memcpy(NEW(struct path_map), map,
			     offsetof(struct path_map, texts) + map->text_size);
}

void interpose_name_program(const char *path)
{
	char real[PATH_MAX];

	if (map && realpath(path, real))
		stpcpy(own_program, real);
}
