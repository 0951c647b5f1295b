/* caller PART: uses the library in that way. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "own.h"

enum { THREADS = 4, ROUNDS = 2000, PINNED_SIZE = 1 << 20 };

int own_undeclared(void);

static pthread_barrier_t all_inside;
static volatile sig_atomic_t alarms;

/* Past stdio, so that the kernel reads the very pointer. */
static void say(const char *text)
{
	if (write(STDOUT_FILENO, text, strlen(text)) < 0)
		perror("write");
}

static void memory(void)
{
	char *pinned = own_pinned(PINNED_SIZE);
	const char *name;

	say(own_name());
	own_get_name(&name);
	say(name);
	own_log(say);
	memset(pinned, 0, PINNED_SIZE);
	say(memcpy(pinned + PINNED_SIZE / 2, "pinned\n", sizeof("pinned\n")));
	for (size_t size = 16; size <= 256UL * PINNED_SIZE; size *= 4096)
		say(memcpy((char *)own_allocated(size) + size / 2, "heap\n", sizeof("heap\n")));
}

static void surroundings(void)
{
	printf("one %s\n", own_variable("OWN"));
	own_print("two");
	setenv("OWN", "changed", 1);
	printf("three %s %d\n", own_variable("OWN"), getenv("LD_PRELOAD") || getenv("LD_AUDIT"));
}

static int descend(int depth)
{
	return depth ? own_call(descend, depth - 1) : 0;
}

static int meet_others(int number)
{
	pthread_barrier_wait(&all_inside);
	return own_call(own_doubler(), number);
}

static void callbacks(void)
{
	const struct own_node host = {OWN_KIND_HOST, .host = {descend}};
	struct own_node number = {OWN_KIND_NUMBER, .number = 7}, again;

	pthread_barrier_init(&all_inside, NULL, THREADS);
	printf("%d ", descend(100));
	printf("%d ", own_call_in_threads(meet_others, THREADS));
	printf("%d %d ", own_doubler()(21), own_is_doubler(own_doubler()));
	printf("%ld ", own_run_node(&number));
	printf("%ld ", own_run_node(&host));
	own_get_node(&again);
	printf("%d\n", again.host.function == descend);
}

static void *count_up(void *sum)
{
	for (int i = 0; i < ROUNDS; i++)
		*(int *)sum += descend(2);
	return NULL;
}

static void threads(void)
{
	pthread_t each[THREADS];
	int sums[THREADS] = {0};
	pid_t child = fork();

	waitpid(child ? child : getpid(), NULL, 0);
	for (int i = 0; i < THREADS; i++)
		pthread_create(&each[i], NULL, count_up, &sums[i]);
	for (int i = 0; i < THREADS; i++) {
		pthread_join(each[i], NULL);
		printf("%d ", sums[i]);
	}
	printf("%d\n", own_call_in_threads(descend, 2));
}

static void count_alarm(int signal)
{
	alarms += signal == SIGALRM;
}

static void handled(void)
{
	signal(SIGALRM, count_alarm);
	ualarm(200000, 0);
	own_sleep(1);
	printf("%d\n", alarms);
}

static void hanging(void)
{
	own_name();
	ualarm(200000, 0);
	own_sleep(1000);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} parts[] = {{"memory", memory},   {"surroundings", surroundings}, {"callbacks", callbacks},
		     {"threads", threads}, {"handled", handled},	   {"hanging", hanging},
		     {"crash", own_crash}};
	long double number = 1;

	for (size_t i = 0; i < sizeof(parts) / sizeof(*parts); i++)
		if (strcmp(argv[argc - 1], parts[i].name) == 0)
			return parts[i].run(), 0;
	if (strcmp(argv[argc - 1], "own_variadic") == 0)
		return own_variadic(0);
	if (strcmp(argv[argc - 1], "own_hold") == 0) {
		dprintf(STDOUT_FILENO, "%d\n", own_hold(&(struct own_holder){7, NULL}));
		return own_hold(&(struct own_holder){8, &(struct own_node){0}});
	}
	if (strcmp(argv[argc - 1], "own_file") == 0)
		return own_file(stdin);
	return strcmp(argv[argc - 1], "own_undeclared") == 0 ? own_undeclared()
							     : (int)own_long_double(&number);
}
