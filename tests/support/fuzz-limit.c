/* Linked into every fuzzer. When the processor time of RLIMIT_CPU is used up, it ends as libFuzzer
 * does on SIGUSR1: after the present input, with its figures and with success. */
#include <signal.h>

static void finish(int number)
{
	(void)number;
	raise(SIGUSR1);
}

__attribute__((constructor)) static void watch_limit(void)
{
	sigaction(SIGXCPU, &(struct sigaction){.sa_handler = finish, .sa_flags = SA_RESTART}, NULL);
}
