/* A container image: an OCI layout or archive on disk, or whatever skopeo can copy. */
#include "sources/oci/oci.h"

#include "base/digest.h"
#include "base/json.h"
#include "box/places.h"
#include "unpack/edit.h"

#define REGISTRY "docker://"
#define POLICY "etc/containers/policy.json"
#define OTHER_TRANSPORTS                                                                           \
	"oci:*|oci-archive:*|docker-archive:*|docker-daemon:*|containers-storage:*|dir:*"

enum { MOST_CONFIG = 1 << 22 };

static const struct client skopeo = {
	.name = "skopeo",
	.package = "skopeo",
	.remedy = "check the image's name and the network; `skopeo login` signs in to a registry",
};

/* In a registry, `digest` takes the place of the tag. */
static const char *reference(const struct layer *layer, const char *digest)
{
	const char *image = layer_text(layer, "image"), *tag = layer_text(layer, "tag");

	if (tag)
		image = format("%s:%s", image, tag);
	if (text_matches(image, OTHER_TRANSPORTS))
		return image;
	if (!after_prefix(image, REGISTRY))
		image = format(REGISTRY "%s", image);

	const char *base = path_base(image);

	/* skopeo refuses a name that has both. */
	if (!digest && strchr(base, '@'))
		digest = strchr(base, '@') + 1;
	if (!digest)
		return image;
	return format("%.*s@%s", (int)((size_t)(base - image) + strcspn(base, ":@")), image,
		      digest);
}

/* skopeo would take a colon in a path for the start of a tag, so it works in `folder`. */
static struct process skopeo_command(const struct task *task, const char *folder)
{
	const struct arch *arch = task->layer->arch;
	const char *root = task->client_root, *home = getenv("HOME");
	struct list argv = root ? host_box_command(root, "skopeo") : LIST_OF("skopeo");

	LIST_ADD(&argv, "--override-os=linux", format("--override-arch=%s", arch->oci));
	if (equal(arch->oci, "arm"))
		list_add(&argv, "--override-variant=v7");
	if (root && !path_exists("/" POLICY) &&
	    !(home && path_exists(path_join(home, ".config/containers/policy.json"))))
		LIST_ADD(&argv, "--policy", path_join(root, POLICY));
	return (struct process){argv, .folder = folder};
}

static const char *client_box(const struct task *task)
{
	return layer_text(task->layer, "image") && !path_search("skopeo", getenv("PATH"))
		       ? "skopeo-host"
		       : NULL;
}

/* skopeo passes over a blob that the layout has, such as a base that two images share. */
static void offer_downloads(const char *layout)
{
	const char *blobs = path_join(layout, OCI_BLOBS);

	LIST_EACH (const char, name, store_names(STORE_DOWNLOADS))
		if (!is_sha256(name) || folder_make(blobs) < 0 ||
		    link(download_path(name), path_join(blobs, name)) < 0)
			continue;
}

/* Brings all of the image's layers to the downloads. */
static int copy_image(struct task *task, const char *digest, struct list *blobs, struct error *err)
{
	const char *folder;
	char *output;

	if (store_scratch(task->store, &folder, err) < 0)
		return -1;

	struct process process = skopeo_command(task, folder);
	const char *layout = path_join(folder, "image");

	offer_downloads(layout);
	process.reports_progress = true;
	LIST_ADD(&process.argv, "copy", "--retry-times=2", "--remove-signatures",
		 reference(task->layer, digest), "oci:image:copy");
	if (client_run(task, &skopeo, process, &output, err) < 0 ||
	    oci_list_blobs(task, layout, NULL, blobs, err) < 0)
		return -1;
	LIST_EACH (const struct pinned_file, blob, *blobs)
		if (oci_fetch_blob(task, layout, blob->sha256, err) < 0)
			return -1;
	return 0;
}

