/* Runs procedural macros for rustc's twin: see wrappers/protocol/macros.h. At anything unforeseen
 * it just ends, and the whole compile is then repeated under qemu.
 *
 * Built without a C library's headers and files. */
long send(int socket, const void *data, unsigned long size, int flags);
long recv(int socket, void *data, unsigned long size, int flags);

#include "wrappers/protocol/macros.h"
#include "wrappers/qemu/guest/calls.h"

enum { BINDS_LAZILY = 1, SET_FLAGS = 2, NOT_INHERITED = 1, PATH_MAX = 4096 };
#define NEXT_LIBRARY ((void *)-1L)

extern char **environ;
void *dlopen(const char *path, int flags);
void *dlsym(void *library, const char *name);
char *getenv(const char *name);
int unsetenv(const char *name);
char *getcwd(char *path, unsigned long size);
_Noreturn void _exit(int status);

static int twin;
static struct rust_client clients[MOST_MACROS];
static unsigned client_count;

static void tell(enum frame_kind kind, unsigned number, const void *data, size_t size)
{
	if (!frame_send(twin, kind, number, data, size))
		_exit(1);
}

static unsigned long mix(unsigned long hash, const char *text)
{
	do
		hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
	while (*text++);
	return hash;
}

/* A macro may set a variable for env!, or change the folder. The twin would not hear of either. */
static void check_surroundings(void)
{
	static unsigned long first;
	char folder[PATH_MAX];
	unsigned long hash = mix(1, getcwd(folder, sizeof(folder)) ? folder : "");

	for (char **variable = environ; variable && *variable; variable++)
		hash = mix(hash, *variable);
	if (first && hash != first)
		_exit(1);
	first = hash;
}

static void describe(struct rust_macro *macro)
{
	if (client_count == MOST_MACROS)
		_exit(1);
	clients[client_count++] = *client_of(macro);
	tell(FRAME_MACRO, macro->kind, macro->name.items, macro->name.count);
	for (size_t i = 0; macro->kind == RUST_DERIVE && i < macro->derive.attributes.count; i++) {
		const struct rust_slice *names = macro->derive.attributes.items;

		tell(FRAME_ATTRIBUTE, 0, names[i].items, names[i].count);
	}
}

static void load(const char *path)
{
	void *library = dlopen(path, BINDS_LAZILY);
	const struct rust_slice *macros =
		library ? dlsym(library, path + __builtin_strlen(path) + 1) : NULL;

	if (!macros)
		_exit(1);
	check_surroundings();
	for (size_t i = 0; i < macros->count; i++)
		describe((struct rust_macro *)macros->items + i);
	if (!macros->count) {
		tell(FRAME_LOADED, false, "", 0);
		return;
	}

	/* Each counter starts at 1, which is no instruction. */
	void *counters = client_of(macros->items)->counters;
	bool is_function = *(unsigned *)counters != 1;

	tell(FRAME_LOADED, is_function, is_function ? ((void *(*)(void))counters)() : counters,
	     COUNTER_BYTES);
}

static struct rust_buffer ask_twin(void *compiler, struct rust_buffer bytes)
{
	struct frame frame;

	(void)compiler;
	tell(FRAME_QUESTION, 0, bytes.data, bytes.size);
	/* A macro that has another one expanded needs a second thread. */
	if (!frame_receive(twin, &frame, &bytes) || frame.kind != FRAME_ANSWER)
		_exit(1);
	return bytes;
}

static int serve(int argc, char **argv, char **variables)
{
	const char *number = getenv(MACROS_VARIABLE);
	struct rust_buffer bytes = EMPTY_BUFFER;
	struct frame frame;

	(void)argc;
	(void)argv;
	(void)variables;
	if (!number)
		return 1;
	twin = (int)take_number(&number);
	call(FCNTL, twin, SET_FLAGS, NOT_INHERITED, 0);
	unsetenv(MACROS_VARIABLE);
	unsetenv("LD_PRELOAD");
	check_surroundings();
	while (frame_receive(twin, &frame, &bytes)) {
		if (frame.kind == FRAME_LOAD) {
			load(bytes.data);
			continue;
		}
		bytes = clients[frame.number].run((struct rust_call){bytes, ask_twin, NULL, false});
		check_surroundings();
		tell(FRAME_OUTPUT, 0, bytes.data, bytes.size);
	}
	bytes.drop(bytes);
	return 0;
}

// NOLINTNEXTLINE(bugprone-reserved-identifier): the C library's
int __libc_start_main(int (*main)(int, char **, char **), int argc, char **argv, void *start,
		      void *end, void *loader_end, void *stack)
{
	__typeof__(__libc_start_main) *next = dlsym(NEXT_LIBRARY, "__libc_start_main");

	(void)main;
	return next(serve, argc, argv, start, end, loader_end, stack);
}
