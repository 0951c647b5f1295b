/* A debugger under qemu can read files, and says only that ptrace is missing when it is to run one.
 */
#include "wrappers/rules/family.h"

static void point_outside(struct job *job)
{
	if (!text_in(&job->argv, "--version"))
		notice("note: " DEBUGGER_ADVICE);
}

const struct rule debugger_rules[] = {
	{DEBUGGERS, .is_harmless = true, .adjust_emulated = point_outside},
	{0},
};