static int inspect(struct task *task, const char *what, char **text, struct error *err)
{
	struct process process = skopeo_command(task, task->store->staging);

	LIST_ADD(&process.argv, "inspect", what, reference(task->layer, NULL));
	return client_run(task, &skopeo, process, text, err);
}

/* The name under which a registry keeps the image after its tag has moved on. */
static int find_digest(struct task *task, const char **name, struct error *err)
{
	char *manifest;

	if (inspect(task, "--raw", &manifest, err) < 0)
		return -1;
	*name = format("sha256:%s", digest_of(manifest, strlen(manifest)));
	return 0;
}

int oci_platforms(struct task *task, struct list *platforms, struct error *err)
{
	char *text;

	if (inspect(task, "--raw", &text, err) < 0)
		return -1;

	json_auto_t *top = json_loads(text, 0, NULL);
	const json_t *images = json_object_get(top, "manifests");

	if (!images && inspect(task, "--config", &text, err) < 0)
		return -1;

	json_auto_t *config = images ? NULL : json_loads(text, 0, NULL);

	LIST_ADD(platforms, json_text(config, "architecture"));
	for (size_t i = 0; i < json_array_size(images); i++)
		LIST_ADD(platforms,
			 json_text(json_object_get(json_array_get(images, i), "platform"),
				   "architecture"));
	return 0;
}

static bool is_same_image(const struct list *blobs, const char *digest)
{
	return blobs->count && equal(((struct pinned_file *)blobs->items[0])->version, digest);
}

static int resolve(struct task *task, struct error *err)
{
	const char *layout = layer_path(task->layer, "path"), *digest = NULL;
	struct list blobs = {0};

	if (layout && oci_list_blobs(task, layout, layer_text(task->layer, "tag"), &blobs, err) < 0)
		return -1;
	if (!layout && find_digest(task, &digest, err) < 0)
		return -1;
	if (!layout && is_same_image(&task->earlier_files, digest))
		blobs = task->earlier_files;
	else if (!layout && copy_image(task, digest, &blobs, err) < 0)
		return -1;
	LIST_EACH (struct pinned_file, blob, blobs) {
		blob->version = digest;
		if (task_pin(task, NULL, *blob, err) < 0)
			return -1;
	}
	return 0;
}

static int fetch(struct task *task, struct pinned_file *blob, struct error *err)
{
	const char *layout = layer_path(task->layer, "path");
	struct list blobs = {0};

	if (layout)
		return oci_fetch_blob(task, layout, blob->sha256, err);
	if (download_is_there(blob->sha256))
		return 0;
	if (download_allowed(task, NULL, err) < 0 ||
	    copy_image(task, blob->version, &blobs, err) < 0)
		return -1;
	if (download_is_there(blob->sha256))
		return 0;
	return fail(
		err,
		"%s no longer has the blob %s\nif it was changed on purpose, run `crossbox lock %s`",
		layer_text(task->layer, "image"), blob->sha256, text_quote(task->box->name));
}

static int keep_config(const struct task *task, const struct unpacker *unpacker,
		       const struct pinned_file *blob, struct error *err)
{
	const struct editor tree = {unpacker->root, "/", .stays_in_place = true};
	const char *place = layer_text(task->layer, "config");
	const char *text = file_read_text(download_path(blob->sha256), MOST_CONFIG);

	if (!text)
		return fail_errno(err, "cannot read the settings of the image in layer '%s'",
				  task->layer->name);
	return place ? edit_text(&tree, place, text, err) : 0;
}

static int unpack(struct task *task, struct unpacker *unpacker, struct error *err)
{
	LIST_EACH (const struct pinned_file, blob, task->pin.files)
		if ((equal(blob->name, OCI_CONFIG) ? keep_config(task, unpacker, blob, err)
						   : whiteout_unpack(unpacker, blob, err)) < 0)
			return -1;
	return 0;
}

const struct source source_oci = {
	.name = "oci",
	.resolve = resolve,
	.fetch = fetch,
	.client_box = client_box,
	.unpack = unpack,
	.is_system = true,
};
