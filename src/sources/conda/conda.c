/* conda packages, chosen by rattler's solver, which data/conda-solve.py calls. */
#include "sources/conda/conda.h"

#include "fetch/fetch.h"
#include "unpack/edit.h"

#define SOLVER_BOX "conda-host"
#define USUAL_GLIBC "2.28"

static const struct client solver = {
	.name = "the conda solver",
	.package = "the whole of crossbox",
	.remedy = "check the names and versions, and that the channels have them for this "
		  "architecture",
	.lacks = "*No candidates were found*|*Cannot solve*",
};

static const char *client_box(const struct task *task)
{
	(void)task;
	return SOLVER_BOX;
}

static const char *basis(const struct task *task)
{
	struct list sums = {0};

	LIST_EACH (const struct pinned_file, file, conda_lower_files(task))
		list_add(&sums, file->sha256);
	return sums.count ? store_name_for(&sums) : NULL;
}

/* A file's name is PACKAGE-VERSION-BUILD and an ending, and neither of the last two has a dash. */
static const char *exactly(const struct pinned_file *file)
{
	const char *name = file->name, *build = strrchr(name, '-');
	const char *version = build ? memrchr(name, '-', (size_t)(build - name)) : NULL;

	if (!version)
		return name;
	return format("%.*s ==%.*s %.*s", (int)(version - name), name, (int)(build - version - 1),
		      version + 1,
		      (int)(strlen(build + 1) -
			    strlen(has_suffix(name, ".conda") ? ".conda" : ".tar.bz2")),
		      build + 1);
}

/* The solver then takes the followed build if there is one. Another may be of the same recipe. */
static bool takes_any_build(const struct task *task)
{
	return task->layer->is_derived && !layer_flag(task->layer, "depends", true);
}

/* A pin's version is VERSION-BUILD_NUMBER. */
static const char *as_followed(const struct task *task, const char *word)
{
	const struct pinned_file *file = task_followed_file(task, word);
	const char *dash = file && file->version ? strrchr(file->version, '-') : NULL;

	if (!dash)
		return word;
	if (takes_any_build(task))
		return format("%s ==%.*s", word, (int)(dash - file->version), file->version);
	return format("%s[version='==%.*s',build_number=%s]", word, (int)(dash - file->version),
		      file->version, dash + 1);
}

/* The libraries that a twin links are then the foreign program's too, where there are such. A
 * package that the layer names is held to its version already. */
static json_t *followed_versions(const struct task *task, const struct list *named)
{
	const struct task *followed = task_followed(task);
	json_t *versions = json_object();

	if (followed && followed->source == task->source)
		LIST_EACH (const struct pinned_file, file, followed->pin.files)
			if (file->package && file->version &&
			    (takes_any_build(task) || !text_in(named, file->package)))
				json_object_set_new(versions, file->package,
						    json_any_text(file->version));
	return versions;
}

/* As MAJOR.MINOR. The layers above have no pins yet. */
static const char *toolkit_release(const struct task *task)
{
	LIST_EACH (const struct task, other, *task->tasks) {
		if (other == task)
			break;
		if (other->layer->is_private || !equal(layer_text(other->layer, "layout"), "cuda"))
			continue;
		LIST_EACH (const struct pinned_file, file, other->pin.files) {
			struct list numbers = text_split(file->version, ".");

			if (numbers.count > 1 && file->package &&
			    text_matches(file->package, "*cuda?nvcc*|nvidia-cuda-toolkit"))
				return format("%s.%s", list_argv(&numbers)[0],
					      list_argv(&numbers)[1]);
		}
	}
	return NULL;
}

/* The version of the solver's __cuda, or NULL for a machine that has none. */
static const char *cuda_version(const struct task *task)
{
	const char *given = getenv(CONDA_CUDA_VARIABLE);

	return !given ? toolkit_release(task) : *given ? given : NULL;
}

