/* qemu's plugin interface, and the bridge's own state. */
#include <pthread.h>
#include <stdarg.h>

#include "wrappers/gpu/bridge.h"
#include "wrappers/protocol/shim.h"

enum { ARM_SIGACTION = 134 };

typedef void syscall_watcher(uint64_t id, unsigned processor, int64_t number, uint64_t first,
			     uint64_t second);
EXPORTED void qemu_plugin_register_vcpu_syscall_cb(uint64_t id, syscall_watcher *watcher);
EXPORTED int qemu_plugin_version = 2;

/* pthread_atfork is not in the shared C library. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
EXPORTED int __register_atfork(void (*before)(void), void (*parent)(void), void (*child)(void),
			       void *owner);

struct bridge bridge;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void bridge_stop(const char *pattern, ...)
{
	char text[2 * PATH_MAX];
	va_list rest;

	va_start(rest, pattern);
	vsnprintf(text, sizeof(text), pattern, rest);
	va_end(rest);

	char *remedy = strchrnul(text, '\n');

	dprintf(STDERR_FILENO, "crossbox: %.*s\n%s%s%s", (int)(remedy - text), text,
		*remedy ? "  " : "", *remedy ? remedy + 1 : "", *remedy ? "\n" : "");
	_exit(STATUS_FAILED);
}

void *bridge_allocate(size_t size)
{
	void *memory = calloc(1, size);

	if (!memory)
		bridge_stop("--gpu: out of memory");
	return memory;
}

void bridge_lock(void)
{
	pthread_mutex_lock(&lock);
}

void bridge_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

static void begin_child(void)
{
	bridge_unlock();
	callbacks_forget_workers();
}

void bridge_serve(enum request_kind kind, struct request *request)
{
	switch (kind) {
	case REQUEST_SEARCH:
		object_search(request->path, request->other_path);
		break;
	case REQUEST_LOADED:
		object_loaded(*request->path ? request->path : bridge.message->program,
			      request->base);
		break;
	case REQUEST_WORK:
		callbacks_work();
	default:
		process_share_environment(request->environment);
		call_forward(request->registers);
		process_expose_heap();
		process_flush_output();
	}
}

static void on_syscall(uint64_t id, unsigned processor, int64_t number, uint64_t first,
		       uint64_t second)
{
	(void)id;
	(void)processor;
	if (number == BRIDGE_SYSCALL)
		stack_enter((struct request *)first);
	else if (number == ARM_SIGACTION && second)
		signals_note_action(first, (const uint64_t *)second);
}

/* The target's LD_* variables were hidden from qemu's own loader. */
__attribute__((constructor)) static void show_variables(void)
{
	for (char **variable = environ; *variable; variable++)
		if (**variable == HIDDEN_L)
			**variable = 'L';
}

/* A lock of edition 2 pins qemu 7.2, which takes only the first version of the same interface. */
__attribute__((constructor)) static void choose_version(void)
{
	if (!dlsym(RTLD_DEFAULT, "qemu_plugin_read_register"))
		qemu_plugin_version = 1;
}

EXPORTED int qemu_plugin_install(uint64_t id, const void *about, int argc, char **argv)
{
	(void)about;
	(void)argc;
	(void)argv;
	bridge.message = (const struct bridge_message *)getauxval(AT_SHIM_MESSAGE);
	process_prepare();
	__register_atfork(bridge_lock, bridge_unlock, begin_child, NULL);
	qemu_plugin_register_vcpu_syscall_cb(id, on_syscall);
	return 0;
}
