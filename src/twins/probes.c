/* Putting the rules' probes and questions to a view's programs: see wrappers/protocol/probes.h. */
#include "wrappers/protocol/probes.h"
#include "base/digest.h"
#include "box/keys.h"
#include "box/places.h"
#include "twins/losses.h"
#include "twins/products.h"
#include "wrappers/rules/family.h"

enum { MOST_VERDICT_BYTES = 1 << 20 };

static void add_layer(struct digest *digest, const struct assembly *assembly,
		      const struct layer *layer)
{
	LIST_EACH (const struct unpacked_layer, merged, *assembly->layers) {
		if (merged->layer == layer) {
			digest_add_text(digest, merged->id);
			digest_add_text(digest, layer_digest(layer, KEY_ASSEMBLE));
		}
	}
}

static void add_file(struct digest *digest, const struct assembly *assembly, const char *path)
{
	const char *resolved = path_in_view(assembly->root, path);

	digest_add_text(digest, path);
	LIST_EACH (const struct unpacked_layer, merged,
		   layers_providing(assembly->layers, assembly->root, resolved))
		add_layer(digest, assembly, merged->layer);
}

/* Of all that the two programs' answers come from. */
static const char *identify(const struct assembly *assembly, const struct pair *pair)
{
	const struct box *box = assembly->box;
	struct digest digest = digest_start();

	digest_add_text(&digest, build_tools_id);
	digest_add_text(&digest, pair->twin_digest);
	add_file(&digest, assembly, pair->path);
	add_file(&digest, assembly,
		 format("%s/lib/%s/libc.so.6", box->sysroot, box->arch->triplet));
	digest_add_text(&digest, pair->twin);
	add_layer(&digest, assembly, pair->runtime);
	add_layer(&digest, assembly, pair->twin_runtime);
	add_layer(&digest, assembly, pair->twin_layer);
	return digest_finish(&digest);
}

/* The programs of the box could have written any text. */
static void apply_verdict(struct pair *pair, const char *verdict, struct list *losses)
{
	char *fact;

	if (verdict && *verdict == PROBES_PASSED) {
		pair->traits = (uint32_t)strtoul(verdict + 1, &fact, 10);
		pair->fact = fact + (*fact == ' ');
	} else if (verdict && *verdict == PROBES_FAILED) {
		twin_drop(pair, LOSS_PROBE, verdict + 1, losses);
	} else {
		twin_drop(pair, LOSS_PROBE, "could not be probed", losses);
	}
}

int pairs_probe(const struct assembly *assembly, struct list *losses, struct error *err)
{
	struct list products = {0}, probed = {0};
	struct list command = LIST_OF(TOOLS_DISPATCHER, PROBE_OPTION);

	LIST_EACH (const struct pair, pair, *assembly->pairs) {
		if (!pair->twin || family_rule(path_base(pair->path))->is_plugin)
			continue;

		const char *name = format("%s-probes", identify(assembly, pair));

		list_add(&products,
			 MAKE(struct product, .name = name, .arguments = LIST_OF(pair->path)));
		list_add(&probed, pair);
	}
	if (products_provide(assembly, &products, &command, NULL, err) < 0)
		return advise(err, "a pull runs the box's programs, to probe their twins");
	for (size_t i = 0; i < products.count; i++) {
		const char *kept =
			path_join(assembly->cache, ((struct product *)products.items[i])->name);

		apply_verdict(probed.items[i], file_read_text(kept, MOST_VERDICT_BYTES), losses);
	}
	return 0;
}

int answers_record(const struct assembly *assembly, struct error *err)
{
	struct list products = {0}, command = LIST_OF(TOOLS_DISPATCHER, QUESTIONS_OPTION);

	for (size_t i = 0; i < assembly->pairs->count; i++) {
		const struct pair *pair = assembly->pairs->items[i];
		size_t count =
			pair->twin ? rule_questions(family_rule(path_base(pair->path))).count : 0;
		const char *identity = count ? identify(assembly, pair) : NULL;

		for (size_t number = 0; number < count; number++) {
			struct product *product = NEW(struct product);

			product->place = format(TOOLS_ANSWERS "/" ANSWER_NAME, i, number);
			product->name = format("%s-%zu", identity, number);
			LIST_ADD(&product->arguments, pair->path, format("%zu", number));
			list_add(&products, product);
		}
	}
	return products_provide(
		assembly, &products, &command,
		"the twins could not be compared with their programs, so more will be emulated",
		err);
}
