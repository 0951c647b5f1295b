/* --output and --push. */
#include "build/internal.h"

static int read_output(const char *text, struct build_request *build, struct output *output,
		       struct error *err)
{
	if (!strchr(text, '=')) {
		*output = (struct output){equal(text, "-") ? "tar" : "local", text};
		return 0;
	}
	LIST_EACH (const char, field, text_split(text, ",")) {
		const char *key = lower_case(text_before(field, "=")), *value = strchr(field, '=');

		if (!value++ || !text_matches(key, "type|dest|name|push"))
			return fail(
				err,
				"--output does not take '%s'\nwrite type=, dest=, name= or push=",
				field);
		if (equal(key, "type"))
			output->type = value;
		else if (equal(key, "dest"))
			output->place = value;
		else if (equal(key, "name"))
			list_add(&build->tags, value);
		else
			build->push |= !text_matches(value, "false|0");
	}
	if (!output->type || !text_matches(output->type, "local|tar|oci|docker|image|registry"))
		return fail(
			err,
			"--output %s has no type that crossbox knows\nwrite type=local, tar, oci, docker, image or registry",
			text);
	build->push |= equal(output->type, "registry");
	if (!output->place && text_matches(output->type, "tar|oci"))
		output->place = "-";
	if (!output->place && equal(output->type, "local"))
		return fail(err, "--output %s names no folder\nadd dest=FOLDER", text);
	return 0;
}

int outputs_read(struct build_request *build, struct list *outputs, struct error *err)
{
	bool wants_files = false;

	LIST_EACH (const char, text, build->outputs) {
		struct output *output = NEW(struct output);

		if (read_output(text, build, output, err) < 0)
			return -1;
		if (!output->place)
			continue;
		if (equal(output->place, "-") && isatty(STDOUT_FILENO))
			return fail(
				err,
				"an archive is not for a terminal\nname a file with dest=, or add a pipe");
		if (build->platforms.count > 1 && text_matches(output->type, "tar|docker"))
			return fail(
				err,
				"--output type=%s holds one platform\nwrite type=oci or type=local",
				output->type);
		if (equal(output->type, "local") && wants_files)
			return fail(
				err,
				"only one --output can be of type local\nbuild again for the other; the steps are cached");
		wants_files |= equal(output->type, "local");
		list_add(outputs, output);
	}
	if (build->push && !build->tags.count)
		return fail(err,
			    "there is no name to push the image under\nadd -t REGISTRY/NAME:TAG");
	return 0;
}

/* buildah's own tar loses set-user-id bits and capabilities, so this is the one layer of a squashed
 * copy. */
static int write_files(const struct builder *builder, const char *image, const char *file,
		       struct error *err)
{
	const char *folder = path_join(builder->temporary, "squashed");
	char *container;

	if (buildah_run(builder, LIST_OF("from", "--quiet", "--pull=never", image), &container,
			err) < 0 ||
	    buildah_run(builder,
			LIST_OF("commit", "--quiet", "--rm", "--squash", "--disable-compression",
				text_before(container, "\n"), format("dir:%s", folder)),
			NULL, err) < 0)
		return -1;

	json_auto_t *manifest = json_load_file(path_join(folder, "manifest.json"), 0, NULL);
	const char *digest =
		json_text(json_array_get(json_object_get(manifest, "layers"), 0), "digest");

	if (!digest || !strchr(digest, ':'))
		return fail(
			err,
			"buildah has made no layer of the image's files\ntry --output type=local");
	return images_deliver(path_join(folder, strchr(digest, ':') + 1), file, err);
}

/* In a build of its own: one whose last step is cached would leave that step's files out. Through a
 * link, since buildah splits the option's value at commas. */
int outputs_write_folder(const struct builder *builder, const struct list *outputs, const char *id,
			 const char *platform, const char *folder, struct error *err)
{
	const char *link = path_join(builder->temporary, "files"),
		   *context = path_join(builder->temporary, "bare");

	LIST_EACH (const struct output, output, *outputs) {
		if (!equal(output->type, "local"))
			continue;
		if (folder_make(output->place) < 0 ||
		    (symlink(path_absolute(output->place), link) < 0 && errno != EEXIST))
			return fail_errno(err, "cannot make %s\nname a folder that can be written",
					  output->place);
		if (folder_make(context) < 0)
			return fail_errno(err, "cannot write in %s", builder->temporary);
		if (buildah_copy_out(
			    builder, format("--from=%s / /", id), format("%s/%s", link, folder),
			    LIST_OF("--pull=never", "--platform", platform, context), err) < 0)
			return -1;
	}
	return 0;
}

int outputs_write(const struct builder *builder, const struct build_request *build,
		  const struct list *outputs, const char *image, struct error *err)
{
	const char *made = path_join(builder->temporary, "image.tar");
	const char *name =
		build->tags.count ? format(":%s", image_full_name(build->tags.items[0])) : "";

	LIST_EACH (const struct output, output, *outputs) {
		if (equal(output->type, "tar") &&
		    write_files(builder, image, output->place, err) < 0)
			return -1;
		if (text_matches(output->type, "oci|docker") &&
		    (images_copy(builder, image,
				 format("%s-archive:%s%s", output->type, made, name), err) < 0 ||
		     images_deliver(made, output->place, err) < 0))
			return -1;
	}
	LIST_EACH (const char, tag, build->tags)
		if (build->push &&
		    images_copy(builder, image, format("docker://%s", image_full_name(tag)), err) <
			    0)
			return -1;
	return 0;
}
