/* Memory that lives as long as the process. Nothing here returns NULL and nothing is freed
 * piece by piece, so loops over a tree's files use buffers on the stack instead. */
#pragma once

#include <stddef.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define TABLE_EACH(row, table)                                                                     \
	for (__typeof__ (&(table)[0])(row) = (table); (row) < (table) + COUNT_OF(table); (row)++)

/* Zeroed. */
void *allocate(size_t size) __attribute__((returns_nonnull));
#define NEW(type) ((type *)allocate(sizeof(type)))
/* One with these initial values. */
#define MAKE(type, ...) ((type *)memcpy(NEW(type), &(type){__VA_ARGS__}, sizeof(type)))

/* One with the values of another. */
#define COPY(original) memcpy(allocate(sizeof(*(original))), original, sizeof(*(original)))

/* Has the kernel provide the next pages of the heap in one call, not at a fault each. */
void memory_prepare(size_t size);

/* Frees all that was ever allocated. For fuzzers and unit tests. */
void memory_release(void);

/* A growing array of pointers. `items` ends with NULL, so a list of strings is an argv. */
struct list {
	void **items;
	size_t count, capacity;
};

#define LIST_EACH(type, item, list)                                                                \
	for (__typeof__(type) *const *item##_at = (__typeof__(type) *const *)(list).items,         \
				     *(item);                                                      \
	     item##_at && ((item) = *item##_at); item##_at++)

void list_add(struct list *list, const void *item);
void list_append(struct list *list, struct list more);
/* Adds each argument. */
#define LIST_ADD(list, ...) list_add_all(list, (const char *const[]){__VA_ARGS__, NULL})
void list_add_all(struct list *list, const char *const *strings);
/* A list of these strings, up to the first that is NULL. */
#define LIST_OF(...) list_of((const char *const[]){__VA_ARGS__, NULL})
struct list list_of(const char *const *strings);
/* `compare` gets the addresses of two items, as from qsort. */
void list_sort(struct list *list, int (*compare)(const void *, const void *));
/* Never NULL, even for an empty list. */
char **list_argv(const struct list *list);
