#include "wrappers/qemu/emulator.h"

#include <sys/prctl.h>

#include "wrappers/interpose/interpose.h"
#include "wrappers/job/load.h"
#include "wrappers/protocol/gpu_glue.h"
#include "wrappers/protocol/machine.h"

/* Linux leaves a stack at least this much room to grow. Arguments and variables take less than
 * STACK_HEAD of it. */
enum { STACK_ROOM = 128 << 20, STACK_HEAD = 7 << 20 };

/* Programs share so many files of translated code, each of 24 MiB at most. */
enum { KEPT_FILES = 16 };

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

static bool has_runtime(const struct job *job)
{
	return job->entry && job->entry->loader;
}

static bool has_guest_library(const struct job *job)
{
	return job->program.machine == EM_AARCH64 && job_loader(job);
}

static bool has_glibc_loader(const struct job *job)
{
	return has_guest_library(job) && !strstr(job->program.interpreter, "ld-musl");
}

static bool is_tuned(const struct job *job)
{
	return job->table->tuned_emulators && job->program.machine == EM_AARCH64 &&
	       !(job->settings->has_gpu && has_glibc_loader(job));
}

/* qemu, for the chosen processor. */
static struct list bare_emulator(const struct job *job)
{
	const struct run_settings *settings = job->settings;
	const struct arch *arch = job->program.arch;
	const char *cpu =
		*settings->cpu && equal(settings->cpu_arch, arch->name) ? settings->cpu : arch->cpu;
	table_text folder = is_tuned(job) ? job->table->tuned_emulators : job->table->emulators;
	struct list command = LIST_OF(path_join(job_path(job, folder), arch->qemu));

	if (is_tuned(job) && job->run_folder)
		LIST_ADD(&command, "-keep",
			 format("%s/translated-%d", job->run_folder,
				(int)(hash_of(job->name, strlen(job->name)) % KEPT_FILES)));
	if (cpu)
		LIST_ADD(&command, "-cpu", cpu);
	return command;
}

static void add_stack(uint64_t size, struct list *command)
{
	LIST_ADD(command, "-s", format("%llu", (unsigned long long)size));
}

/* qemu and its options. */
static struct list emulator_command(const struct job *job, bool debugged)
{
	const struct run_settings *settings = job->settings;
	struct list command = bare_emulator(job);

	/* By itself qemu heeds only a limit that is finite and above 8 MiB. */
	add_stack(limits_stack_size(job, 0), &command);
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
			 format("%s%s%s", job->entry->libraries, own && *own ? ":" : "",
				own ? own : ""));
}

static void add_program(const struct job *job, struct list *command)
{
	const char *library = job->has_fixed_pid ? TOOLS_GUEST : job->preload;
	bool preloads = library && has_guest_library(job) && loader_takes_argv0(job);

	if (!has_runtime(job) && !preloads) {
		LIST_ADD(command, "-0", job_argv0(job), "--", job->file);
		return;
	}
	add_loader(job, command);
	if (preloads)
		LIST_ADD(command, "--preload", format("%s%s", job->home, library));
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
	LIST_ADD(&command, "--preload", "libm.so.6", format("%s" TOOLS_GUEST, job->home));
	return command;
}

char *const *job_cpuinfo_command(const struct job *job)
{
	if (job->program.machine != EM_AARCH64 || !job->table->emulators)
		return NULL;

	struct list command = bare_emulator(job);

	list_add(&command, format("%s" TOOLS_MACHINE, job->home));
	return list_argv(&command);
}

/* For the program alone where qemu's option can say it; that splits its value at commas. */
static void set_inside(const char *name, const char *value, struct list *command)
{
	if (strchr(value, ','))
		setenv(name, value, 1);
	else
		LIST_ADD(command, "-E", format("%s=%s", name, value));
}

/* qemu looks in the sysroot first. */
static const char *guest_path(const struct job *job, const char *path)
{
	return format("%s%s", equal(job->sysroot, job->home) ? "" : job->home, path);
}

/* Each of our libraries takes the last one off the variable again. */
static void add_libraries(const char *variable, const struct list *libraries, struct list *command)
{
	const char *others = getenv(variable), *ours = text_join(libraries, ":");

	if (libraries->count)
		set_inside(variable, others ? format("%s:%s", others, ours) : ours, command);
}

static void preload_machine_library(const struct job *job, const struct features *features,
				    struct list *preloads, struct list *command)
{
	const char *library = guest_path(job, TOOLS_MACHINE);

	/* A loader would split a path at its spaces. */
	if (!has_guest_library(job) || strchr(library, ' ') || getenv("LD_TRACE_LOADED_OBJECTS"))
		return;

	uint64_t stack = limits_stack_size(job, features->sets_limits ? STACK_ROOM : 0);

	add_stack(stack + STACK_HEAD, command);
	list_add(preloads, library);
	set_inside(MACHINE_VARIABLE,
		   format("%llu %s" TOOLS_DISPATCHER, (unsigned long long)stack, job->home),
		   command);
}

