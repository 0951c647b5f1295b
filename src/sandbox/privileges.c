#include <errno.h>
#include <sys/capability.h>
#include <sys/prctl.h>

#include "sandbox/attempt.h"

/* What lets uid 0 treat files as root does. They hold only for files of the one mapped user. */
static const cap_value_t root_like[] = {CAP_DAC_OVERRIDE, CAP_FOWNER};

static bool is_kept(cap_value_t capability, size_t kept)
{
	for (size_t i = 0; i < kept; i++)
		if (root_like[i] == capability)
			return true;
	return false;
}

static int keep_only(size_t kept)
{
	cap_t set = cap_init();
	int result = set ? 0 : -1;

	/* EPERM: we never had the capability to drop one, nor any other. */
	for (cap_value_t each = 0; result == 0 && each < cap_max_bits(); each++)
		if (!is_kept(each, kept) && prctl(PR_CAPBSET_DROP, each) < 0 && errno != EPERM)
			result = -1;
	if (result == 0 && kept &&
	    (cap_set_flag(set, CAP_PERMITTED, (int)kept, root_like, CAP_SET) < 0 ||
	     cap_set_flag(set, CAP_EFFECTIVE, (int)kept, root_like, CAP_SET) < 0))
		result = -1;
	if (result == 0)
		result = cap_set_proc(set);
	cap_free(set);
	return result;
}

static bool has(cap_value_t capability)
{
	cap_t own = cap_get_proc();
	cap_flag_value_t value = CAP_CLEAR;

	cap_get_flag(own, capability, CAP_PERMITTED, &value);
	cap_free(own);
	return value == CAP_SET;
}

int privileges_drop(const struct attempt *attempt, struct error *err)
{
	const struct plan *plan = attempt->plan;
	bool keeps_all = plan->is_unconfined || (plan->is_bare && plan->uid == 0);
	bool is_root_like = plan->acts_as_root && has(root_like[0]) && has(root_like[1]);

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ||
	    (!keeps_all && keep_only(is_root_like ? COUNT_OF(root_like) : 0) < 0))
		return fail_errno(err, "cannot drop privileges");
	return 0;
}
