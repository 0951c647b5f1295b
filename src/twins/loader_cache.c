/* /etc/ld.so.cache, for the libraries of all layers. The box's own ldconfig writes it. */
#include "base/digest.h"
#include "twins/products.h"
#include "wrappers/protocol/tools.h"

#define LDCONFIG "/usr/sbin/ldconfig"

static int add_if_library(const struct tree_entry *entry, void *digest, struct error *err)
{
	const int64_t facts[] = {entry->status.st_size, entry->status.st_mtime};

	(void)err;
	if (equal(entry->path, &TOOLS_FOLDER[1]))
		return TREE_SKIP;
	if (S_ISDIR(entry->status.st_mode) ||
	    !(strstr(entry->path, ".so") || equal(entry->name, "ldconfig")))
		return 0;
	digest_add_text(digest, entry->path);
	digest_add_text(digest, entry->target);
	if (!entry->target)
		digest_add(digest, facts, sizeof(facts));
	if (has_suffix(entry->name, ".conf"))
		digest_add_text(digest, digest_of_file(entry->dir, entry->name));
	return 0;
}

/* An image has a cache of its own. */
static bool begins_with_apt(const struct box *box)
{
	LIST_EACH (const struct layer, layer, box->layers)
		if (!layer->is_private)
			return equal(layer->source, "apt") && equal(layer->mount, "/");
	return false;
}

int loader_cache_make(const struct assembly *assembly, struct error *err)
{
	const struct box *box = assembly->box;
	struct list products = {0}, command = LIST_OF(LDCONFIG, "-X", "-i", "-C");
	struct digest digest = digest_start();

	if (*box->sysroot || !begins_with_apt(box) || !inroot_exists(assembly->root, LDCONFIG) ||
	    (box->arch != arch_host() && !box_layer_in_role(box, "emulator")))
		return 0;
	if (tree_walk(assembly->root, ".", add_if_library, &digest, err) < 0)
		return -1;
	list_add(&products,
		 MAKE(struct product, "/etc/ld.so.cache", .name = digest_finish(&digest)));
	return products_provide(assembly, &products, &command,
				"the box has no ld.so.cache, so ctypes will find no library", err);
}
