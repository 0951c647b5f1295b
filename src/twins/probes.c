/* Putting the rules' probes and questions to a view's programs: see wrappers/protocol/probes.h and
 * survey.h.
 */
#include "wrappers/protocol/probes.h"
#include "base/build.h"
#include "base/digest.h"
#include "box/keys.h"
#include "box/places.h"
#include "twins/losses.h"
#include "twins/products.h"
#include "view/providers.h"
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

static void add_file(struct digest *digest, const struct assembly *assembly, int root,
		     const char *path)
{
	struct list layers = layers_providing(assembly->layers, root, path_in_view(root, path));

	digest_add_text(digest, path);
	LIST_EACH (const struct unpacked_layer, merged, layers)
		add_layer(digest, assembly, merged->layer);
}

/* Of all that the two programs' answers come from. */
static const char *identify(const struct assembly *assembly, int root, const struct pair *pair)
{
	const struct box *box = assembly->box;
	struct digest digest;

	digest_start(&digest);
	digest_add_text(&digest, build_tools_id);
	digest_add_text(&digest, pair->twin_digest);
	add_file(&digest, assembly, root, pair->path);
	add_file(&digest, assembly, root,
		 format("%s/lib/%s/libc.so.6", box->sysroot, box->arch->triplet));
	digest_add_text(&digest, pair->twin);
	add_layer(&digest, assembly, pair->runtime);
	add_layer(&digest, assembly, pair->twin_runtime);
	add_layer(&digest, assembly, pair->twin_layer);
	return digest_finish(&digest);
}

static void drop_twin(struct pair *pair, const char *reason, struct list *losses)
{
	pair->twin = NULL;
	pair->note = format("its twin %s", reason);
	loss_add(losses, (struct loss){.cause = LOSS_PROBE,
				       .name = path_base(pair->path),
				       .twins = pair->twin_layer,
				       .reason = reason});
}

/* The programs of the box could have written any text. */
static void heed_verdict(struct pair *pair, const char *verdict, struct list *losses)
{
	char *fact;

	if (!verdict || *verdict != PROBES_PASSED) {
		drop_twin(pair,
			  verdict && *verdict == PROBES_FAILED ? verdict + 1
							       : "could not be probed",
			  losses);
		return;
	}
	pair->traits = (uint32_t)strtoul(verdict + 1, &fact, 10);
	pair->fact = fact + (*fact == ' ');
}

int pairs_probe(const struct assembly *assembly, struct list *losses, struct error *err)
{
	AUTO_CLOSE int root = open(path_join(assembly->view, VIEW_ROOT), O_PATH | O_CLOEXEC);
	struct list products = {0}, probed = {0}, command = {0};

	LIST_EACH (const struct pair, pair, *assembly->pairs) {
		if (!pair->twin || family_rule(path_base(pair->path))->is_plugin)
			continue;

		struct product *product = NEW(struct product);

		product->name = format("%s-probes", identify(assembly, root, pair));
		list_add(&product->order, pair->path);
		list_add(&products, product);
		list_add(&probed, pair);
	}
	LIST_ADD(&command, TOOLS_DISPATCHER, PROBE_OPTION);
	if (products_provide(assembly, &products, &command, NULL, err) < 0)
		return advise(err, "a pull runs the box's programs, to probe their twins");
	for (size_t i = 0; i < products.count; i++) {
		const char *kept =
			path_join(assembly->cache, ((struct product *)products.items[i])->name);

		heed_verdict(probed.items[i], file_read(AT_FDCWD, kept, MOST_VERDICT_BYTES, NULL),
			     losses);
	}
	return 0;
}

int answers_record(const struct assembly *assembly, struct error *err)
{
	AUTO_CLOSE int root = open(path_join(assembly->view, VIEW_ROOT), O_PATH | O_CLOEXEC);
	struct list products = {0}, command = {0};

	for (size_t i = 0; i < assembly->pairs->count; i++) {
		const struct pair *pair = assembly->pairs->items[i];
		size_t count =
			pair->twin ? rule_questions(family_rule(path_base(pair->path))).count : 0;
		const char *identity = count ? identify(assembly, root, pair) : NULL;

		for (size_t number = 0; number < count; number++) {
			struct product *product = NEW(struct product);

			product->place = format(TOOLS_ANSWERS "/" ANSWER_NAME, i, number);
			product->name = format("%s-%zu", identity, number);
			LIST_ADD(&product->order, pair->path, format("%zu", number));
			list_add(&products, product);
		}
	}
	LIST_ADD(&command, TOOLS_DISPATCHER, QUESTIONS_OPTION);
	return products_provide(
		assembly, &products, &command,
		"the twins could not be compared with their programs, so more will be emulated",
		err);
}
