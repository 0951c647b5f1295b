/* What --gpu needs of the dispatcher: the twins of NVIDIA's libraries, and nvidia-smi. */
#include "wrappers/dispatch/dispatch.h"
#include "wrappers/job/load.h"
#include "wrappers/owners/owners.h"
#include "wrappers/protocol/gpu_glue.h"

/* Of the headers that describe the driver, where a box has none. */
#define DRIVER_RELEASE "13.*"

static const char *version_of(unsigned long release)
{
	return release ? format("%lu.%lu.*", release / 1000, release % 1000 / 10) : NULL;
}

/* NVIDIA's wheels, conda packages and system packages hold the same code under the same version, so
 * the twin is always a wheel's. A copy in another wheel, or in no package, has it in its name. */
static bool claim_library(const struct job *job, const char *path, struct claim *claim)
{
	struct owned file = {.path = path_absolute(path)};
	const char *number = strstr(path_base(file.path), ".so.");
	struct list files = {0};
	struct elf_file code;

	list_add(&files, &file);
	owners_find(job, &files);

	bool is_wheel = equal(file.claim.database, "wheel");

	if (is_wheel && after_prefix(file.claim.package, claim->package)) {
		claim->package = file.claim.package;
		claim->version = file.claim.version;
	} else if (file.claim.database && !is_wheel) {
		claim->version = format("%s.*", text_before(file.claim.version, "-~+"));
	} else if (number && strchr(number + strlen(".so."), '.')) {
		claim->version = format("%s.*", number + strlen(".so."));
	} else if (elf_file_map(&code, path)) {
		claim->version = version_of(gpu_runtime_release(&code, ".dynsym"));
		elf_file_close(&code);
	}
	return claim->version;
}

/* `name` is a glue_key_name. */
static bool claim_for(const struct job *job, const char *path, const char *name,
		      struct claim *claim)
{
	const char *release = after_prefix(name, GLUE_RUNTIME);
	const struct gpu_library *library = gpu_library_of(release	     ? RUNTIME_STEM ".so"
							   : isxdigit(*name) ? path
									     : DRIVER_STEM ".so");

	*claim = (struct claim){LIBRARY_DATABASE, library ? library->wheel : NULL, .origin = name};
	if (!claim->package || (!release && library->kind != LIBRARY_OF_DRIVER))
		return claim->package && claim_library(job, path, claim);
	claim->version = release ? version_of(strtoul(release, NULL, 10)) : DRIVER_RELEASE;
	return true;
}

static bool is_paired(const struct job *job, const char *name)
{
	return path_exists(format("%s/" PAIRS_LIBRARIES "/%s", job_pairs(job), name));
}

static void fetch(const struct job *job, const struct claim *claim)
{
	bool lasts;

	claim_answer(job_pairs(job), claim, &lasts);
	if (job->settings->may_ask && !lasts && !is_paired(job, claim->origin))
		claims_send(job, claim_line(claim));
}

int library_ask(struct job *job, struct error *err)
{
	struct claim claim;
	bool lasts;

	(void)err;
	if (!claim_for(job, job->path, job->argv.items[1], &claim))
		return printf("neither a package nor its name tells its version\n"
			      "install it with pip, conda or apt") < 0;
	fetch(job, &claim);

	const char *answer = claim_answer(job_pairs(job), &claim, &lasts);

	if (answer && *answer)
		return printf("%s", answer) < 0;
	return printf("that of %s %s is not in the store\nrun this once with --net", claim.package,
		      claim.version) < 0;
}

static bool box_has(const struct job *job, const struct glue_key *key)
{
	struct glue glue;

	return glue_read_head(format("%s" TOOLS_GLUE "/%s", job->home, key->stem), &glue) &&
	       glue_serves(&glue, key);
}

static bool fetch_ahead(const struct job *job, const char *path, const struct glue_key *key)
{
	char *name = allocate(GLUE_NAME_SIZE);
	struct claim claim;
	bool lasts = true;

	glue_key_name(key, name);
	if (box_has(job, key) || is_paired(job, name) || !claim_for(job, path, name, &claim))
		return true;
	fetch(job, &claim);
	claim_answer(job_pairs(job), &claim, &lasts);
	return lasts;
}

bool library_fetch_ahead(const struct job *job, const char *path)
{
	const struct gpu_library *library = path ? gpu_library_of(path) : NULL;
	struct glue_key key = {.stem = DRIVER_STEM};
	struct elf_file file;

	if (!path)
		return fetch_ahead(job, "", &key);
	if ((library && (library->kind == LIBRARY_OF_DRIVER || !library->wheel)) ||
	    !elf_file_map(&file, path))
		return true;
	gpu_library_stem(library ? path : RUNTIME_STEM ".so", key.stem);
	if (file.size > sizeof(Elf64_Ehdr) && ((Elf64_Ehdr *)file.data)->e_machine == EM_AARCH64) {
		key.identity = library ? hash_of_code(&file) : 0;
		key.release = library ? 0 : gpu_runtime_release(&file, ".symtab");
	}
	elf_file_close(&file);
	return (!key.identity && !key.release) || fetch_ahead(job, path, &key);
}

/* `job->argv` begins with the script that stands for it. */
int smi_run(struct job *job, struct error *err)
{
	const char *folder = path_join(job->run_folder, RUN_DRIVER),
		   *program = path_join(folder, SMI_PROGRAM);
	const struct table_runtime *runtime = &job->table->gpu_runtime;
	struct list command =
		LIST_OF(job_path(job, runtime->loader), "--inhibit-cache", "--library-path",
			format("%s:%s", folder, job_libraries(job, runtime)), program);

	if (!path_exists(program))
		return fail_with(err, STATUS_NOT_FOUND,
				 SMI_PROGRAM
				 ": this run has no driver, or the host lacks that program\n"
				 "give the run --gpu, on a machine where " SMI_PROGRAM " works");
	list_add_all(&command, (const char *const *)job->argv.items + 1);
	load_hide_variables();
	return load_and_enter(command.items[0], &command, NULL, err);
}
