/* Running a foreign program under qemu. */
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrappers/job.h"

/* Only the first program of that name stops: the one that gets to make the copy for gdb. */
static bool claim_debugger(const struct job *job)
{
	const char *folder = job->settings->debug_folder;
	AUTO_CLOSE int copy = open(path_join(folder, DEBUG_PROGRAM),
				   O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0700);
	AUTO_CLOSE int file = open(job->file, O_RDONLY | O_CLOEXEC);

	if (copy < 0 || file < 0 || fd_copy(file, copy) < 0)
		return false;
	notice("%s is stopped, and waits for gdb", job->path);
	return true;
}

/* qemu and its options. */
static struct list emulator_command(const struct job *job, bool debugged)
{
	const struct run_settings *settings = job->settings;
	const struct arch *arch = job->program.arch;
	const char *cpu =
		*settings->cpu && equal(settings->cpu_arch, arch->name) ? settings->cpu : arch->cpu;
	struct list command = {0};

	list_add(&command, path_join(job_path(job, job->table->emulators), arch->qemu));
	if (cpu)
		LIST_ADD(&command, "-cpu", cpu);
	if (*job->sysroot)
		LIST_ADD(&command, "-L", job->sysroot);
	if (debugged && job_is_named(job, settings->debug) && claim_debugger(job))
		LIST_ADD(&command, "-g", path_join(settings->debug_folder, DEBUG_SOCKET));
	if (debugged && job_is_named(job, settings->strace))
		LIST_ADD(&command, "-strace", "-D",
			 format("%s/%s.%d.strace", settings->strace_folder, settings->strace,
				getpid()));
	return command;
}

static bool has_runtime(const struct job *job)
{
	return job->entry && job->entry->runtime.loader;
}

static bool has_guest_library(const struct job *job)
{
	return job->program.machine == EM_AARCH64 && job_loader(job);
}

/* glibc's has had this option since 2.33. */
static bool loader_takes_argv0(const struct job *job)
{
	size_t size;
	const char *loader = file_read(AT_FDCWD, job_loader(job), 1 << 24, &size);

	return loader && memmem(loader, size, "--argv0", sizeof("--argv0"));
}

/* The option takes the place of LD_LIBRARY_PATH, where a preloaded library may lie. */
static void add_loader(const struct job *job, struct list *command)
{
	const char *own = getenv("LD_LIBRARY_PATH");

	list_add(command, job_loader(job));
	if (has_runtime(job))
		LIST_ADD(command, "--library-path",
			 format("%s%s%s", job_libraries(job, &job->entry->runtime),
				own && *own ? ":" : "", own ? own : ""));
}

static void add_program(const struct job *job, struct list *command)
{
	bool preloads = job->has_fixed_pid && has_guest_library(job) && loader_takes_argv0(job);

	if (!has_runtime(job) && !preloads) {
		LIST_ADD(command, "-0", job_argv0(job), "--", job->file);
		return;
	}
	add_loader(job, command);
	if (preloads)
		LIST_ADD(command, "--preload", format("%s" TOOLS_GUEST, job->root));
	LIST_ADD(command, "--argv0", job_argv0(job), loader_operand(job->file));
}

struct list job_emulator_command(const struct job *job)
{
	struct list command = emulator_command(job, false);

	add_program(job, &command);
	return command;
}

struct list job_guest_command(const struct job *job)
{
	if (!has_guest_library(job) || !job->table->emulators)
		return (struct list){0};

	struct list command = emulator_command(job, false);

	add_loader(job, &command);
	LIST_ADD(&command, "--preload", "libm.so.6", format("%s" TOOLS_GUEST, job->root));
	return command;
}

int job_start_emulated(const struct job *job, struct error *err)
{
	const struct arch *arch = job->program.arch;

	if (!job->table->emulators ||
	    !path_exists(path_join(job_path(job, job->table->emulators), arch->qemu)))
		return fail(err,
			    "cannot run %s: this box has no emulator for %s\n"
			    "begin its box file with 'from = emulator'",
			    job->path, arch->name);

	struct list command = emulator_command(job, true);

	add_program(job, &command);
	job_add_arguments(job, &command);
	execv(command.items[0], list_argv(&command));
	return fail_errno(err, "cannot run %s", (char *)command.items[0]);
}
