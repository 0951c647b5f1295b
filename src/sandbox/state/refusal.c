/* Telling a refusal, which holds for every run on this machine, from a failure that may pass. Only
 * a refusal may lead to a weaker mode: else whoever can use up a limit could turn isolation off. */
#include "sandbox/state/state.h"

/* How policies and kernels that lack a feature answer. Any other code may pass. */
static const int refusals[] = {EPERM, EACCES, ENOSYS, EINVAL, ENODEV,	  ENOENT,      EROFS,
			       ELOOP, EXDEV,  EBUSY,  ENOTTY, EOPNOTSUPP, EAFNOSUPPORT};

static const struct {
	int code;
	const char *remedy;
} shortages[] = {
	{EAGAIN, "a limit on processes is reached: end some, or raise `ulimit -u` or pids.max"},
	{EMFILE, "close some descriptors, or raise `ulimit -n`"},
	{ENFILE, "the machine has too many files open; try again"},
	{ENOMEM, "free some memory, and try again"},
};

bool is_refusal(int code)
{
	TABLE_EACH (refusal, refusals)
		if (*refusal == code)
			return true;
	return false;
}

void refusal_record(struct sandbox *sandbox, enum feature feature, const struct error *err)
{
	sandbox->refused = !err->code || is_refusal(err->code) ? feature : FEATURE_NONE;
}

int refusal_of_death(struct sandbox *sandbox, enum feature feature, int status, struct error *err)
{
	/* A seccomp profile may kill for a call instead of failing it. */
	if (status == STATUS_SIGNAL + SIGSYS) {
		error_set(err, 0, "a seccomp filter killed the sandbox while it was being set up");
		return refuse(sandbox, feature, err);
	}
	if (status <= STATUS_SIGNAL)
		return fail(err,
			    "the sandbox ended with status %d while it was being set up\n"
			    "try again",
			    status);
	return fail(err,
		    "the sandbox was killed by signal %d while it was being set up\n"
		    "see whether memory ran out, and try again",
		    status - STATUS_SIGNAL);
}

void shortage_explain(struct error *err)
{
	TABLE_EACH (row, shortages)
		if (row->code == err->code)
			error_add_line(err, "%s", row->remedy);
}
