/* The images that builds have made, pulled or loaded. */
#include "build/internal.h"

#define HEX "0123456789abcdef"
#define ARCHITECTURE_FILE "architecture"

json_t *kept_images(void)
{
	json_t *images = json_load_file(builds_path(BUILDS_INDEX), 0, NULL);

	return images ? images : json_array();
}

static bool is_id(const char *name)
{
	const char *digits = after_prefix(name, "sha256:") ? strchr(name, ':') + 1 : name;

	return strlen(digits) >= 12 && !digits[strspn(digits, HEX)];
}

const char *kept_find(const char *name)
{
	json_auto_t *images = kept_images();

	for (size_t i = 0; i < json_array_size(images); i++) {
		const json_t *image = json_array_get(images, i);
		struct list names = json_texts(json_object_get(image, "names"));
		const char *id = json_text(image, "id");

		if (id && (is_id(name) ? after_prefix(id, strchr(name, ':') ? strchr(name, ':') + 1
									    : name) != NULL
				       : text_in(&names, image_full_name(name))))
			return id;
	}
	return NULL;
}

void images_tidy(const struct builder *builder, bool is_alone)
{
	char *listed;

	if (is_alone)
		buildah_run(builder, LIST_OF("rm", "--all"), NULL, IGNORED);
	if (buildah_run(builder, LIST_OF("images", "--json", "--no-trunc"), &listed, IGNORED) < 0)
		return;
	listed = text_replace(listed, "\"id\": \"sha256:", "\"id\": \"");
	file_replace(builds_path(BUILDS_INDEX), listed, strlen(listed), 0600);
	LIST_EACH (const char, id, tree_names(AT_FDCWD, builds_path(BUILDS_LAYOUTS)))
		if (is_alone && !strstr(listed, id))
			tree_remove(AT_FDCWD, path_join(builds_path(BUILDS_LAYOUTS), id), IGNORED);
}

const char *images_draft_name(const struct builder *builder)
{
	return format("localhost/%s", lower_case(path_base(builder->temporary)));
}

bool images_is_list(const struct builder *builder, const char *name)
{
	return buildah_run(builder, LIST_OF("manifest", "exists", name), NULL, IGNORED) == 0;
}

int images_copy(const struct builder *builder, const char *name, const char *where,
		struct error *err)
{
	struct list words = images_is_list(builder, name) ? LIST_OF("manifest", "push", "--all")
							  : LIST_OF("push");

	if (after_prefix(where, "oci"))
		LIST_ADD(&words, "--format", "oci");
	if (after_prefix(where, "oci:") && equal(words.items[0], "push"))
		list_add(&words, "--disable-compression");
	LIST_ADD(&words, "--quiet", name, where);
	return buildah_run(builder, words, NULL, err);
}

int images_deliver(const char *made, const char *file, struct error *err)
{
	bool is_stream =
		!file || equal(file, "-") || (path_exists(file) && !S_ISREG(path_mode(file)));
	const char *draft =
		is_stream ? file : format("%s.%s.part", file, path_base(path_folder(made)));
	AUTO_CLOSE int from = open(made, O_RDONLY | O_CLOEXEC);
	AUTO_CLOSE int to = !file || equal(file, "-")
				    ? dup(STDOUT_FILENO)
				    : open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);

	if (from >= 0 && to >= 0 && fd_copy(from, to) == 0 &&
	    (is_stream || rename(draft, file) == 0))
		return unlink(made);
	error_set(err, errno,
		  "cannot write %s\nname a file in a folder that is writable and has room",
		  file ? file : "the image");
	if (!is_stream)
		unlink(draft);
	return -1;
}

static int need(const struct builder *builder, const char *name, const char **found,
		struct error *err)
{
	const char *id = kept_find(name);

	*found = is_id(name) ? id : image_full_name(name);
	if (id)
		return 0;
	if (!*found)
		return fail(err, "no such image: %s\n`docker images` lists them", name);

