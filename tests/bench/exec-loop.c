/* exec-loop COUNT PROGRAM ARGUMENT...: starts the program that many times, one after another.
 * With a COUNT of 0 it is a native `true`. */
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>

int main(int argc, char **argv, char **envp)
{
	int status = 0;
	pid_t pid;

	for (long left = argc > 2 ? strtol(argv[1], NULL, 10) : 0; left > 0 && !status; left--)
		if (posix_spawn(&pid, argv[2], NULL, NULL, argv + 2, envp) ||
		    waitpid(pid, &status, 0) < 0)
			return 1;
	return status != 0;
}
