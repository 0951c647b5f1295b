#include "base/digest.h"
#include "base/json.h"
#include "sources/oci/oci.h"

enum { MOST_NESTING = 4, MOST_DESCRIPTORS = 1000 };

struct extraction {
	const char *name;
	int to;
	bool is_found;
};

static int extract_member(struct reader *reader, void *context, struct error *err)
{
	struct extraction *extraction = context;
	char buffer[1 << 16];
	ssize_t got;

	if (extraction->is_found || !equal(reader->path, extraction->name))
		return 0;
	extraction->is_found = true;
	while ((got = reader_read(reader, buffer, sizeof(buffer), err)) > 0)
		if (fd_write(extraction->to, buffer, (size_t)got) < 0)
			return fail_errno(err, "cannot copy %s to the store", extraction->name);
	return (int)got;
}

static int extract_file(int folder, struct extraction *extraction, struct error *err)
{
	AUTO_CLOSE int fd = inroot_open(folder, extraction->name, O_RDONLY | O_NONBLOCK);
	struct stat status;

	extraction->is_found = fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
	if (extraction->is_found && fd_copy(fd, extraction->to) < 0)
		return fail_errno(err, "cannot copy %s to the store", extraction->name);
	return 0;
}

/* Copies a file of the layout to the downloads. */
static int extract(struct task *task, const char *layout, const char *name,
		   struct pinned_file *copy, struct error *err)
{
	const struct archive_file archive = {.path = layout, .name = layout};
	const char *scratch;

	if (store_scratch(task->store, &scratch, err) < 0)
		return -1;

	const char *path = path_join(scratch, "blob");
	AUTO_CLOSE int folder = open(layout, O_PATH | O_DIRECTORY | O_CLOEXEC);
	AUTO_CLOSE int to = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	struct extraction extraction = {.name = name, .to = to};

	if (to < 0)
		return fail_errno(err, "cannot write %s", path);
	if ((folder >= 0 ? extract_file(folder, &extraction, err)
			 : reader_each(&archive, extract_member, &extraction, err)) < 0)
		return -1;
	if (extraction.is_found)
		return download_adopt(path, copy, err);
	return fail(err,
		    "%s is not a whole OCI image: it lacks %s\n"
		    "write one with `skopeo copy IMAGE oci-archive:FILE`",
		    layout, name);
}

int oci_fetch_blob(struct task *task, const char *layout, const char *sha256, struct error *err)
{
	struct pinned_file copy;

	if (store_begin(task->store, err) < 0)
		return -1;
	if (download_is_there(sha256))
		return 0;
	unlink(download_path(sha256));
	if (extract(task, layout, format(OCI_BLOBS "%s", sha256), &copy, err) < 0)
		return -1;
	if (equal(copy.sha256, sha256))
		return 0;
	wrong_checksum(format("a blob of %s", layout), sha256, copy.sha256, err);
	return advise(err, "the image is damaged; copy it again");
}

struct search {
	struct task *task;
	const char *layout;
	struct list matches; /* the digests of the manifests that fit */
	struct list offered; /* what the others are for */
	size_t seen;
};

static int malformed(const struct search *search, struct error *err)
{
	return fail(err,
		    "%s has an index or manifest that does not follow the OCI image format\n"
		    "write it anew with `skopeo copy`",
		    search->layout);
}

static const char *sha256_of(const json_t *descriptor)
{
	const char *digest = json_text(descriptor, "digest");
	const char *sha256 = digest ? after_prefix(digest, "sha256:") : NULL;

	return is_sha256(sha256) ? sha256 : NULL;
}

static json_t *load(struct search *search, const char *sha256, struct error *err)
{
	if (sha256 && oci_fetch_blob(search->task, search->layout, sha256, err) < 0)
		return NULL;

	json_t *value = sha256 ? json_load_file(download_path(sha256), 0, NULL) : NULL;

	if (!value)
		malformed(search, err);
	return value;
}

