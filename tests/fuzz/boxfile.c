/* A box file, as one that was named and as one that was found. */
#include "input.h"

#include "base/path.h"
#include "base/text.h"
#include "box/boxfile.h"
#include "box/keys.h"

#define FOLDER "/nonexistent"
#define FILE_NAME FOLDER "/" BOX_FILE_NAME

static void use_layer(struct layer *layer, const char *confined_to)
{
	const char *path = layer_path(layer, "path");
	struct error err;

	REQUIRE(!path || !confined_to || path_below(path, confined_to));
	LIST_EACH (const struct setting, setting, layer->settings)
		setting_words(setting);
	layer->source = layer_text(layer, "source");
	key_check_layer(layer, &err);
}

static void parse(const uint8_t *data, size_t size, const char *confined_to)
{
	struct error err = {0};
	struct box box = {0};

	if (boxfile_parse(FILE_NAME, (const char *)data, size, confined_to, &box, &err) < 0) {
		REQUIRE(after_prefix(err.text, FILE_NAME));
		return;
	}
	LIST_EACH (struct layer, layer, box.layers)
		use_layer(layer, confined_to);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	parse(data, size, NULL);
	parse(data, size, FOLDER);
	memory_release();
	return 0;
}
