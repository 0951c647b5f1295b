/* Docker's commands for the images that src/build makes and keeps. */
#include "box/places.h"
#include "engine/internal.h"

int built_open(struct image *image, struct error *err)
{
	const char *folder, *architecture;

	if (kept_lay_out(image->name, &folder, &architecture, err) < 0 ||
	    (architecture && platform_arch(architecture, &image->arch, err) < 0))
		return -1;

	const char *text = format(
		"[box]\nformat = 1\nfrom = emulator\narch = %s\ndescription = a built image\n\n"
		"[layer image]\nsource = oci\npath = " KEPT_LAYOUT "\nconfig = " CONFIG_PLACE "\n",
		image->arch->name);

	image->box = format("%s/%s.ini", folder, image->arch->name);
	if (!path_exists(image->box) && file_replace(image->box, text, strlen(text), 0644) < 0)
		return fail_errno(err, "cannot write %s", image->box);
	return 0;
}

/* The engine's paths begin where it did. */
int docker_build(struct call *call, struct error *err)
{
	const struct request *request = &call->engine.request;
	struct list argv = LIST_OF(installed_runner(), "build");

	if (request->emulate)
		list_add(&argv, "--emulate");
	if (request->choice.offline)
		list_add(&argv, "--offline");
	if (request->stats)
		list_add(&argv, "--stats");
	if (request->has_gpu)
		list_add(&argv, "--gpu");
	if (request->cpu)
		LIST_ADD(&argv, "--cpu", request->cpu);
	if (request->cache)
		LIST_ADD(&argv, "--cache",
			 is_address(request->cache) || *request->cache == '/'
				 ? request->cache
				 : path_join(call->engine.start_folder, request->cache));
	if (request->cache_size)
		LIST_ADD(&argv, "--cache-size",
			 format("%llu", (unsigned long long)request->cache_size));
	if (request->exec_mode)
		setenv("CROSSBOX_EXEC", exec_mode_name(request->exec_mode), 1);
	list_append(&argv, call->operands);
	execv(argv.items[0], list_argv(&argv));
	return fail_errno(err, "cannot run %s", installed_runner());
}

/* Scripts make a builder before they build, and crossbox is the only one. */
int docker_use_builder(struct call *call, struct error *err)
{
	(void)err;
	return !text_matches(call->command, "* use|* rm") && puts("crossbox") < 0;
}

static int print_image(const struct call *call, const char *name, const char *id, const char *size,
		       struct error *err)
{
	const char *wanted = list_argv(&call->operands)[0];
	const char *shown = image_short_name(image_full_name(name)), *base = path_base(shown);
	const char *repository = text_copy(shown, (size_t)(base - shown) + strcspn(base, ":@"));
	const char *tag = strchr(base, '@') ? "<none>" : strchr(base, ':') + 1;
	json_auto_t *facts = json_pack("{ss ss ss ss}", "Repository", repository, "Tag", tag, "ID",
				       format("%.12s", id), "Size", size);

	if (wanted && !text_matches(repository, wanted) && !text_matches(shown, wanted))
		return 0;
	if (call->flags.format)
		return template_print(call, facts, err);
	if (call->flags.quiet)
		return printf("%.12s\n", id) < 0;
	return printf("%-40s %-16s %-14.12s %s\n", repository, tag, id, size) < 0;
}

int docker_list_images(struct call *call, struct error *err)
{
	json_auto_t *kept = kept_images();
	struct list pulled = images_pulled();

	if (!call->flags.format && !call->flags.quiet)
		printf("%-40s %-16s %-14s %s\n", "REPOSITORY", "TAG", "IMAGE ID", "SIZE");
	for (size_t i = 0; i < json_array_size(kept); i++) {
		const json_t *image = json_array_get(kept, i);
		struct list names = json_texts(json_object_get(image, "names"));

		LIST_EACH (const char, name, names.count ? names : LIST_OF("<none>:<none>"))
			if (print_image(call, name, json_text(image, "id"),
					json_text(image, "size"), err) < 0)
				return -1;
	}
	for (char **each = list_argv(&pulled); *each; each += 2)
		if (!kept_find(each[0]) && print_image(call, each[0], each[1], "", err) < 0)
			return -1;
	return 0;
}

int docker_tag(struct call *call, struct error *err)
{
	const char *name = call->operands.items[1];

	return image_check_name(name, err) < 0 ? -1 : kept_tag(call->operands.items[0], name, err);
}

int docker_push(struct call *call, struct error *err)
{
	return kept_push(call->operands.items[0], err);
}

int docker_save(struct call *call, struct error *err)
{
	return kept_save(call->operands.items[0], call->flags.file, err);
}

int docker_load(struct call *call, struct error *err)
{
	return kept_load(call->flags.file, err);
}
