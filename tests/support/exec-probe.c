/* exec-probe all PATH-OF-ITSELF: prints a line for each thing that programs expect of exec.
 * Built for the host and for the target, the two have to print the same. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char *self;

static int finish(pid_t pid)
{
	int status = -1;

	waitpid(pid, &status, 0);
	return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}

static int spawn(const char *path, char *const argv[])
{
	pid_t pid;
	int code = posix_spawn(&pid, path, NULL, NULL, argv, environ);

	return code ? 1000 + code : finish(pid);
}

static void write_script(const char *path, const char *interpreter, const char *rest)
{
	FILE *file = fopen(path, "w");

	if (!file || fprintf(file, "#!%s%s\n", interpreter, rest) < 0 || fclose(file) ||
	    chmod(path, 0755))
		exit(2);
}

static void with_argv0(void)
{
	execv(self, (char *[]){"-another name", "show", "", "two words", NULL});
}

static void own_file(void)
{
	execv(self, (char *[]){"x", "exe", NULL});
}

static void script(void)
{
	write_script("inner", self, " show one argument  ");
	execl("./inner", "lost", "a", NULL);
}

static void nested_script(void)
{
	write_script("inner", self, " show");
	write_script("outer", "./inner", " b");
	execl("./outer", "lost", "c", NULL);
}

static void shell_script(void)
{
	write_script("shell", "/usr/bin/env", " sh\necho \"$0 $1\"");
	execl("./shell", "lost", "d", NULL);
}

static void missing_interpreter(void)
{
	write_script("broken", "/no/such/interpreter", "");
	execl("./broken", "broken", NULL);
}

static void not_executable(void)
{
	write_script("plain", self, " show");
	chmod("plain", 0644);
	execl("./plain", "plain", NULL);
}

static void past_unreadable_folder(void)
{
	char path[4200];

	mkdir("closed", 0);
	snprintf(path, sizeof(path), "closed:/no/such:%.*s", (int)(strrchr(self, '/') - self),
		 self);
	setenv("PATH", path, 1);
	execlp(strrchr(self, '/') + 1, "found", "show", NULL);
}

static void by_descriptor(void)
{
	fexecve(open(self, O_RDONLY), (char *[]){"by descriptor", "show", NULL}, environ);
}

static void by_closing_descriptor(void)
{
	fexecve(open(self, O_RDONLY | O_CLOEXEC), (char *[]){"by descriptor", "show", NULL},
		environ);
}

static void empty_environment(void)
{
	execve(self, (char *[]){"x", "variables", NULL}, (char *[]){"ONLY=this", NULL});
}

static void many_arguments(void)
{
	static char *argv[20002] = {"x", "count"};

	for (size_t i = 2; i <= 20000; i++)
		argv[i] = "word";
	exit(spawn(self, argv));
}

static void signal_state(void)
{
	sigset_t blocked;

	sigemptyset(&blocked);
	sigaddset(&blocked, SIGUSR1);
	sigprocmask(SIG_BLOCK, &blocked, NULL);
	signal(SIGUSR2, SIG_IGN);
	execv(self, (char *[]){"x", "signals", NULL});
}

static void killed(void)
{
	execv(self, (char *[]){"x", "terminate", NULL});
}

static void spawn_missing(void)
{
	printf("%d ", spawn("/no/such/program", (char *[]){"x", NULL}));
	exit(0);
}

static void *spawn_some(void *total)
{
	for (int i = 0; i < 2; i++)
		*(int *)total += spawn(self, (char *[]){"x", "seven", NULL});
	return NULL;
}

static void spawn_from_threads(void)
{
	pthread_t threads[3];
	int totals[3] = {0};

	for (size_t i = 0; i < 3; i++)
		pthread_create(&threads[i], NULL, spawn_some, &totals[i]);
	for (size_t i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
	exit(totals[0] + totals[1] + totals[2]);
}

static void *exec_now(void *unused)
{
	execv(self, (char *[]){"from a thread", "show", NULL});
	return unused;
}

static void exec_from_thread(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, exec_now, NULL);
	pthread_join(thread, NULL);
}

static void after_vfork(void)
{
	char *argv[] = {"x", "seven", NULL};
	pid_t pid = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork): under test

	if (pid == 0) {
		execv(self, argv);
		_exit(1);
	}
	exit(finish(pid));
}

static void job_control(void)
{
	pid_t pid = fork();
	int status;

	if (pid == 0)
		execv(self, (char *[]){"x", "stop", NULL});
	waitpid(pid, &status, WUNTRACED);
	printf("stopped by %d ", WIFSTOPPED(status) ? WSTOPSIG(status) : 0);
	kill(pid, SIGCONT);
	exit(finish(pid));
}

#define CASE(function)                                                                             \
	{                                                                                          \
#function, function                                                                \
	}

static const struct {
	const char *name;
	void (*run)(void);
} cases[] = {
	CASE(with_argv0),
	CASE(own_file),
	CASE(script),
	CASE(nested_script),
	CASE(shell_script),
	CASE(missing_interpreter),
	CASE(not_executable),
	CASE(past_unreadable_folder),
	CASE(by_descriptor),
	CASE(by_closing_descriptor),
	CASE(empty_environment),
	CASE(many_arguments),
	CASE(signal_state),
	CASE(killed),
	CASE(spawn_missing),
	CASE(spawn_from_threads),
	CASE(exec_from_thread),
	CASE(after_vfork),
	CASE(job_control),
};

static int run_all(void)
{
	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		printf("%s: ", cases[i].name);

		pid_t pid = fork();

		if (pid == 0) {
			cases[i].run();
			printf("%s ", strerror(errno));
			exit(1);
		}
		printf("-> %d\n", finish(pid));
	}
	return rmdir("closed");
}

static void show_signals(void)
{
	struct sigaction action;
	sigset_t blocked;

	sigprocmask(SIG_BLOCK, NULL, &blocked);
	sigaction(SIGUSR2, NULL, &action);
	printf("blocked %d %d ignored %d ", sigismember(&blocked, SIGUSR1),
	       sigismember(&blocked, SIGTERM), action.sa_handler == SIG_IGN);
}

int main(int argc, char **argv)
{
	const char *role = argc > 1 ? argv[1] : "";
	char file[4096] = "/";

	setbuf(stdout, NULL);
	self = argv[argc - 1];
	if (strcmp(role, "all") == 0)
		return run_all();
	for (int i = 0; strncmp(role, "show", 4) == 0 && i < argc; i++)
		printf("[%s] ", *argv[i] == '/' ? strrchr(argv[i], '/') : argv[i]);
	for (char **each = environ; strcmp(role, "variables") == 0 && *each; each++)
		printf("[%s] ", *each);
	if (strcmp(role, "exe") == 0 && readlink("/proc/self/exe", file, sizeof(file) - 1) > 0)
		printf("%s ", strrchr(file, '/'));
	if (strcmp(role, "count") == 0)
		printf("%d ", argc);
	if (strcmp(role, "signals") == 0)
		show_signals();
	if (strcmp(role, "terminate") == 0 || strcmp(role, "stop") == 0)
		raise(*role == 't' ? SIGTERM : SIGSTOP);
	return strcmp(role, "seven") == 0 ? 7 : 0;
}
