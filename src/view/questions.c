/* Putting the rules' questions to a view's programs: see wrappers/survey.h. */
#include <fcntl.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/inroot.h"
#include "base/path.h"
#include "base/text.h"
#include "box/keys.h"
#include "box/places.h"
#include "build_id.h"
#include "view/supply.h"
#include "view/survey.h"
#include "wrappers/rules/family.h"
#include "wrappers/survey.h"

static void add_layer(struct digest *digest, const struct survey *survey, const struct layer *layer)
{
	LIST_EACH (const struct unpacked_layer, merged, survey->layers) {
		if (merged->layer == layer) {
			digest_add_text(digest, merged->id);
			digest_add_text(digest, layer_digest(layer, KEY_ASSEMBLE));
		}
	}
}

static void add_file(struct digest *digest, const struct survey *survey, int root, const char *path)
{
	struct list layers = supply_layers(survey->layers, root, supply_resolve(root, path));

	digest_add_text(digest, path);
	LIST_EACH (const struct unpacked_layer, merged, &layers)
		add_layer(digest, survey, merged->layer);
}

/* Of all that the two programs' answers come from. */
static const char *identify(const struct survey *survey, int root, const struct pair *pair)
{
	const struct box *box = survey->box;
	struct digest digest;

	digest_start(&digest);
	digest_add_text(&digest, BUILD_ID);
	digest_add_text(&digest, pair->twin_digest);
	add_file(&digest, survey, root, pair->path);
	add_file(&digest, survey, root,
		 format("%s/lib/%s/libc.so.6", box->sysroot, box->arch->triplet));
	add_layer(&digest, survey, pair->runtime);
	add_layer(&digest, survey, pair->twin_runtime);
	add_layer(&digest, survey, pair->twin_layer);
	return digest_finish(&digest);
}

static void report_disagreements(const struct survey *survey, int root)
{
	for (size_t i = 0; i < survey->pairs->count; i++) {
		const struct pair *pair = survey->pairs->items[i];

		if (!pair->twin || !family_rule(path_base(pair->path))->needs_agreement)
			continue;

		const char *answer =
			inroot_read(root, format(TOOLS_ANSWERS "/" ANSWER_NAME, i, (size_t)0));

		if (answer && *answer != ANSWER_AGREED)
			notice("%s will be emulated: its twin in layer '%s' does not answer as it does\n"
			       "take both from one source, and give both the same release of glibc",
			       pair->path, pair->twin_layer->name);
	}
}

int survey_answers(const struct survey *survey, struct error *err)
{
	AUTO_CLOSE int root = open(path_join(survey->view, VIEW_ROOT), O_PATH | O_CLOEXEC);
	struct list products = {0}, command = {0};

	for (size_t i = 0; i < survey->pairs->count; i++) {
		const struct pair *pair = survey->pairs->items[i];
		size_t count =
			pair->twin ? rule_questions(family_rule(path_base(pair->path))).count : 0;
		const char *identity = count ? identify(survey, root, pair) : NULL;

		for (size_t number = 0; number < count; number++) {
			struct product *product = NEW(struct product);

			product->place = format(TOOLS_ANSWERS "/" ANSWER_NAME, i, number);
			product->name = format("%s-%zu", identity, number);
			LIST_ADD(&product->order, pair->path, format("%zu", number));
			list_add(&products, product);
		}
	}
	LIST_ADD(&command, TOOLS_DISPATCHER, SURVEY_OPTION);
	if (survey_produce(
		    survey, &products, &command,
		    "the twins could not be compared with their programs, so more will be emulated",
		    err) < 0)
		return -1;
	report_disagreements(survey, root);
	return 0;
}
