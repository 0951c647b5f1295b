/* Keeping Python's twin away from the target's code. Until the program's first line it can still
 * start again under qemu. After that it stops, since a build could swallow an ImportError. */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "wrappers/shim/shim.h"

/* Of Python's C interface, which is the same in each version. */
typedef struct python_object object;
typedef int audit_hook(const char *event, object *arguments, void *data);
enum { FILE_INPUT = 257 };
#define WEAK __attribute__((weak))
WEAK int PySys_AddAuditHook(audit_hook *hook, void *data);
WEAK object *Py_CompileString(const char *source, const char *name, int start);
WEAK object *PyEval_EvalCode(object *code, object *globals, object *locals);
WEAK object *PyEval_GetBuiltins(void);
WEAK object *Py_BuildValue(const char *format, ...);
WEAK object *PyDict_GetItemString(object *dictionary, const char *key);
WEAK object *PyObject_CallFunction(object *function, const char *format, ...);
WEAK int PyObject_IsTrue(object *value);

static bool has_begun;

static _Noreturn void give_up(const char *action, const char *what)
{
	char *const *command = shim_message()->python->restart_command;

	if (!has_begun)
		execv(command[0], command);
	shim_stop(action, what);
}

static bool serves(const char *event, object *arguments)
{
	const struct python_message *message = shim_message()->python;
	object *code = message->source ? Py_CompileString(message->source, "<crossbox>", FILE_INPUT)
				       : NULL;
	object *names = Py_BuildValue("{sOss}", "__builtins__", PyEval_GetBuiltins(), "__name__",
				      "crossbox");

	if (!code || !names || !PyEval_EvalCode(code, names, names))
		return false;

	object *answer = PyObject_CallFunction(PyDict_GetItemString(names, "serves"), "sOs", event,
					       arguments, message->modules);

	return answer && PyObject_IsTrue(answer) == 1;
}

static int on_event(const char *event, object *arguments, void *data)
{
	static const char start[] = "cpython.run_";

	(void)data;
	if (!has_begun && strncmp(event, start, sizeof(start) - 1) == 0) {
		if (!serves(event, arguments))
			give_up("start", "this program");
		has_begun = true;
	}
	if (strcmp(event, "ctypes.dlsym") == 0)
		give_up("call", "C functions through ctypes");
	return 0;
}

__attribute__((constructor)) static void begin_auditing(void)
{
	if (shim_message()->python &&
	    (!PySys_AddAuditHook || PySys_AddAuditHook(on_event, NULL) < 0))
		give_up("watch", "its imports");
}

void *shim_python_dlopen(const char *path, int flags, void *(*open)(const char *, int))
{
	const struct python_message *message = shim_message()->python;
	char real[PATH_MAX], twin[PATH_MAX];
	size_t length = strlen(message->modules);

	if (!realpath(path, real) || strncmp(real, message->modules, length) != 0 ||
	    real[length] != '/')
		give_up("load", path);

	const char *name = real + length, *triplet = strstr(name, message->triplet);
	void *module = NULL;

	if (triplet &&
	    snprintf(twin, sizeof(twin), "%s%.*s%s%s", message->twin_modules, (int)(triplet - name),
		     name, message->twin_triplet, triplet + strlen(message->triplet)) < PATH_MAX)
		module = open(twin, flags);
	if (!module)
		give_up("load", path);
	return module;
}
