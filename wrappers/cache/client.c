/* The dispatcher's end of wrappers/protocol/cache.h. */

#include "base/packet.h"
#include "wrappers/cache/step.h"
#include "wrappers/launch/launch.h"

struct surroundings step_surroundings(void)
{
	struct stat root = {0}, mounts = {0};

	stat("/", &root);
	stat("/proc/self/ns/mnt", &mounts);
	return (struct surroundings){geteuid(), getegid(), root.st_dev, root.st_ino, mounts.st_ino};
}

static int write_command(const struct job *job)
{
	AUTO_CLOSE int fd = memfd_create("step", MFD_CLOEXEC);
	struct list texts = LIST_OF(path_absolute("."), job->path);

	for (char **variable = environ; *variable; variable++)
		if (**variable)
			list_add(&texts, *variable);
	list_add(&texts, "");
	list_append(&texts, job->argv);
	return fd_write_block(fd, &texts) < 0 || lseek(fd, 0, SEEK_SET) < 0 ? -1 : fd_take(&fd);
}

static const char *against_asking(const struct job *job)
{
	if (job->how != HOW_TWIN || !job->entry->twin_loader)
		return "it was emulated";
	if (words_inputs(&job->words, "-|/dev/stdin").count || job_against_review(job))
		return "it reads a pipe or its standard input";
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			return "one of its standard streams is closed";
	LIST_EACH (const char, word, job->argv)
		if (text_matches(word, "*/dev/fd/*|/proc/*|*[=@]/proc/*"))
			return "it names one of its descriptors";
	return NULL;
}

void step_ask_server(const struct job *job)
{
	struct step_request request = {step_surroundings(), umask(0),
				       .niceness = getpriority(PRIO_PROCESS, 0)};
	const char *reason = against_asking(job);
	int status, none[PACKET_MOST_FDS];

	umask(request.mask);
	for (int i = 0; i < (int)COUNT_OF(request.limits); i++)
		getrlimit(i, &request.limits[i]);

	AUTO_CLOSE int server = reason ? -1 : packet_open(job->run_folder, RUN_STEPS, false);
	AUTO_CLOSE int command = reason ? -1 : write_command(job);

	if (reason ||
	    packet_send(server, &request, sizeof(request),
			(int[]){STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, command}, 4) < 0)
		step_record_unkept(job, reason ? reason : "the cache's server has ended");
	else if (packet_receive(server, &status, sizeof(status), none))
		process_end_as(status);
}
