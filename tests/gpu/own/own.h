/* A library that does what NVIDIA's do, with no GPU. */
#pragma once

#include <stddef.h>
#include <stdio.h>

typedef int own_function(int number);

enum own_kind { OWN_KIND_NUMBER, OWN_KIND_HOST };

struct own_node {
	enum own_kind kind;
	union {
		long number;
		struct {
			own_function *function;
		} host;
	};
};

struct own_holder {
	int number;
	const struct own_node *node;
};

int own_hold(const struct own_holder *holder);
const char *own_name(void);
void own_get_name(const char **name);
const char *own_variable(const char *name);
void *own_pinned(size_t size);
void *own_allocated(size_t size);
void own_print(const char *text);
int own_call(own_function *function, int number);
int own_call_in_threads(own_function *function, int count);
void own_log(void (*logger)(const char *text));
own_function *own_doubler(void);
int own_is_doubler(own_function *function);
long own_run_node(const struct own_node *node);
void own_get_node(struct own_node *node);
void own_sleep(unsigned seconds);
void own_crash(void);

int own_variadic(int count, ...);
int own_file(FILE *file);
long double own_long_double(long double *number);
