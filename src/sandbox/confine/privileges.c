#include <sys/capability.h>
#include <sys/prctl.h>

#include "sandbox/confine/confine.h"

enum {
	/* With one id mapped, these let uid 0 treat that user's files as root does. */
	ROOT_LIKE = 1 << CAP_DAC_OVERRIDE | 1 << CAP_FOWNER,
	/* Init traces and ends processes that have become another user. */
	OVER_PROCESSES = 1 << CAP_SYS_PTRACE | 1 << CAP_KILL,
};

/* An exec by uid 0 gets no more than the bounding set, so `own` ends there. */
static int keep_only(uint64_t passed_on, uint64_t own)
{
	cap_t set = cap_init();
	int result = set ? 0 : -1;

	for (cap_value_t each = 0; result == 0 && each < cap_max_bits(); each++) {
		if ((passed_on | own) >> each & 1)
			result = cap_set_flag(set, CAP_PERMITTED, 1, &each, CAP_SET) |
				 cap_set_flag(set, CAP_EFFECTIVE, 1, &each, CAP_SET);
		/* With EPERM we may not change that set, and no_new_privs holds an exec to ours. */
		if (!(passed_on >> each & 1) && prctl(PR_CAPBSET_DROP, each) < 0 && errno != EPERM)
			result = -1;
	}
	if (result == 0)
		result = cap_set_proc(set);
	cap_free(set);
	return result;
}

uint64_t privileges_held(void)
{
	cap_t own = cap_get_proc();
	uint64_t held = 0;

	for (cap_value_t each = 0; own && each < cap_max_bits(); each++) {
		cap_flag_value_t value = CAP_CLEAR;

		cap_get_flag(own, each, CAP_EFFECTIVE, &value);
		held |= (uint64_t)(value == CAP_SET) << each;
	}
	cap_free(own);
	return held;
}

uint64_t privileges_kept(const struct sandbox *sandbox)
{
	const struct superuser *root = &sandbox->superuser;

	/* There a process that became another user could be neither traced nor ended. */
	if (!sandbox->modes.namespaces)
		return root->capabilities & OVER_FILES;
	if (root->maps_others)
		return root->capabilities & (OVER_FILES | MAY_SET_IDS | 1 << CAP_KILL);
	if (!root->is_caller && !sandbox->plan->acts_as_root)
		return 0;
	/* Without this one, uid 0 cannot be mapped. */
	return ROOT_LIKE | (uint64_t)sandbox->plan->maps_ids_again << CAP_SETFCAP;
}

int privileges_drop(const struct sandbox *sandbox, struct error *err)
{
	const struct plan *plan = sandbox->plan;
	bool keeps_all = plan->is_unconfined || (plan->root_keeps_capabilities && plan->uid == 0);
	uint64_t kept = privileges_kept(sandbox);

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ||
	    (!keeps_all && keep_only(kept, kept & MAY_SET_IDS ? OVER_PROCESSES : 0) < 0))
		return fail_errno(err, "cannot drop privileges");
	return 0;
}