	const struct list box = LIST_OF(text_before(path_base(*found), ":"));

	if (after_prefix(*found, OWN_IMAGES "/"))
		return bases_import(builder, &box, err);
	return buildah_run(builder,
			   LIST_OF("pull", "--quiet", "--platform", usual_platform(), *found), NULL,
			   err);
}

static int lay_out(struct builder *builder, const void *context, struct error *err)
{
	const char *id = kept_find(context), *name = is_id(context) ? id : image_full_name(context);
	const char *place = path_join(builds_path(BUILDS_LAYOUTS), id);
	char *draft = format("%s/.XXXXXX", builds_path(BUILDS_LAYOUTS)), *architecture = "";

	if (folder_make(path_folder(place)) < 0 || !mkdtemp(draft) || chdir(draft) < 0)
		return fail_errno(err, "cannot write in %s", path_folder(place));
	if (images_copy(builder, name, "oci:" KEPT_LAYOUT, err) < 0 ||
	    (!images_is_list(builder, name) &&
	     buildah_run(builder,
			 LIST_OF("inspect", "--type", "image", "--format",
				 "{{.OCIv1.Architecture}}", id),
			 &architecture, err) < 0))
		return -1;
	if (file_write(AT_FDCWD, ARCHITECTURE_FILE, architecture, 0644) < 0 ||
	    (rename(draft, place) < 0 && !path_exists(place)))
		return fail_errno(err, "cannot write %s", place);
	return chdir("/");
}

int kept_lay_out(const char *name, const char **folder, const char **architecture,
		 struct error *err)
{
	*folder = path_join(builds_path(BUILDS_LAYOUTS), kept_find(name));
	if (!path_exists(*folder) && builder_enter(false, lay_out, name, err) != 0)
		return -1;

	const char *text = file_read_text(path_join(*folder, ARCHITECTURE_FILE), 256);

	*architecture = text && *text ? text_before(text, "\n") : NULL;
	return 0;
}

static int tag(struct builder *builder, const void *context, struct error *err)
{
	const char *const *names = context, *found;

	return need(builder, names[0], &found, err) < 0
		       ? -1
		       : buildah_run(builder, LIST_OF("tag", found, image_full_name(names[1])),
				     NULL, err);
}

int kept_tag(const char *name, const char *other, struct error *err)
{
	return builder_enter(false, tag, (const char *[]){name, other}, err);
}

static int push(struct builder *builder, const void *context, struct error *err)
{
	const char *name = image_full_name(context);

	return images_copy(builder, name, format("docker://%s", name), err);
}

int kept_push(const char *name, struct error *err)
{
	if (!kept_find(name))
		return fail(err,
			    "no image has been built or tagged as %s\n`docker images` lists them",
			    name);
	return builder_enter(false, push, name, err);
}

static int save(struct builder *builder, const void *context, struct error *err)
{
	const char *const *names = context, *found,
			  *made = path_join(builder->temporary, "image.tar");

	if (need(builder, names[0], &found, err) < 0 ||
	    images_copy(builder, found,
			format("%s-archive:%s%s%s",
			       images_is_list(builder, found) ? "oci" : "docker", made,
			       is_id(found) ? "" : ":", is_id(found) ? "" : found),
			err) < 0)
		return -1;
	return images_deliver(made, names[1], err);
}

int kept_save(const char *name, const char *file, struct error *err)
{
	if (!file && isatty(STDOUT_FILENO))
		return fail(err,
			    "an image is not for a terminal\nname a file with -o, or add a pipe");
	return builder_enter(false, save, (const char *[]){name, file}, err);
}

/* buildah puts a name that has no registry under localhost. */
static int take_name(const struct builder *builder, const char *name, struct error *err)
{
	const char *rest = after_prefix(name, "localhost/");

	if (rest &&
	    (buildah_run(builder, LIST_OF("tag", name, image_full_name(rest)), NULL, err) < 0 ||
	     buildah_run(builder, LIST_OF("rmi", name), NULL, err) < 0))
		return -1;
	return printf("Loaded image: %s\n", image_short_name(rest ? rest : name));
}

