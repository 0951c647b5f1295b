/* The linker and the other binutils. */
#include <fcntl.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrappers/rules.h"

static bool has_twin(const struct job *job, const char *plugin)
{
	AUTO_CLOSE int fd = open(plugin, O_RDONLY | O_CLOEXEC);
	struct program program;

	if (fd < 0 || program_read(fd, &program) < 0)
		return false;

	const struct table_entry *entry = job_find_entry(job, fd, &program);

	return entry && entry->twin && entry->twin == job->table->lto_plugin;
}

static const char *against_tool(const struct job *job)
{
	struct list words = job_words(job);

	for (char **word = list_argv(&words); *word; word++) {
		const char *plugin = text_matches(*word, "-plugin|--plugin") ? word[1]
				     : text_matches(*word, "-plugin=*|--plugin=*")
					     ? strchr(*word, '=') + 1
					     : NULL;

		if (plugin && !has_twin(job, plugin))
			return "it loads a plugin, which is built for the target";
		if (text_matches(*word, "--help|--info|--target-help"))
			return "it is asked how it was built";
	}
	return NULL;
}

const struct rule rule_binutils = {
	.names = "*-gnu*-as|*-gnu*-ar|*-gnu*-ranlib|*-gnu*-nm|*-gnu*-strip|*-gnu*-objcopy|"
		 "*-gnu*-objdump|*-gnu*-readelf",
	.against_twin = against_tool,
};

static int use_sysroot(struct job *job, struct error *err)
{
	struct list added = {0};

	(void)err;
	if (*job->sysroot && !job_find_word(job, "--sysroot=*")) {
		list_add(&added, format("--sysroot=%s", job->sysroot));
		job_prepend(job, &added);
	}
	return 0;
}

static const char *against_linker(const struct job *job)
{
	if (getenv("LD_RUN_PATH"))
		return "only a native linker reads LD_RUN_PATH";
	if (job_find_word(job, "--verbose*|-verbose|-V"))
		return "it is asked how it was built";
	return against_tool(job);
}

/* Only a native linker looks in LD_LIBRARY_PATH for the libraries that libraries need. */
static void pass_library_path(struct job *job)
{
	const char *folders = getenv("LD_LIBRARY_PATH");

	if (folders && *folders && job->argv.count > 1)
		LIST_ADD(&job->argv, "-rpath-link", folders);
}

const struct rule rule_linker = {
	.names = "ld.bfd|*-ld.bfd",
	.prepare = use_sysroot,
	.against_twin = against_linker,
	.adjust_twin = pass_library_path,
};
