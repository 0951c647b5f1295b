/* The image crossbox/NAME is a box. For any other, a box file is written in the store. */

#include "base/digest.h"
#include "box/places.h"
#include "engine/internal.h"
#include "view/open.h"

#define OWN_PREFIX "crossbox/"
#define REFERENCE_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-/:@+"

#define ONLY_PLATFORM "only" /* beside the box file, if the image has none for arm64 */

/* NULL if the caller has named none. */
static const char *platform_of(const struct call *call)
{
	const char *usual = getenv("DOCKER_DEFAULT_PLATFORM");

	return call->flags.platform ? call->flags.platform : usual && *usual ? usual : NULL;
}

static int choose_arch(const struct call *call, struct image *image, struct error *err)
{
	if (platform_arch(platform_of(call) ? platform_of(call) : usual_platform(), &image->arch,
			  err) < 0)
		return fail(err, "%s: %s", call->command, format("%s", err->text));
	return 0;
}

static const char *without_latest(const char *name)
{
	return has_suffix(name, ":latest") ? text_copy(name, strlen(name) - strlen(":latest"))
					   : name;
}

static void place_image(struct image *image, const struct arch *arch)
{
	const char *key = format("%s %s", without_latest(image->name), arch->name);

	image->arch = arch;
	image->box = store_path(format(STORE_IMAGES "/%.32s/box.ini", digest_of(key, strlen(key))));
}

static const char *beside_box(const struct image *image, const char *name)
{
	return path_join(path_folder(image->box), name);
}

static int find_box(const struct call *call, const char *name, struct image *image,
		    struct error *err)
{
	const char *own = after_prefix(without_latest(name), OWN_PREFIX);

	*image = (struct image){.name = name, .box = own};
	if (choose_arch(call, image, err) < 0)
		return -1;
	if (own && has_suffix(own, ".ini") && *own != '/')
		image->box = path_join(call->engine.start_folder, own);
	if (own)
		return 0;
	if (!*name || name[strspn(name, REFERENCE_LETTERS)])
		return fail(err,
			    "%s: '%s' is not an image's name\nwrite " OWN_PREFIX
			    "BOX, or REGISTRY/NAME:TAG",
			    call->command, name);

	struct image native = *image;

	place_image(image, image->arch);
	place_image(&native, arch_host());
	if (!platform_of(call) && !equal(call->flags.pull, "always") &&
	    path_exists(beside_box(&native, ONLY_PLATFORM)) && !path_exists(image->box))
		*image = native;
	return 0;
}

static bool is_from_registry(const struct image *image)
{
	return !after_prefix(image->name, OWN_PREFIX);
}

/* `from` is a line of a box file, or "". */
static int write_box_file(const char *file, const struct image *image, const char *from,
			  struct error *err)
{
	const char *text =
		format("[box]\nformat = 1\n%sarch = %s\ndescription = the image %s\n\n"
		       "[layer image]\nsource = oci\nimage = %s\nconfig = " CONFIG_PLACE "\n",
		       from, image->arch->name, image->name, image->name);

	if (file_replace(file, text, strlen(text), 0644) < 0)
		return fail_errno(err, "cannot write %s", file);
	return 0;
}

int engine_open_box(const struct engine *engine, const char *name, struct box *box,
		    const char **root, struct error *err)
{
	const struct box_choice choice = {name, .offline = engine->request.choice.offline};
	const char *view;

	if (box_load(&choice, box, err) < 0 || view_need(&choice, box, &view, err) < 0)
		return -1;
	*root = path_join(view, VIEW_ROOT);
	return 0;
}

/* Asks the registry again, and not qemu's mirror: the image is locked alone, and without its lock
 * the box takes each layer as the store last resolved it. */
static int renew_lock(const struct image *image, struct error *err)
{
	const char *folder = path_folder(image->box), *alone = path_join(folder, "alone.ini");
	const struct process helper = {
		.argv = LIST_OF(installed_program(HELPER_PROGRAM), "lock", "--box", alone)};

	if (write_box_file(alone, image, "", err) < 0)
		return -1;

	int status = process_run(&helper, err);

	if (status > 0)
		*err = (struct error){.status = status}; /* the helper has said why */
	if (status == 0)
		unlink(path_join(folder, "box.lock"));
	return status ? -1 : 0;
}

