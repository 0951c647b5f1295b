/* Functions for rustc's twin that call procedural macros under qemu: see protocol/macros.h. */
#include <spawn.h>
#include <sys/wait.h>

#include "wrappers/shim/macros.h"

enum { ENTRY_BYTES = 16 };

static int server = -1;
static pid_t server_pid;
static struct rust_macro macros[MOST_MACROS];
static size_t macro_count;
static char counters[COUNTER_BYTES] __attribute__((aligned(8)));

static void start_server(void)
{
	char *const *command = shim_message()->restart->command;
	char number[sizeof(MACROS_VARIABLE) + 16];
	size_t count = 0;
	int ends[2];

	while (environ[count])
		count++;

	char *variables[count + 3];

	need(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 &&
	     fcntl(ends[1], F_SETFD, 0) == 0);
	snprintf(number, sizeof(number), MACROS_VARIABLE "=%d", ends[1]);
	variables[0] = shim_message()->macros_preload;
	variables[1] = number;
	memcpy(variables + 2, environ, (count + 1) * sizeof(*environ));
	need(posix_spawn(&server_pid, command[0], NULL, NULL, command, variables) == 0);
	close(ends[1]);
	server = ends[0];
}

/* A macro may still write something as its process ends. */
__attribute__((destructor)) static void end_server(void)
{
	if (server >= 0 && close(server) == 0)
		waitpid(server_pid, NULL, 0);
}

__attribute__((used)) static struct rust_buffer run_macro(unsigned place, struct rust_call call)
{
	struct rust_buffer bytes = call.input;
	struct frame frame;

	need(frame_send(server, FRAME_RUN, place, bytes.data, bytes.size));
	for (;;) {
		need(frame_receive(server, &frame, &bytes));
		if (frame.kind == FRAME_OUTPUT)
			return bytes;
		bytes = call.ask(call.compiler, bytes);
		need(frame_send(server, FRAME_ANSWER, 0, bytes.data, bytes.size));
	}
}

/* rustc does not tell a macro's function which macro it is, so each has an entry that adds that.
 * The call itself lies on the stack, and the place for the result is in %rdi. */
extern const char macro_entries[] __attribute__((visibility("hidden")));
_Static_assert(MOST_MACROS == 1024 && ENTRY_BYTES == 16, "as in the next lines");
__asm__(".pushsection .text.macros, \"ax\"; .balign 16; macro_entries: .set place, 0;"
	".rept 1024; mov $place, %esi; jmp run_macro; .balign 16; .set place, place + 1; .endr;"
	".popsection");

static void *get_counters(void)
{
	return counters;
}

static void add_attribute(struct rust_slice *attributes, struct rust_slice name)
{
	struct rust_slice *names =
		realloc(attributes->items, (attributes->count + 1) * sizeof(name));

	need(names);
	names[attributes->count] = name;
	*attributes = (struct rust_slice){names, attributes->count + 1};
}

/* Their names stay allocated, as they would in a library. */
static struct rust_slice receive_macros(void)
{
	size_t first = macro_count;
	struct rust_buffer bytes;
	struct frame frame;

	for (;;) {
		bytes = EMPTY_BUFFER;
		need(frame_receive(server, &frame, &bytes));

		struct rust_slice name = {bytes.data, bytes.size};

		if (frame.kind == FRAME_LOADED)
			break;
		if (frame.kind == FRAME_ATTRIBUTE)
			add_attribute(&macros[macro_count - 1].derive.attributes, name);
		else /* Rust takes a null pointer for no slice at all. */
			macros[macro_count++] = (struct rust_macro){
				frame.number, name, .derive.attributes.items = malloc(1)};
	}
	if (!first)
		memcpy(counters, bytes.data, bytes.size);
	for (size_t i = first; i < macro_count; i++)
		*client_of(&macros[i]) =
			(struct rust_client){frame.number ? (void *)get_counters : counters,
					     (void *)(macro_entries + i * ENTRY_BYTES)};
	bytes.drop(bytes);
	return (struct rust_slice){macros + first, macro_count - first};
}

struct rust_slice macros_load(const char *path, const char *name)
{
	char order[PATH_MAX + NAME_BYTES];
	int size = snprintf(order, sizeof(order), "%s%c%s", path, '\0', name);

	if (server < 0)
		start_server();
	need(frame_send(server, FRAME_LOAD, 0, order, (size_t)size + 1));
	return receive_macros();
}
