/* qemu takes each signal for the program's, and acts on it when the thread is next in guest code.
 * That would never end a program that hangs in a native call, and it would crash in a library's own
 * thread, which qemu does not know. */
#include <pthread.h>

#include "wrappers/gpu/bridge.h"
#include "wrappers/shim/shim.h"

/* Up to here the numbers are the same on both sides. */
enum { PLAIN_SIGNALS = 32 };

PER_THREAD bool is_in_native_code;
static void (*qemu_handler)(int, siginfo_t *, void *);
static bool has_action[PLAIN_SIGNALS];

void signals_note_action(uint64_t signal, const uint64_t *action)
{
	if (signal < PLAIN_SIGNALS)
		has_action[signal] = *action != (uint64_t)SIG_DFL;
}

static bool is_crash(int signal, const siginfo_t *about)
{
	if (signal == SIGABRT)
		return about->si_code == SI_TKILL && about->si_pid == getpid();
	return about->si_code > 0 &&
	       (signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE);
}

static void die_by(int signal)
{
	sigset_t only;

	NEXT(sigaction)(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
	sigemptyset(&only);
	sigaddset(&only, signal);
	pthread_sigmask(SIG_UNBLOCK, &only, NULL);
	raise(signal);
}

static void on_signal(int signal, siginfo_t *about, void *context)
{
	if (is_in_native_code && is_crash(signal, about)) {
		dprintf(STDERR_FILENO, "crossbox: %s in the x86_64 library, during %s\n",
			strsignal(signal), running_function ? running_function : "its own work");
		die_by(signal);
	}
	/* qemu has a handler for one without an action only if that ends the process. */
	if (is_in_native_code && signal < PLAIN_SIGNALS && !has_action[signal])
		die_by(signal);
	qemu_handler(signal, about, context);
}

EXPORTED int sigaction(int signal, const struct sigaction *action, struct sigaction *before)
{
	struct sigaction ours;

	if (action && !is_in_native_code && (action->sa_flags & SA_SIGINFO) &&
	    action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN &&
	    (!qemu_handler || action->sa_sigaction == qemu_handler)) {
		qemu_handler = action->sa_sigaction;
		ours = *action;
		ours.sa_sigaction = on_signal;
		action = &ours;
	}
	return NEXT(sigaction)(signal, action, before);
}

struct start {
	void *(*function)(void *);
	void *argument;
};

static void *begin_thread(void *given)
{
	struct start start = *(struct start *)given;

	free(given);
	is_in_native_code = true;
	return start.function(start.argument);
}

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
			    void *(*function)(void *), void *argument)
{
	static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};
	sigset_t blocked, before;

	if (!is_in_native_code)
		return NEXT(pthread_create)(thread, attributes, function, argument);

	struct start *start = bridge_allocate(sizeof(*start));

	*start = (struct start){function, argument};
	sigfillset(&blocked);
	TABLE_EACH (crash, crashes)
		sigdelset(&blocked, *crash);
	pthread_sigmask(SIG_SETMASK, &blocked, &before);

	int error = NEXT(pthread_create)(thread, attributes, begin_thread, start);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (error)
		free(start);
	return error;
}