static int pull_image(const struct call *call, struct image *image, bool renews, struct error *err)
{
	struct box box;

	if (write_box_file(image->box, image, "from = emulator\n", err) < 0 ||
	    (renews && renew_lock(image, err) < 0))
		return -1;
	return engine_open_box(&call->engine, image->box, &box, &image->root, err);
}

/* An image is there once this mark is, which a killed pull does not leave. */
static const char *mark_of(const struct image *image)
{
	return beside_box(image, "pulled");
}

/* In a folder beside the image's, which takes that one's place only when all has gone well. */
static int pull_aside(const struct call *call, const struct image *image, bool renews,
		      struct error *err)
{
	static const char *const files[] = {"box.lock", "box.ini"};
	const char *folder = path_folder(image->box), *aside = path_join(folder, "next");
	struct image next = *image;

	next.box = path_join(aside, path_base(image->box));
	if (tree_remove(AT_FDCWD, aside, err) < 0 || folder_make(aside) < 0)
		return fail_errno(err, "cannot write in %s", folder);

	/* Offline, the image stays the one that it is. */
	int result =
		link(path_join(folder, *files), path_join(aside, *files)) < 0 && errno != ENOENT
			? fail_errno(err, "cannot write in %s", folder)
			: pull_image(call, &next, renews, err);

	TABLE_EACH (file, files)
		if (result == 0 && rename(path_join(aside, *file), path_join(folder, *file)) < 0)
			result = fail_errno(err, "cannot write in %s", folder);
	tree_remove(AT_FDCWD, aside, IGNORED);
	return result;
}

/* Any failure is left to the pull, which says why. */
static bool is_only_native(const struct call *call, const struct image *image)
{
	const char *file = format("%s/image-%d.ini", call->engine.folder, getpid());
	char *output = NULL, *errors;
	const struct process helper = {
		LIST_OF(installed_program(HELPER_PROGRAM), "lock", PLATFORMS_OPTION, file),
		.output = &output, .errors = &errors};

	if (write_box_file(file, image, "", IGNORED) < 0 || process_run(&helper, IGNORED) != 0)
		return false;

	struct list offered = text_split(output, "\n");

	return !text_in(&offered, image->arch->oci) && text_in(&offered, arch_host()->oci);
}

static int need_image(const struct call *call, struct image *image, struct error *err)
{
	const char *pull = call->flags.pull;

	if (path_exists(mark_of(image)) && !equal(pull, "always"))
		return 0;
	if (equal(pull, "never"))
		return fail(err, "%s: no such image: %s\nrun `docker pull %s` first", call->command,
			    image->name, image->name);

	bool is_only = !platform_of(call) && !call->engine.request.choice.offline &&
		       is_only_native(call, image);

	if (is_only)
		place_image(image, arch_host());

	const char *folder = path_folder(image->box);
	AUTO_CLOSE int guard = folder_make(folder) < 0 ? -1 : open(folder, O_RDONLY | O_CLOEXEC);

	if (guard < 0)
		return fail_errno(err, "cannot keep the image %s in the store %s", image->name,
				  store_folder());
	flock(guard, LOCK_EX);
	if (pull_aside(call, image, equal(pull, "always") && !call->engine.request.choice.offline,
		       err) < 0) {
		if (!path_exists(mark_of(image)))
			tree_remove(AT_FDCWD, folder, IGNORED);
		return -1;
	}
	if (file_write(AT_FDCWD, mark_of(image), "", 0644) < 0 ||
	    (is_only && file_write(AT_FDCWD, beside_box(image, ONLY_PLATFORM), "", 0644) < 0))
		return fail_errno(err, "cannot write in %s", folder);
	return 0;
}

static void read_config(struct image *image)
{
	AUTO_CLOSE int root = open(image->root, O_PATH | O_CLOEXEC);
	const char *text = is_from_registry(image) ? inroot_read(root, CONFIG_PLACE) : NULL;
	json_t *config = json_object_get(text ? json_loads(text, 0, NULL) : NULL, "config");

	image->config = json_is_object(config) ? config : json_object();
	if (!is_from_registry(image))
		json_object_set_new(
			image->config, "Cmd",
			json_pack("[s]", inroot_exists(root, "bin/bash") ? "bash" : "sh"));
}

static int check_platform(const struct call *call, struct image *image, const struct box *box,
			  struct error *err)
{
	if (platform_of(call) && box->arch != image->arch)
		return fail(err, "%s: %s is for linux/%s, not for %s\nbuild only for %s with it",
			    call->command, image->name, box->arch->oci, platform_of(call),
			    box->arch->name);
	image->arch = box->arch;
	return 0;
}