static const char *request_for(const struct task *task, const struct list *channels,
			       const char *cache)
{
	struct list words = layer_words(task->layer, "packages"), lower = conda_lower_files(task);
	struct list specs = {0}, installed = {0};
	const char *glibc = layer_text(task->layer, "glibc"), *arch = task->layer->arch->name;

	LIST_EACH (const char, word, words)
		list_add(&specs, as_followed(task, word));
	LIST_EACH (const struct pinned_file, file, lower)
		list_add(&installed, exactly(file));

	json_auto_t *request = json_pack(
		"{so so so so ss ss ss so sb so}", "channels", json_any_texts(channels), "specs",
		json_any_texts(&specs), "installed", json_any_texts(&installed), "followed",
		followed_versions(task, &words), "platform",
		format("linux-%s", equal(arch, "x86_64") ? "64" : task->layer->arch->machine),
		"glibc", glibc ? glibc : USUAL_GLIBC, "machine", task->layer->arch->machine, "cuda",
		json_any_text(cuda_version(task)), "depends",
		layer_flag(task->layer, "depends", true), "cache", json_any_text(cache));

	return json_format(request, 0);
}

static int pin_package(struct task *task, const json_t *item, struct error *err)
{
	const char *url = json_text(item, "url");
	struct pinned_file file = {
		.name = url_file_name(url ? url : ""),
		.url = url,
		.sha256 = json_text(item, "sha256"),
		.package = json_text(item, "name"),
		.version = json_text(item, "version"),
		.size = (uint64_t)json_integer_value(json_object_get(item, "size")),
	};

	LIST_EACH (const struct pinned_file, held, conda_lower_files(task))
		if (equal(held->package, file.package))
			return 0;
	/* Old packages have only an MD5. */
	if (url && !file.sha256 && download_unpinned(task, url, &file, err) < 0)
		return -1;

	const char *mirror = task_mirror(task);

	/* A lock holds no token. */
	file.url = url ? url_shown(url) : NULL;
	return task_pin(task, mirror ? url_shown(mirror) : NULL, file, err);
}

static int resolve(struct task *task, struct error *err)
{
	struct process process = {.argv = host_box_command(task->client_root, "python3")};
	struct list channels = {0};
	const char *cuda = cuda_version(task);
	char *output;

	if (cuda && (!text_matches(cuda, "[0-9]*") || cuda[strspn(cuda, "0123456789.")]))
		return fail(err,
			    CONDA_CUDA_VARIABLE
			    " is '%s', which is no version of CUDA\n"
			    "write one such as 13.0, or leave it empty for builds without CUDA",
			    cuda);
	if (conda_channels(task, &channels, err) < 0 || store_begin(task->store, err) < 0)
		return -1;

	const char *staging = task->store->staging;

	LIST_ADD(&process.argv, "-I", "-X", format("pycache_prefix=%s/bytecode", staging),
		 installed_data("conda-solve.py"), path_join(task->client_root, "opt/solver"));
	/* Not an argument, which others could read: a channel may have a password. */
	list_add(&process.env,
		 format("CROSSBOX_SOLVE=%s",
			request_for(task, &channels, path_join(staging, "repodata"))));
	conda_network_variables(&process.env);
	if (client_run(task, &solver, process, &output, err) < 0)
		return -1;

	json_auto_t *items = json_loads(output, 0, NULL);

	if (!json_array_size(items))
		return fail(err, "the conda solver chose nothing for layer '%s'\n%s",
			    task->layer->name, solver.remedy);
	for (size_t i = 0; i < json_array_size(items); i++)
		if (pin_package(task, json_array_get(items, i), err) < 0)
			return -1;
	return 0;
}

/* The loader does not search /usr/local/lib, and there conda's libssl or libz would come before the
 * system's. /usr/lib is searched last. */
static int configure(const struct task *task, int root, struct error *err)
{
	const char *sysroot = *task->box->sysroot ? task->box->sysroot : "/";
	const struct editor tree = {
		root, sysroot, .keeps_entries = true,
		.what = format("the libraries of layer '%s'", task->layer->name)};

	if (!equal(task->layer->mount, path_join(sysroot, CONDA_USUAL_PREFIX)))
		return 0;
	LIST_EACH (const char, name, inroot_names(root, path_join(task->layer->mount, "lib")))
		if (text_matches(name, "lib*.so|lib*.so.*") &&
		    edit_link(&tree, path_join("usr/lib", name),
			      path_join(CONDA_USUAL_PREFIX "/lib", name), err) < 0)
			return -1;
	return 0;
}

const struct source source_conda = {
	.name = "conda",
	.resolve = resolve,
	.unpack = conda_install,
	.basis = basis,
	.circumstances = cuda_version,
	.setting = conda_setting,
	.prepare_transfer = conda_prepare_transfer,
	.client_box = client_box,
	.configure = configure,
	.mirror_variable = "CROSSBOX_CONDA_MIRROR",
	.depends_on_place = true,
};
