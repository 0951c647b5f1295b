#include "own.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

enum { MOST_THREADS = 8 };

static struct own_node last_node;

int own_hold(const struct own_holder *holder)
{
	return holder->number;
}

const char *own_name(void)
{
	return "name\n";
}

void own_get_name(const char **name)
{
	*name = "other name\n";
}

const char *own_variable(const char *name)
{
	return getenv(name);
}

void *own_pinned(size_t size)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

void *own_allocated(size_t size)
{
	return calloc(1, size);
}

void own_print(const char *text)
{
	printf("%s\n", text);
}

int own_call(own_function *function, int number)
{
	return function(number) + 1;
}

static void *call_one(void *function)
{
	return (void *)(long)((own_function *)function)(1);
}

int own_call_in_threads(own_function *function, int count)
{
	pthread_t threads[MOST_THREADS];
	long sum = 0;

	for (int i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, call_one, (void *)function);
	for (int i = 0; i < count; i++) {
		void *result;

		pthread_join(threads[i], &result);
		sum += (long)result;
	}
	return (int)sum;
}

void own_log(void (*logger)(const char *text))
{
	logger("logged\n");
}

static int twice(int number)
{
	return 2 * number;
}

own_function *own_doubler(void)
{
	return twice;
}

int own_is_doubler(own_function *function)
{
	return function == twice;
}

long own_run_node(const struct own_node *node)
{
	last_node = *node;
	return node->kind == OWN_KIND_HOST ? node->host.function(20) : node->number;
}

void own_get_node(struct own_node *node)
{
	*node = last_node;
}

/* As a driver waits: through any signal. */
void own_sleep(unsigned seconds)
{
	struct timespec left = {seconds, 0};

	while (nanosleep(&left, &left) < 0)
		continue;
}

void own_crash(void)
{
	__builtin_trap();
}

int own_variadic(int count, ...)
{
	return count;
}

int own_file(FILE *file)
{
	return fileno(file);
}

long double own_long_double(long double *number)
{
	return *number;
}

int own_undeclared(void)
{
	return 0;
}