int image_open(const struct call *call, const char *name, struct image *image, struct error *err)
{
	const char *pull = call->flags.pull;
	struct box box;

	if (pull && !text_matches(pull, "always|missing|never"))
		return fail(err, "%s: --pull=%s is unknown\nwrite always, missing or never",
			    call->command, pull);
	if (find_box(call, name, image, err) < 0 ||
	    (is_from_registry(image) &&
	     (kept_find(name) && !equal(pull, "always") ? built_open(image, err)
							: need_image(call, image, err)) < 0))
		return -1;
	if (box_load(&(struct box_choice){.name = image->box}, &box, err) < 0 ||
	    check_platform(call, image, &box, err) < 0 ||
	    engine_open_box(&call->engine, image->box, &box, &image->root, err) < 0)
		return -1;
	read_config(image);
	return 0;
}

void image_remark(const struct call *call, const struct image *image)
{
	LIST_EACH (const char, box, LIST_OF("manylinux_2_28", "musllinux_1_2"))
		if (text_matches(image->name, format("*pypa/%s_aarch64*|*pypa/%s|*pypa/%s[:@]*",
						     box, box, box)) &&
		    image->arch == arch_named("aarch64"))
			notice("%s is used as it is; the box " OWN_PREFIX "%s does its job faster",
			       text_before(image->name, "@"), box);
	if (!platform_of(call) && is_from_registry(image) && image->arch == arch_host())
		notice("warning: %s is only for linux/amd64, so it runs as x86_64, and not as Arm",
		       image->name);
}

struct list images_pulled(void)
{
	struct list names = {0};

	LIST_EACH (const char, key, tree_names(AT_FDCWD, store_path(STORE_IMAGES))) {
		struct image image = {.box = store_path(format(STORE_IMAGES "/%s/box.ini", key))};
		struct box box;

		if (path_exists(mark_of(&image)) &&
		    box_load(&(struct box_choice){.name = image.box}, &box, IGNORED) == 0)
			LIST_EACH (const struct layer, layer, box.layers)
				if (layer_text(layer, "image"))
					LIST_ADD(&names, layer_text(layer, "image"), key);
	}
	return names;
}

int docker_pull(struct call *call, struct error *err)
{
	struct image image;

	call->flags.pull = "always";
	if (image_open(call, call->operands.items[0], &image, err) < 0 ||
	    (is_from_registry(&image) && kept_find(image.name) && kept_untag(image.name, err) != 0))
		return -1;

	struct request request = call->engine.request;

	request.choice.name = image.box;
	request.is_container = request.renews_twins = true;
	if (engine_prepare(&call->engine, &request, err) < 0)
		return -1;
	return puts(image.name) < 0;
}

int docker_inspect_image(struct call *call, struct error *err)
{
	json_auto_t *all = json_array();

	call->flags.pull = "never";
	LIST_EACH (const char, name, call->operands) {
		struct image image;

		if (image_open(call, name, &image, err) < 0)
			return -1;

		const char *id = kept_find(name);
		json_t *facts = json_pack(
			"{ss s[o] ss ss ss so}", "Id",
			format("sha256:%s", id ? id : digest_of(image.root, strlen(image.root))),
			"RepoTags", json_any_text(name), "Os", "linux", "Architecture",
			image.arch->oci, "Variant", equal(image.arch->oci, "arm") ? "v7" : "",
			"Config", image.config);

		json_array_append_new(all, facts);
		if (call->flags.format && template_print(call, facts, err) < 0)
			return -1;
	}
	return call->flags.format ? 0 : template_print(call, all, err);
}

int docker_remove_image(struct call *call, struct error *err)
{
	LIST_EACH (const char, name, call->operands) {
		struct image image;

		if (find_box(call, name, &image, err) < 0)
			return -1;
		if (!is_from_registry(&image))
			return fail(err, "%s: %s is a box\n`crossbox gc --all` removes boxes",
				    call->command, name);

		bool is_kept = kept_find(name);

		if (is_kept && kept_remove(name, err) != 0)
			return -1;
		if (!is_kept && !path_exists(mark_of(&image)) && !call->flags.force)
			return fail(err, "%s: no such image: %s\n`docker images` lists them",
				    call->command, name);
		if (tree_remove(AT_FDCWD, path_folder(image.box), err) < 0)
			return -1;
		printf("Untagged: %s\n", name);
	}
	return 0;
}
