/* Keeping Python's twin to the code that data/python-twin.py admits. For any other, and for native
 * code of the target's, it starts again under qemu. */
#include "wrappers/shim/shim.h"

/* Of Python's C interface, which is the same in each version. */
typedef struct python_object object;
typedef int audit_hook(const char *event, object *arguments, void *data);
enum { FILE_INPUT = 257 };
struct arena_allocator {
	void *context;
	void *(*allocate)(void *context, size_t size);
	void (*release)(void *context, void *block, size_t size);
};
WEAK void PyObject_SetArenaAllocator(struct arena_allocator *allocator);
WEAK int PySys_AddAuditHook(audit_hook *hook, void *data);
WEAK object *Py_CompileString(const char *source, const char *name, int start);
WEAK object *PyEval_EvalCode(object *code, object *globals, object *locals);
WEAK object *PyEval_GetBuiltins(void);
WEAK object *Py_BuildValue(const char *format, ...);
WEAK object *PyDict_GetItemString(object *dictionary, const char *key);
WEAK int PyDict_SetItemString(object *dictionary, const char *key, object *value);
WEAK object *PyObject_CallFunction(object *function, const char *format, ...);
WEAK int PyObject_IsTrue(object *value);
WEAK object *PyTuple_GetItem(object *tuple, ssize_t place);
WEAK int PyUnicode_CompareWithASCIIString(object *text, const char *other);
WEAK object *PyUnicode_DecodeFSDefault(const char *text);
WEAK void PyErr_Clear(void);

static object *helper; /* its names, once it is loaded */
static __thread bool is_in_helper __attribute__((tls_model("initial-exec")));
static pid_t first_pid;

static _Noreturn void give_up(const char *action, const char *what)
{
	/* A forked worker would start the whole program a second time. */
	if (getpid() != first_pid)
		shim_stop(action, what);
	if (helper && !is_in_helper) {
		is_in_helper = true;
		PyErr_Clear();
		PyObject_CallFunction(PyDict_GetItemString(helper, "clean_up"), NULL);
	}
	shim_restart();
	shim_stop(action, what);
}

static bool load_helper(void)
{
	const struct python_message *message = shim_message()->python;
	object *code = Py_CompileString(message->source, "<crossbox>", FILE_INPUT);
	object *names = Py_BuildValue("{sOss}", "__builtins__", PyEval_GetBuiltins(), "__name__",
				      "crossbox");

	if (!code || !names || !PyEval_EvalCode(code, names, names))
		return false;
	helper = names;
	return PyDict_SetItemString(names, "LIBRARY",
				    PyUnicode_DecodeFSDefault(message->library)) == 0 &&
	       PyDict_SetItemString(names, "DIFFERING",
				    PyUnicode_DecodeFSDefault(message->differing)) == 0;
}

static bool admits(const char *event, object *arguments)
{
	if (!helper && !load_helper())
		return false;
	if (strcmp(event, "import") == 0)
		return true;

	object *answer = PyObject_CallFunction(PyDict_GetItemString(helper, "admits"), "sO", event,
					       arguments);

	return answer && PyObject_IsTrue(answer) == 1;
}

/* Before `site`, only the standard library runs. */
static bool concerns_helper(const char *event, object *arguments)
{
	static const char start[] = "cpython.run_";

	if (strncmp(event, start, sizeof(start) - 1) == 0)
		return true;
	if (helper)
		return strcmp(event, "exec") == 0 || strcmp(event, "tempfile.mkdtemp") == 0;
	return strcmp(event, "import") == 0 &&
	       PyUnicode_CompareWithASCIIString(PyTuple_GetItem(arguments, 0), "site") == 0;
}

static int on_event(const char *event, object *arguments, void *data)
{
	(void)data;
	if (strcmp(event, "ctypes.dlsym") == 0 || strcmp(event, "os.system") == 0)
		give_up("do", event);
	if (is_in_helper || !concerns_helper(event, arguments))
		return 0;
	is_in_helper = true;

	bool is_admitted = admits(event, arguments);

	is_in_helper = false;
	if (!is_admitted)
		give_up("run", "this code");
	return 0;
}

static void *allocate_arena(void *context, size_t size)
{
	void *block = malloc(size);

	(void)context;
	if (block)
		shim_fill_pages(block, size);
	return block;
}

static void release_arena(void *context, void *block, size_t size)
{
	(void)context;
	(void)size;
	free(block);
}

__attribute__((constructor)) static void begin_auditing(void)
{
	const struct python_message *message = shim_message()->python;

	if (!message || !shim_message()->restart)
		return;
	first_pid = getpid();
	/* Python maps and unmaps a piece of its stack each time that calls cross the piece's edge.
	 * Cython's visitors do that 30,000 times for one file. */
	if (PyObject_SetArenaAllocator)
		PyObject_SetArenaAllocator(
			&(struct arena_allocator){NULL, allocate_arena, release_arena});
	if (!message->source || !PySys_AddAuditHook || PySys_AddAuditHook(on_event, NULL) < 0)
		give_up("watch", "its imports");
}

static void *open_twin(const char *path, int flags, void *(*open)(const char *, int))
{
	static const char modules[] = "/lib-dynload/";
	const struct python_message *message = shim_message()->python;
	char real[PATH_MAX], twin[PATH_MAX];
	size_t length = strlen(message->library);

	if (!realpath(path, real) || strncmp(real, message->library, length) != 0 ||
	    strncmp(real + length, modules, sizeof(modules) - 1) != 0)
		return NULL;

	const char *name = real + length, *triplet = strstr(name, message->triplet);

	if (!triplet ||
	    snprintf(twin, sizeof(twin), "%s%.*s%s%s", message->twin_library, (int)(triplet - name),
		     name, message->twin_triplet, triplet + strlen(message->triplet)) >= PATH_MAX)
		return NULL;
	return open(twin, flags);
}

void *shim_python_dlopen(const char *path, int flags, void *(*open)(const char *, int))
{
	void *module = open_twin(path, flags, open);

	if (!module && shim_message()->restart)
		give_up("load", path);
	return module;
}
