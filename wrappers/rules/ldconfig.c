/* Under --gpu the loader finds the driver's libraries, though no cache has them. Triton and ctypes
 * ask `ldconfig -p` where they are. */
#include "wrappers/launch/answers.h"
#include "wrappers/launch/launch.h"
#include "wrappers/protocol/gpu_glue.h"
#include "wrappers/rules/family.h"

static int list_driver_too(struct job *job, struct error *err)
{
	const char *folder = path_join(job->run_folder, RUN_STAND_INS);
	struct list names =
		job->settings->has_gpu ? tree_names(AT_FDCWD, folder) : (struct list){0};

	if (!names.count || job->how != HOW_QEMU ||
	    !(text_in(&job->argv, "-p") || text_in(&job->argv, "--print-cache")))
		return job_exec(job, err);

	struct reply reply = job_capture(*job, job->how, job_exec);
	char *rest;

	if (reply.status || !reply.output || !strchr(reply.output, '\n'))
		return job_exec(job, err);

	unsigned long count = strtoul(reply.output, &rest, 10);

	printf("%lu%s\n", count + names.count, text_before(rest, "\n"));
	LIST_EACH (const char, name, names)
		printf("\t%s (libc6,AArch64) => %s/%s\n", name, folder, name);
	exit(fputs(strchr(rest, '\n') + 1, stdout) < 0);
}

const struct rule ldconfig_rules[] = {
	{"ldconfig|ldconfig.real", .is_harmless = true, .run = list_driver_too},
	{0},
};
