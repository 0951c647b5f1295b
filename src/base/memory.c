#include "base/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/status.h"

union block {
	union block *next;
	max_align_t alignment;
};

static union block *blocks;

void *allocate(size_t size)
{
	union block *block = size < SIZE_MAX / 2 ? calloc(1, sizeof(*block) + size) : NULL;

	if (!block) {
		fputs("crossbox: out of memory\n", stderr);
		_exit(STATUS_FAILED);
	}
	block->next = blocks;
	blocks = block;
	return block + 1;
}

void memory_prepare(size_t size)
{
	enum { POPULATE_WRITE = 23, PAGE = 4096 };
	char *room = malloc(size);

	/* Kernels before 5.14 refuse, and the pages then come one by one. */
	if (room)
		madvise(room - (uintptr_t)room % PAGE, size, POPULATE_WRITE);
	free(room);
}

void memory_release(void)
{
	while (blocks) {
		union block *next = blocks->next;

		free(blocks);
		blocks = next;
	}
}

void list_add(struct list *list, const void *item)
{
	if (list->count + 2 > list->capacity) {
		size_t capacity = list->count * 2 + 8;
		void **items = allocate(capacity * sizeof(void *));

		if (list->count)
			memcpy(items, list->items, list->count * sizeof(void *));
		list->items = items;
		list->capacity = capacity;
	}
	list->items[list->count++] = (void *)item;
	list->items[list->count] = NULL;
}

void list_append(struct list *list, struct list more)
{
	for (size_t i = 0; i < more.count; i++)
		list_add(list, more.items[i]);
}

void list_add_all(struct list *list, const char *const *strings)
{
	for (; *strings; strings++)
		list_add(list, *strings);
}

struct list list_of(const char *const *strings)
{
	struct list list = {0};

	list_add_all(&list, strings);
	return list;
}

void list_sort(struct list *list, int (*compare)(const void *, const void *))
{
	if (list->count)
		qsort(list->items, list->count, sizeof(void *), compare);
}

char **list_argv(const struct list *list)
{
	return list->items ? (char **)list->items : NEW(char *);
}
