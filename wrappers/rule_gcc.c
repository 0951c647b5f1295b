/* gcc's driver, its compilers proper and collect2; and Clang, which takes the same options. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "wrappers/rules.h"

#define VERBOSE "-v|-version"
#define SYSTEM_FOLDERS                                                                             \
	"/usr/include|/usr/include/*|/usr/local/include|/usr/local/include/*|/usr/lib|/usr/lib/*|" \
	"/usr/lib64*|/lib|/lib/*|/lib64*|/usr/local/lib|/usr/local/lib/*|/usr/local/cuda/*"

static const char *reroot(const struct job *job, const char *option, const char *path)
{
	/* The box, or the caller's own project, may lie in such a folder. */
	if (!text_matches(path, SYSTEM_FOLDERS) || path_below(path, job->sysroot) ||
	    path_below(path, path_absolute(".")))
		return format("%s%s", option, path);
	return format("%s%s%s", option, job->sysroot, path);
}

/* Where the target is not at the root, the system folders are another system's. */
static int use_sysroot(struct job *job, struct error *err)
{
	static const char *const options[] = {"-I", "-L", "-isystem", "-idirafter", "-iquote"};
	struct list added = {0};

	(void)err;
	if (!*job->sysroot || job_find_word(job, "-cc1|-cc1as"))
		return 0;
	for (size_t i = 1; i < job->argv.count; i++) {
		TABLE_EACH (option, options) {
			const char *path = after_prefix(job->argv.items[i], *option);

			if (path && *path)
				job->argv.items[i] = (char *)reroot(job, *option, path);
			else if (path && ++i < job->argv.count)
				job->argv.items[i] = (char *)reroot(job, "", job->argv.items[i]);
			if (path)
				break;
		}
	}
	/* The prefix map keeps the box's place out of __FILE__ and debug information. */
	LIST_ADD(&added, format("--sysroot=%s", job->sysroot),
		 format("-ffile-prefix-map=%s=", job->sysroot));
	job_prepend(job, &added);
	return 0;
}

static const char *against_driver(const struct job *job)
{
	if (job_find_word(job, "-march=native*|-mcpu=native*|-mtune=native*"))
		return "it is asked about the processor that it runs on";
	if (job_find_word(job, "--help*|--target-help|-dumpspecs|*-print-sysroot*"))
		return "it is asked how it was built";
	return NULL;
}

const struct rule rule_gcc_driver = {
	.names = "gcc|g++|cpp|gfortran|gcc-[0-9]*|g++-[0-9]*|*-gcc|*-g++|*-gcc-[0-9]*|*-g++-[0-9]*|"
		 "*-cpp-[0-9]*|*-gfortran-[0-9]*",
	.prepare = use_sysroot,
	.against_twin = against_driver,
};

const struct rule rule_clang = {.names = "clang|clang-[0-9]*", .prepare = use_sysroot};

/* With -flto, gcc names sections by a random number. One taken from the source is as good. */
static int seed_by_source(struct job *job, struct error *err)
{
	uint64_t seed = 0;

	(void)err;
	if (!job_find_word(job, "-flto|-flto=*") || job_find_word(job, "-frandom-seed*|-E"))
		return 0;
	for (size_t i = 1; i + 1 < job->argv.count; i++) {
		const char *word = job->argv.items[i], *next = job->argv.items[i + 1];
		struct stat status;

		if (text_matches(word, "-D|-dumpdir|-dumpbase")) {
			seed = seed * 31 + quick_hash(next, strlen(next));
		} else if (!text_matches(word, "-o|-M*") && stat(next, &status) == 0 &&
			   S_ISREG(status.st_mode)) {
			AUTO_CLOSE int fd = open(next, O_RDONLY | O_CLOEXEC);

			seed = seed * 31 + quick_hash_file(fd, (size_t)status.st_size);
		}
	}
	list_add(&job->argv, format("-frandom-seed=0x%llx", (unsigned long long)(seed >> 1 | 1)));
	return 0;
}

/* The place of the source file among the arguments, or 0 if that is not clear. */
static size_t find_source(const struct job *job)
{
	size_t found = 0;
	struct stat status;

	for (size_t i = 1; i < job->argv.count; i++) {
		if (*(char *)job->argv.items[i] == '@')
			return 0;
		if (text_matches(job->argv.items[i - 1],
				 "-o|-include|-imacros|-M[DFTQ]|-MMD|-dump*|-D|-U") ||
		    stat(job->argv.items[i], &status) < 0 || !S_ISREG(status.st_mode))
			continue;
		if (found)
			return 0;
		found = i;
	}
	return found;
}

/* With -v the compiler tells how it was built, and CMake asks that of every language. So the
 * foreign one tells it, on an empty source, and the twin compiles without a word. */
static void emulate_banner(struct job *job)
{
	size_t source = job_find_word(job, VERBOSE) ? find_source(job) : 0;
	char *unwanted;
	struct process banner = {.output = &unwanted};
	struct list quiet = {0};
	struct error ignored;

	if (!source)
		return;
	banner.argv = job_emulator_command(job);
	list_add(&quiet, job->argv.items[0]);
	for (size_t i = 1; i < job->argv.count; i++) {
		const char *word = job->argv.items[i];
		bool is_file =
			text_matches(job->argv.items[i - 1], "-o|-include|-imacros|-M[DF]|-MMD");

		list_add(&banner.argv, i == source || is_file ? "/dev/null" : word);
		if (!text_matches(word, VERBOSE))
			list_add(&quiet, word);
	}
	list_add(&banner.argv, "-w");
	process_run(&banner, &ignored);
	job->argv = quiet;
}

static const char *against_proper(const struct job *job)
{
	if (job_find_word(job, "-fplugin=*"))
		return "it loads a plugin, which is built for the target";
	if (job_find_word(job, "--output-pch*|-fpch-preprocess"))
		return "a precompiled header is an image of the compiler's memory";
	if (job_find_word(job, "-finput-charset=*|-fexec-charset=*|-fwide-exec-charset=*") &&
	    job_find_word(job, "-f*-charset=[!Uu]*|-f*-charset=?[!Tt]*|-f*-charset=*[!8]"))
		return "it converts text with the target's iconv modules";
	if (job_find_word(job, "-fno-canonical-system-headers"))
		return "only Debian's native build then still shortens the paths of C++ headers";
	if (job_find_word(job, "--help*|--target-help") ||
	    (job_find_word(job, VERBOSE) && (equal(job->name, "lto1") || !find_source(job))))
		return "it is asked how it was built";
	return NULL;
}

const struct rule rule_gcc_proper = {
	.names = "cc1|cc1plus|lto1|f951",
	.prepare = seed_by_source,
	.against_twin = against_proper,
	.adjust_twin = emulate_banner,
	.reads_precompiled_headers = true,
};

/* On PATH, a cross collect2 looks for TRIPLET-ld. In COMPILER_PATH it looks for plain ld. */
static void offer_plain_linker(struct job *job)
{
	const char *choice = job_find_word(job, "-fuse-ld=*"), *folders = getenv("COMPILER_PATH");
	const char *linker = path_search(choice ? format("ld.%s", strchr(choice, '=') + 1) : "ld",
					 getenv("PATH"));

	if (linker)
		setenv("COMPILER_PATH",
		       format("%s%s%s/", folders ? folders : "", folders ? ":" : "",
			      path_folder(linker)),
		       1);
}

const struct rule rule_collect2 = {.names = "collect2", .adjust_twin = offer_plain_linker};