/* The value that counts, as a sanitizer reads its two variables; NULL if there is none. */
static const char *leak_setting(void)
{
	static const char *const variables[] = {"ASAN_OPTIONS", "LSAN_OPTIONS"};
	const char *found = NULL;

	TABLE_EACH (variable, variables) {
		struct list options = text_split(getenv(*variable), " ,:\t\n");

		LIST_EACH (const char, option, options)
			if (after_prefix(option, "detect_leaks="))
				found = after_prefix(option, "detect_leaks=");
	}
	return found;
}

/* The check stops the program's threads with ptrace, which qemu lacks, and then fails the program.
 * A sanitizer reads its options from /proc/self/environ, which is qemu's. So the program, and what
 * it starts, can keep the variable as it was. */
static void skip_leak_check(const struct job *job, struct list *command)
{
	const char *setting = leak_setting(), *own = getenv("ASAN_OPTIONS");

	if (setting) {
		if (!text_matches(setting, "0|no|false|[\"']0[\"']"))
			job_leave_note(job, NOTE_LEAKS_WANTED);
		return;
	}
	job_leave_note(job, NOTE_LEAKS_SKIPPED);
	if (!own)
		LIST_ADD(command, "-U", "ASAN_OPTIONS");
	else if (!strchr(own, ','))
		set_inside("ASAN_OPTIONS", own, command);
	setenv("ASAN_OPTIONS", format("detect_leaks=0:%s", own ? own : ""), 1);
}

/* The kernel names a process after the last part of the path that it ran. So qemu is run through
 * a link with the name that we have by now. */
static void exec_under_own_name(const struct job *job, const struct list *command)
{
	const char *qemu = command->items[0];
	const char *folder = format("%s/names-%llx", job->run_folder,
				    (unsigned long long)hash_of(qemu, strlen(qemu)));
	char name[16] = "";

	prctl(PR_GET_NAME, name);

	const char *link = path_join(folder, name);

	if (mkdir(folder, 0700) == 0)
		chmod(folder, 0700); /* whatever the umask is */
	if (symlink(qemu, link) == 0 || errno == EEXIST)
		execv(link, list_argv(command));
}

/* A program with libraries of its own, or with a fixed id, is a compiler's. */
static bool gets_bridge(const struct job *job)
{
	return job->settings->has_gpu && has_glibc_loader(job) && !has_runtime(job) &&
	       !job->has_fixed_pid && !getenv("LD_TRACE_LOADED_OBJECTS");
}

static void add_bridge(const struct job *job, struct list *preloads, struct list *command)
{
	struct list auditors = LIST_OF(guest_path(job, TOOLS_BRIDGE_GUEST));

	list_append(preloads, auditors);
	add_libraries("LD_AUDIT", &auditors, command);
	command->items[0] =
		path_join(job_path(job, job->table->gpu_emulators), job->program.arch->qemu);
	LIST_ADD(command, "-plugin", BRIDGE_LIBRARY);
	/* Guest addresses have to be the host's. Only a program with fixed ones could shift them.
	 */
	if (job->program.head[offsetof(Elf64_Ehdr, e_type)] == ET_EXEC)
		LIST_ADD(command, "-B", "0");
}

static int start_with_bridge(const struct job *job, const struct list *qemu, struct error *err)
{
	const struct bridge_message *message =
		MAKE(struct bridge_message, job->home, job->sysroot, path_absolute(job->file),
		     path_join(job->run_folder, RUN_DRIVER),
		     path_join(job->run_folder, RUN_STAND_INS), job_pairs(job));
	const struct table_runtime *runtime = &job->table->gpu_runtime;
	const char *libraries =
		format("%s:%s", message->driver_folder, job_libraries(job, runtime));
	struct list command = LIST_OF(job_path(job, runtime->loader), "--inhibit-cache",
				      "--library-path", libraries, "--preload", BRIDGE_LIBRARY);

	list_append(&command, *qemu);
	load_hide_variables();
	return load_and_enter(command.items[0], &command, message, err);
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
	struct features features = features_used(job->file);
	struct list preloads = {0};

	if (job->settings->has_gpu && features.names_driver)
		return fail(err,
			    "--gpu: %s is linked statically, so its calls cannot be forwarded\n"
			    "link it with glibc's shared library",
			    job->path);
	/* It takes the address space for as small as qemu's part of it. */
	if (gets_bridge(job) && features.checks_leaks)
		return fail(
			err,
			"--gpu: %s has AddressSanitizer, which cannot check a native library's memory\n"
			"build it without, or run it without --gpu",
			job->path);
	if (features.checks_leaks)
		skip_leak_check(job, &command);
	if (features.has_c_library && !features.has_sanitizer)
		preload_machine_library(job, &features, &preloads, &command);
	if (gets_bridge(job))
		add_bridge(job, &preloads, &command);
	add_libraries("LD_PRELOAD", &preloads, &command);
	add_program(job, &command);
	job_add_arguments(job, &command);
	if (gets_bridge(job))
		return start_with_bridge(job, &command, err);
	/* Only an exec renews /proc/self/environ. */
	if (!interpose_is_active() || features.checks_leaks)
		exec_under_own_name(job, &command);
	return job_execute(job, command.items[0], &command, err);
}
