#include "sources/oci/oci.h"
#include "base/json.h"
#include "export/export.h"

#define MEDIA "application/vnd.oci.image."
#define CREATED "2000-01-01T00:00:00Z" /* STORE_EPOCH */

struct blob {
	const char *sha256, *text;
	uint64_t size;
};

/* Takes over `value`. */
static const char *text_of(json_t *value)
{
	const char *text = json_format(value, JSON_COMPACT);

	json_decref(value);
	return text;
}

static struct blob blob_of(json_t *value)
{
	const char *text = text_of(value);

	return (struct blob){digest_of(text, strlen(text)), text, strlen(text)};
}

static const char *blob_path(const struct blob *blob)
{
	return format(OCI_BLOBS "%s", blob->sha256);
}

static json_t *descriptor(const char *media_type, const struct blob *blob)
{
	return json_pack("{ss ss sI}", "mediaType", media_type, "digest",
			 format("sha256:%s", blob->sha256), "size", (json_int_t)blob->size);
}

static const struct arch *arch_of(const struct exported *exported)
{
	return exported->is_base ? exported->box->arch : arch_host();
}

static json_t *config_of(const struct exported *exported, const struct blob *layer)
{
	json_t *env = json_array();
	json_t *labels = json_pack("{so}", "org.opencontainers.image.title",
				   json_any_text(path_base(exported->box->name)));

	LIST_EACH (const struct setting, setting, exported->box->env)
		json_array_append_new(env,
				      json_any_text(format("%s=%s", setting->key, setting->value)));
	if (exported->licences.count)
		json_object_set_new(labels, "crossbox.licences",
				    json_any_text(text_join(&exported->licences, "; ")));
	return json_pack("{ss ss ss s{so so* s[s] so} s{ss s[s]} s[{ss ss}]}", "created", CREATED,
			 "architecture", arch_of(exported)->oci, "os", "linux", "config", "Env",
			 env, "Entrypoint",
			 exported->is_base ? NULL : json_pack("[sss]", IMAGE_RUNNER, "run", "--"),
			 "Cmd", "/bin/sh", "Labels", labels, "rootfs", "type", "layers", "diff_ids",
			 format("sha256:%s", layer->sha256), "history", "created", CREATED,
			 "created_by", "crossbox export");
}

static json_t *index_of(const struct exported *exported, const struct blob *manifest)
{
	json_t *entry = descriptor(MEDIA "manifest.v1+json", manifest);

	json_object_set_new(
		entry, "platform",
		json_pack("{ss ss}", "architecture", arch_of(exported)->oci, "os", "linux"));
	json_object_set_new(entry, "annotations",
			    json_pack("{ss}", "org.opencontainers.image.ref.name", "latest"));
	return json_pack("{si ss s[o]}", "schemaVersion", 2, "mediaType", MEDIA "index.v1+json",
			 "manifests", entry);
}

static int add_descriptions(struct tarball *tarball, const struct exported *exported,
			    const struct blob *layer, struct error *err)
{
	struct blob config = blob_of(config_of(exported, layer));
	struct blob manifest = blob_of(json_pack(
		"{si ss so s[o]}", "schemaVersion", 2, "mediaType", MEDIA "manifest.v1+json",
		"config", descriptor(MEDIA "config.v1+json", &config), "layers",
		descriptor(MEDIA "layer.v1.tar", layer)));
	const char *tag = format(exported->is_base ? "docker.io/crossbox/%s:latest" : "crossbox:%s",
				 exported->box->is_shipped ? exported->box->name : "latest");
	const char *const files[][2] = {
		{"oci-layout", "{\"imageLayoutVersion\":\"1.0.0\"}"},
		{"index.json", text_of(index_of(exported, &manifest))},
		{"manifest.json",
		 text_of(json_pack("[{ss s[s] s[s]}]", "Config", blob_path(&config), "RepoTags",
				   tag, "Layers", blob_path(layer)))},
		{blob_path(&manifest), manifest.text},
		{blob_path(&config), config.text},
	};

	for (size_t i = 0; i < COUNT_OF(files); i++)
		if (tarball_add_text(tarball, files[i][0], files[i][1], err) < 0)
			return -1;
	return 0;
}

/* A blob's name and size come before it, so the layer is made twice rather than kept. */
int oci_fill(struct tarball *tarball, const void *exported, struct error *err)
{
	struct tarball measured = {.name = tarball->name, .fd = -1};
	struct tarball inner = {.name = tarball->name, .fd = -1, .outer = tarball};

	if (tarball_write(&measured, rootfs_fill, exported, err) < 0)
		return -1;

	struct blob layer = {.sha256 = digest_finish(&measured.digest), .size = measured.size};
	const struct tar_member member = {blob_path(&layer), S_IFREG | 0644, layer.size,
					  .time = STORE_EPOCH};

	LIST_EACH (const char, path, LIST_OF("blobs/", OCI_BLOBS)) {
		const struct tar_member folder = {path, S_IFDIR | 0755, .time = STORE_EPOCH};

		if (tarball_add(tarball, &folder, -1, err) < 0)
			return -1;
	}
	if (add_descriptions(tarball, exported, &layer, err) < 0 ||
	    tarball_add(tarball, &member, -1, err) < 0)
		return -1;
	return tarball_write(&inner, rootfs_fill, exported, err);
}