static int load(struct builder *builder, const void *file, struct error *err)
{
	const char *copy = path_join(builder->temporary, "image.tar");
	AUTO_CLOSE int to = file ? -1 : open(copy, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	char *id, *listed;

	/* A link, since buildah would take a colon in the path for the start of a name. */
	if (file ? access(file, R_OK) < 0 || symlink(path_absolute(file), copy) < 0
		 : fd_copy(STDIN_FILENO, to) < 0)
		return fail_errno(err,
				  "cannot read %s\nname the file that `docker save` has written",
				  file ? (const char *)file : "the input");
	LIST_EACH (const char, kind, LIST_OF("docker", "oci")) {
		struct list words = LIST_OF("pull", "--quiet");

		if (equal(kind, "oci"))
			LIST_ADD(&words, "--platform", usual_platform());
		list_add(&words, format("%s-archive:%s", kind, copy));
		if (buildah_run(builder, words, &id, err) < 0 ||
		    buildah_run(builder, LIST_OF("images", "--json", text_before(id, "\n")),
				&listed, err) < 0)
			continue;
		if (equal(kind, "oci"))
			notice("of an archive with several platforms, only %s is loaded",
			       usual_platform());

		json_auto_t *images = json_loads(listed, 0, NULL);
		struct list names = json_texts(json_object_get(json_array_get(images, 0), "names"));

		LIST_EACH (const char, name, names)
			if (take_name(builder, name, err) < 0)
				return -1;
		return !names.count && printf("Loaded image ID: sha256:%s", id) < 0;
	}
	return fail(err, "%s\nname the file that `docker save` has written",
		    text_before(err->text, "\n"));
}

int kept_load(const char *file, struct error *err)
{
	return builder_enter(false, load, file, err);
}

/* Only the name goes, if the image has another. */
static int remove_image(struct builder *builder, const void *context, struct error *err)
{
	const char *name = is_id(context) ? kept_find(context) : image_full_name(context);

	return buildah_run(builder,
			   images_is_list(builder, name) ? LIST_OF("manifest", "rm", name)
							 : LIST_OF("rmi", "--force", name),
			   NULL, err);
}

int kept_remove(const char *name, struct error *err)
{
	return builder_enter(false, remove_image, name, err);
}

/* buildah removes an image with its last name, so the name first moves to an empty list. */
static int untag(struct builder *builder, const void *context, struct error *err)
{
	const char *name = image_full_name(context), *list = images_draft_name(builder);

	if (buildah_run(builder, LIST_OF("manifest", "create", list), NULL, err) < 0 ||
	    buildah_run(builder, LIST_OF("tag", list, name), NULL, err) < 0)
		return -1;
	return buildah_run(builder, LIST_OF("manifest", "rm", name, list), NULL, err);
}

int kept_untag(const char *name, struct error *err)
{
	return builder_enter(false, untag, name, err);
}

static int prune(struct builder *builder, const void *all, struct error *err)
{
	if (!builder_is_alone(builder))
		return 0;
	LIST_EACH (const char, name, tree_names(AT_FDCWD, builds_path(BUILDS_MOUNTS)))
		if (tree_remove(AT_FDCWD, path_join(builds_path(BUILDS_MOUNTS), name), err) < 0)
			return -1;
	if (buildah_run(builder, LIST_OF("rm", "--all"), NULL, err) < 0)
		return -1;
	return buildah_run(builder,
			   all ? LIST_OF("rmi", "--all", "--force") : LIST_OF("rmi", "--prune"),
			   NULL, err);
}

int kept_prune(bool all, struct error *err)
{
	json_auto_t *images = kept_images();

	if (!json_array_size(images) && !tree_names(AT_FDCWD, builds_path(BUILDS_MOUNTS)).count)
		return 0;
	return builder_enter(false, prune, all ? "" : NULL, err);
}
