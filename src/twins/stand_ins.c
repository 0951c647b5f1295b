/* What src/gpu needs of a view that is being assembled. */
#include "twins/gpu/site.h"

#include "base/digest.h"
#include "box/keys.h"
#include "box/places.h"
#include "twins/products.h"

static int compile(const struct gpu_site *site, const struct list *options, const char *source,
		   const char **output, struct error *err)
{
	const struct assembly *assembly = site->context;
	struct product product = {.input = source};
	struct list command = {0};
	struct digest digest;

	list_add(&command,
		 *site->box->sysroot ? path_join(site->box->sysroot, "/usr/bin/gcc") : "gcc");
	for (size_t i = 0; i < options->count; i++) {
		if (i + 1 == options->count)
			list_add(&command, PRODUCT_INPUT);
		list_add(&command, options->items[i]);
	}
	digest_start(&digest);
	digest_add_text(&digest, text_join(&command, "\n"));
	digest_add_text(&digest, source);
	LIST_EACH (const struct unpacked_layer, merged, *assembly->layers) {
		if (merged->layer->is_private)
			continue;
		digest_add_text(&digest, merged->id);
		digest_add_text(&digest, layer_digest(merged->layer, KEY_ASSEMBLE));
	}
	product.name = digest_finish(&digest);
	*output = path_join(assembly->cache, product.name);
	return product_make(assembly, &product, &command, err);
}

static int place(const struct gpu_site *site, const char *path, const void *data, size_t size,
		 struct error *err)
{
	const struct assembly *assembly = site->context;
	const struct product product = {path, .name = digest_of(data, size)};
	const char *kept = path_join(assembly->cache, product.name);
	const struct timespec never[2] = {0};
	struct list products = {0};

	if (!path_exists(kept) &&
	    (file_replace(kept, data, size, 0644) < 0 || utimensat(AT_FDCWD, kept, never, 0) < 0))
		return fail_errno(err, "cannot write %s", kept);
	list_add(&products, &product);
	return products_place(assembly, &products, err);
}

int gpu_libraries_install(const struct assembly *assembly, struct error *err)
{
	const char *folder = path_join(assembly->view, VIEW_ROOT);
	AUTO_CLOSE int root = open(folder, O_PATH | O_CLOEXEC);
	const struct gpu_site site = {assembly->box, folder, root, compile, place, assembly};

	return box_layer_in_role(assembly->box, GPU_EMULATOR_ROLE) ? gpu_install(&site, err) : 0;
}
