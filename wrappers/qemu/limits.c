#include "wrappers/qemu/emulator.h"

#include <sys/resource.h>
#include <sys/sysinfo.h>

enum { PAGE = 4096, MIB = 1 << 20, USUAL_STACK = 8 * MIB, SPARE = 64 * MIB };

static uint64_t smaller(uint64_t one, uint64_t other)
{
	return one < other ? one : other;
}

static uint64_t soft_limit(int resource)
{
	struct rlimit limit;

	return getrlimit(resource, &limit) < 0 ? RLIM_INFINITY : limit.rlim_cur;
}

/* The whole stack counts as memory from the start, against the other limits and in the kernel's
 * refusal of a mapping that is larger than the machine. */
static uint64_t largest_stack(const struct job *job)
{
	uint64_t most = smaller(soft_limit(RLIMIT_AS), soft_limit(RLIMIT_DATA)) / 8;
	struct sysinfo machine;

	if (sysinfo(&machine) == 0)
		most = smaller(most, (uint64_t)machine.totalram * machine.mem_unit / 2);
	if (job->program.class == ELFCLASS32)
		most = smaller(most, 512UL * MIB);
	return most < USUAL_STACK ? USUAL_STACK : most;
}

uint64_t limits_stack_size(const struct job *job, uint64_t least)
{
	uint64_t size = soft_limit(RLIMIT_STACK);

	if (size < least)
		size = least;
	if (size > USUAL_STACK)
		size = smaller(size, largest_stack(job));
	return size < PAGE ? PAGE : size / PAGE * PAGE;
}

/* Whether qemu's own memory leaves the program nothing under this limit. */
static bool starves_emulator(uint64_t pid, uint64_t resource, uint64_t limit)
{
	const char *text = file_read_text(format("/proc/%d/statm", (int)pid), 256);
	struct list fields = text_split(text, " ");
	uint64_t pages;

	return resource != RLIMIT_STACK && fields.count > 5 &&
	       parse_number(fields.items[resource == RLIMIT_AS ? 0 : 5], UINT64_MAX, &pages) &&
	       limit < pages * PAGE + SPARE && limit < soft_limit((int)resource);
}

int limits_set(const struct job *job, char **numbers)
{
	uint64_t pid, resource, soft, hard;

	if (!parse_number(numbers[0], INT_MAX, &pid) ||
	    !parse_number(numbers[1], INT_MAX, &resource) ||
	    !parse_number(numbers[2], UINT64_MAX, &soft) ||
	    !parse_number(numbers[3], UINT64_MAX, &hard) || soft > hard)
		return EINVAL;
	if (starves_emulator(pid, resource, soft)) {
		job_leave_note(job, NOTE_MEMORY_LIMIT);
		return 0;
	}
	return prlimit((pid_t)pid, (int)resource, &(struct rlimit){soft, hard}, NULL) < 0 ? errno
											  : 0;
}