static bool fits(struct search *search, const json_t *platform)
{
	const char *os = json_text(platform, "os"), *arch = json_text(platform, "architecture");

	if (equal(os, "linux") && equal(arch, search->task->layer->arch->oci))
		return true;
	list_add(&search->offered, format("%s/%s", os ? os : "?", arch ? arch : "?"));
	return false;
}

static int consider(struct search *search, const json_t *descriptor, int depth, struct error *err)
{
	const json_t *platform = json_object_get(descriptor, "platform");

	if (depth > MOST_NESTING || ++search->seen > MOST_DESCRIPTORS)
		return malformed(search, err);
	/* A layout need not hold the blobs of other platforms. */
	if (platform && !fits(search, platform))
		return 0;

	json_auto_t *manifest = load(search, sha256_of(descriptor), err);
	const json_t *nested = json_object_get(manifest, "manifests");

	for (size_t i = 0; i < json_array_size(nested); i++)
		if (consider(search, json_array_get(nested, i), depth + 1, err) < 0)
			return -1;
	if (!manifest || nested)
		return manifest ? 0 : -1;

	json_auto_t *config = load(search, sha256_of(json_object_get(manifest, "config")), err);

	if (config && fits(search, config) && !text_in(&search->matches, sha256_of(descriptor)))
		list_add(&search->matches, sha256_of(descriptor));
	return config ? 0 : -1;
}

static int choose(struct search *search, const json_t *images, const char *tag, struct error *err)
{
	const struct layer *layer = search->task->layer;
	struct list tags = {0};

	for (size_t i = 0; i < json_array_size(images); i++) {
		const json_t *descriptor = json_array_get(images, i);
		const char *name = json_text(json_object_get(descriptor, "annotations"),
					     "org.opencontainers.image.ref.name");

		if (name)
			list_add(&tags, name);
		if ((!tag || equal(tag, name)) && consider(search, descriptor, 0, err) < 0)
			return -1;
	}
	if (tag && !text_in(&tags, tag))
		return fail(err, "%s: %s has no tag '%s'\n%s", layer_where(layer, "tag"),
			    search->layout, tag,
			    tags.count ? text_suggest(tag, &tags) : "remove the line");
	if (!search->matches.count)
		return fail(err, "%s: layer '%s' has no image for linux/%s\nset 'arch'; it has: %s",
			    layer_where(layer, NULL), layer->name, layer->arch->oci,
			    text_join(&search->offered, ", "));
	if (search->matches.count > 1 && !tag && tags.count > 1)
		return fail(err, "%s: %s holds several images\nset 'tag' to one of: %s",
			    layer_where(layer, "path"), search->layout, text_join(&tags, ", "));
	return 0;
}

static bool add_blob(const json_t *descriptor, const char *name, struct list *blobs)
{
	json_int_t size = json_integer_value(json_object_get(descriptor, "size"));
	const char *sha256 = sha256_of(descriptor);

	list_add(blobs, MAKE(struct pinned_file, name, sha256, .size = (uint64_t)size));
	return sha256 && size >= 0;
}

int oci_list_blobs(struct task *task, const char *layout, const char *tag, struct list *blobs,
		   struct error *err)
{
	struct search search = {.task = task, .layout = layout};
	struct pinned_file top;

	if (extract(task, layout, "index.json", &top, err) < 0)
		return -1;

	json_auto_t *index = load(&search, top.sha256, err);

	if (!index || choose(&search, json_object_get(index, "manifests"), tag, err) < 0)
		return -1;

	json_auto_t *manifest = load(&search, list_argv(&search.matches)[0], err);
	const json_t *layers = json_object_get(manifest, "layers");

	/* Go writes an empty list as null. */
	if (manifest && !json_is_array(layers) && !json_is_null(layers))
		return malformed(&search, err);
	for (size_t i = 0; i < json_array_size(layers); i++)
		if (!add_blob(json_array_get(layers, i), format("blob-%zu", i + 1), blobs))
			return malformed(&search, err);
	if (manifest && layer_text(task->layer, "config") &&
	    !add_blob(json_object_get(manifest, "config"), OCI_CONFIG, blobs))
		return malformed(&search, err);
	return manifest ? 0 : -1;
}
