/* Finding a library's glue: in the box, or in a pair, which the dispatcher may have to ask for. */
#include <spawn.h>

#include "base/elf_file.h"
#include "wrappers/gpu/bridge.h"
#include "wrappers/protocol/pairs.h"

enum { MOST_TYPES = 1 << 22 };

/* All glues' types lie in one array, so a span needs no glue. Returns where these begin. */
static uint32_t add_types(const struct glue_type *types, uint32_t count)
{
	static struct glue_type all[MOST_TYPES];
	static uint32_t used;
	uint32_t first = __atomic_fetch_add(&used, count, __ATOMIC_RELAXED);

	if (first + count > MOST_TYPES)
		bridge_stop("--gpu: the program's libraries have too many functions\n" ON_ARM);
	for (uint32_t i = 0; i < count; i++) {
		all[first + i] = types[i];
		all[first + i].parts.first += first;
	}
	bridge.types = all;
	return first;
}

static struct loaded_glue *load(const char *home, const struct glue_key *key)
{
	char path[PATH_MAX];
	struct elf_file file;

	snprintf(path, sizeof(path), "%s" TOOLS_GLUE "/%s", home, key->stem);
	if (!elf_file_map(&file, path))
		return NULL;

	const struct glue *head = (const struct glue *)file.data;

	if (!glue_serves(head, key)) {
		elf_file_close(&file);
		return NULL;
	}

	struct loaded_glue *glue = bridge_allocate(sizeof(*glue));
	const struct glue_function *functions = (const void *)(head + 1);
	const struct glue_type *types = (const void *)(functions + head->function_count);

	*glue = (struct loaded_glue){head, functions, (const char *)(types + head->type_count),
				     .first_type = add_types(types, head->type_count)};
	if (head->twin)
		snprintf(glue->twin, sizeof(glue->twin), "%s%s", home, glue->texts + head->twin);
	else
		snprintf(glue->twin, sizeof(glue->twin), "%s/%s.so.1",
			 bridge.message->driver_folder, key->stem);
	return glue;
}

struct loaded_glue *glue_of_box(const struct glue_key *key)
{
	return load(bridge.message->root, key);
}

/* The program may wait for any child, so the end of the pipe is the end of the answer. */
static void ask(const char *name, const char *path, char why[WHY_SIZE])
{
	char dispatcher[PATH_MAX];
	char *argv[] = {dispatcher, LIBRARY_OPTION, (char *)path, (char *)name, NULL};
	posix_spawn_file_actions_t actions;
	size_t size = 0;
	int ends[2];
	pid_t child;

	snprintf(dispatcher, sizeof(dispatcher), "%s" TOOLS_DISPATCHER, bridge.message->root);
	if (pipe2(ends, O_CLOEXEC) < 0 || posix_spawn_file_actions_init(&actions) ||
	    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) ||
	    (errno = posix_spawn(&child, dispatcher, &actions, NULL, argv, environ)))
		bridge_stop("--gpu: cannot ask for the twin of %s: %m\nallow more processes", path);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	for (ssize_t got; (got = read(ends[0], why + size, WHY_SIZE - 1 - size)) > 0 ||
			  (got < 0 && errno == EINTR);)
		size += got > 0 ? (size_t)got : 0;
	why[size] = '\0';
	close(ends[0]);
	waitpid(child, NULL, 0);
}

struct loaded_glue *glue_find(const struct glue_key *key, const char *path, char why[WHY_SIZE])
{
	char name[GLUE_NAME_SIZE], home[PATH_MAX];
	struct loaded_glue *glue = glue_of_box(key);

	glue_key_name(key, name);
	snprintf(home, sizeof(home), "%s/" PAIRS_LIBRARIES "/%s", bridge.message->pairs, name);
	if (glue || (glue = load(home, key)))
		return glue;
	ask(name, path, why);
	return load(home, key);
}

const struct glue_function *glue_export(const struct loaded_glue *glue, const char *name)
{
	for (size_t low = 0, high = glue->head->export_count; low < high;) {
		size_t middle = (low + high) / 2;
		int order = strcmp(name, glue->texts + glue->functions[middle].name);

		if (order == 0)
			return &glue->functions[middle];
		if (order < 0)
			high = middle;
		else
			low = middle + 1;
	}
	return NULL;
}
