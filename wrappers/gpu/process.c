/* On an Arm machine a library shares the program's C library and its memory. Here it has qemu's
 * C library, and memory that qemu knows nothing of. */
#include <fnmatch.h>
#include <malloc.h>
#include <search.h>

#include "wrappers/gpu/bridge.h"
#include "wrappers/shim/shim.h"

enum { PAGE = 4096, TEXT_POOL = 1 << 20, HEAP_STEP = 8 << 20 };

PER_THREAD const char *running_function;

static char *output;
static size_t output_size;
static char *exposed_heap; /* its end */

void process_expose(void *address, size_t size)
{
	int error = errno;

	stack_call_service(bridge.services->expose, (uint64_t)address, size);
	errno = error;
}

void process_expose_heap(void)
{
	char *start = __atomic_load_n(&exposed_heap, __ATOMIC_RELAXED), *end = sbrk(0);

	if (end <= start)
		return;
	start -= (uintptr_t)start % PAGE;
	process_expose(start, (size_t)(end - start));
	__atomic_store_n(&exposed_heap, end, __ATOMIC_RELAXED);
}

/* So all of it lies in one place, which only grows. */
__attribute__((constructor)) static void gather_heap(void)
{
	exposed_heap = (char *)sbrk(0) - mallinfo2().arena;
	mallopt(M_ARENA_MAX, 1);
	mallopt(M_MMAP_MAX, 0);
	mallopt(M_TRIM_THRESHOLD, -1);
	mallopt(M_TOP_PAD, HEAP_STEP);
}

/* Pinned and managed memory come from here. The library has yet to see the address, so no other
 * thread can have unmapped it. */
EXPORTED void *mmap(void *address, size_t size, int access, int flags, int fd, off_t offset)
{
	void *start = NEXT(mmap)(address, size, access, flags, fd, offset);

	if (start != MAP_FAILED && access == (PROT_READ | PROT_WRITE) && stack_can_call_guest())
		process_expose(start, size);
	return start;
}

EXPORTED void *mmap64(void *address, size_t size, int access, int flags, int fd, off_t offset)
	__attribute__((alias("mmap")));

EXPORTED int mprotect(void *address, size_t size, int access)
{
	int result = NEXT(mprotect)(address, size, access);

	if (result == 0 && access == (PROT_READ | PROT_WRITE) && stack_can_call_guest())
		process_expose(address, size);
	return result;
}

/* The driver fails if it cannot name its threads. Landlock could allow that only with all of /proc.
 */
EXPORTED FILE *fopen(const char *path, const char *mode)
{
	FILE *file = NEXT(fopen)(path, mode);

	if (!file && errno == EACCES && *mode == 'w' &&
	    fnmatch("/proc/self/task/*/comm", path, 0) == 0)
		return NEXT(fopen)("/dev/null", mode);
	return file;
}

EXPORTED FILE *fopen64(const char *path, const char *mode) __attribute__((alias("fopen")));

static int compare_texts(const void *one, const void *other)
{
	return strcmp(one, other);
}

static char *copy_for_guest(const char *text)
{
	static PER_THREAD char *pool;
	static PER_THREAD size_t left;
	size_t size = strlen(text) + 1;

	if (size > left) {
		char *fresh = mmap(NULL, size + TEXT_POOL, PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		if (fresh == MAP_FAILED)
			bridge_stop("--gpu: out of memory");
		pool = fresh;
		left = size + TEXT_POOL;
	}
	left -= size;
	return memcpy(pool + left, text, size);
}

const char *process_keep_text(const char *text)
{
	static void *texts;

	bridge_lock();

	const char **found = tfind(text, &texts, compare_texts), *kept = found ? *found : NULL;

	bridge_unlock();
	if (kept)
		return kept;
	kept = copy_for_guest(text);
	bridge_lock();
	tsearch(kept, &texts, compare_texts);
	bridge_unlock();
	return kept;
}

/* A program may set CUDA_VISIBLE_DEVICES for itself. A library's threads may be reading the old
 * copy, so that is never freed. */
void process_share_environment(char **environment)
{
	static uint64_t shared;
	uint64_t mark = 1;
	size_t count = 0;

	for (; environment && environment[count]; count++)
		mark = mark * 31 + (uint64_t)environment[count];
	if (__atomic_load_n(&shared, __ATOMIC_ACQUIRE) == mark)
		return;

	char **copy = bridge_allocate((count + 1) * sizeof(*copy));

	for (size_t i = 0; i < count; i++)
		copy[i] = memcpy(bridge_allocate(strlen(environment[i]) + 1), environment[i],
				 strlen(environment[i]));
	environ = copy;
	__atomic_store_n(&shared, mark, __ATOMIC_RELEASE);
}

static ssize_t hold_output(void *unused, const char *text, size_t size)
{
	(void)unused;
	bridge_lock();

	char *longer = realloc(output, output_size + size);

	if (longer) {
		memcpy(longer + output_size, text, size);
		output = longer;
		output_size += size;
	}
	bridge_unlock();
	return longer ? (ssize_t)size : 0;
}

/* What device code prints thus keeps its place among the program's own lines. */
void process_flush_output(void)
{
	char part[BUFSIZ];

	if (!__atomic_load_n(&output_size, __ATOMIC_RELAXED))
		return;
	bridge_lock();

	char *text = output;
	size_t size = output_size;

	output = NULL;
	output_size = 0;
	bridge_unlock();
	for (size_t at = 0; at < size; at += sizeof(part)) {
		size_t length = size - at < sizeof(part) ? size - at : sizeof(part);

		stack_call_service(bridge.services->print,
				   (uint64_t)memcpy(part, text + at, length), length);
	}
	free(text);
}

void process_prepare(void)
{
	FILE *held = fopencookie(NULL, "w", (cookie_io_functions_t){.write = hold_output});

	if (!held)
		bridge_stop("--gpu: out of memory");
	setvbuf(held, NULL, _IONBF, 0);
	stdout = held;
}
