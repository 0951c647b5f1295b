/* Fewer page faults in a compiler's heap. A compiler touches each page of it once, and spends a
 * tenth of its time on those faults. Most kernels give huge pages only to memory that asks for
 * them. */
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "wrappers/shim/shim.h"

enum {
	PAGE = 4096,
	HUGE_PAGE = 2 << 20,
	SMALLEST_FILLED = 128 << 10,
	/* What a short run uses of malloc's heap stays in small pages. */
	SMALL_START = 1 << 20,
	/* Address space, which costs nothing until it is touched. */
	HEAP_STEP = 512 << 20,
	LARGEST_IN_HEAP = 32 << 20,
};

static bool wants_huge_pages;

static bool is_limited(__rlimit_resource_t resource)
{
	struct rlimit limit;

	return getrlimit(resource, &limit) < 0 || limit.rlim_cur != RLIM_INFINITY;
}

static void ask_for_huge_pages(char *start, size_t size)
{
	size_t lead = -(size_t)start % HUGE_PAGE;
	int error = errno;

	if (size >= lead + HUGE_PAGE)
		madvise(start + lead, size - lead, MADV_HUGEPAGE);
	errno = error;
}

void shim_fill_pages(char *start, size_t size)
{
	size_t lead = -(size_t)start % PAGE;
	int error = errno;

	if (size >= SMALLEST_FILLED && size <= HUGE_PAGE)
		madvise(start + lead, (size - lead) / PAGE * PAGE, MADV_POPULATE_WRITE);
	errno = error;
}

__attribute__((constructor)) static void grow_heap(void)
{
	wants_huge_pages = shim_message()->has_large_heap && !shim_message()->has_slow_huge_pages &&
			   !is_limited(RLIMIT_AS) && !is_limited(RLIMIT_DATA);
	if (!wants_huge_pages)
		return;

	char *before = sbrk(0);

	mallopt(M_MMAP_THRESHOLD, LARGEST_IN_HEAP);
	mallopt(M_TRIM_THRESHOLD, 2 * HEAP_STEP);
	mallopt(M_TOP_PAD, HEAP_STEP);

	void *volatile block = malloc(SMALL_START);
	char *after = sbrk(0);

	free(block);
	/* Where the kernel promises no more memory than it has, that step may have failed. */
	mallopt(M_TOP_PAD, SMALL_START);
	if (after > before + SMALL_START)
		ask_for_huge_pages(before + SMALL_START, (size_t)(after - before) - SMALL_START);
}

/* gcc's collector and cicc's allocator get their memory here. */
void *mmap(void *address, size_t size, int access, int flags, int fd, off_t offset)
{
	void *start = NEXT(mmap)(address, size, access, flags, fd, offset);

	if (start == MAP_FAILED || !(flags & MAP_ANONYMOUS) || !(flags & MAP_PRIVATE) ||
	    !(access & PROT_WRITE))
		return start;
	if (wants_huge_pages)
		ask_for_huge_pages(start, size);
	else if (shim_message()->has_large_heap)
		shim_fill_pages(start, size);
	return start;
}

void *mmap64(void *address, size_t size, int access, int flags, int fd, off_t offset)
	__attribute__((alias("mmap")));
