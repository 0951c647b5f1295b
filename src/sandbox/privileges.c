#include <errno.h>
#include <sys/capability.h>
#include <sys/prctl.h>

#include "sandbox/internal.h"

/* What lets uid 0 treat files as root does. They hold only for files of the one mapped user. */
enum { ROOT_LIKE = 1 << CAP_DAC_OVERRIDE | 1 << CAP_FOWNER };

static int keep_only(uint64_t kept)
{
	cap_t set = cap_init();
	int result = set ? 0 : -1;

	for (cap_value_t each = 0; result == 0 && each < cap_max_bits(); each++) {
		if (kept >> each & 1)
			result = cap_set_flag(set, CAP_PERMITTED, 1, &each, CAP_SET) |
				 cap_set_flag(set, CAP_EFFECTIVE, 1, &each, CAP_SET);
		else if (prctl(PR_CAPBSET_DROP, each) < 0 && errno != EPERM)
			result = -1; /* with EPERM we have no capabilities to begin with */
	}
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

int privileges_drop(const struct sandbox *sandbox, struct error *err)
{
	const struct plan *plan = sandbox->plan;
	bool keeps_all = plan->is_unconfined || (plan->root_keeps_capabilities && plan->uid == 0);
	bool is_root_like = plan->acts_as_root && has(CAP_DAC_OVERRIDE) && has(CAP_FOWNER);

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ||
	    (!keeps_all && keep_only(is_root_like ? ROOT_LIKE : 0) < 0))
		return fail_errno(err, "cannot drop privileges");
	return 0;
}
