#include "view/layout.h"

#include <errno.h>
#include <fcntl.h>

#include "base/file.h"
#include "base/text.h"
#include "cuda/layouts.h"

static const struct {
	const char *name;
	layout_function *apply;
} layouts[] = {{"cuda", layout_cuda}, {"old-glibc", layout_old_glibc}};

int layout_apply(const struct layer *layer, const char *tree, struct error *err)
{
	TABLE_EACH (row, layouts) {
		if (!equal(row->name, layer_text(layer, "layout")))
			continue;

		AUTO_CLOSE int root = open(tree, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

		if (root < 0)
			return fail_errno(err, "cannot open %s", tree);
		if (row->apply(root, layer->arch, err) < 0)
			return advise(err, "%s: check that layer '%s' is what 'layout = %s' is for",
				      layer_where(layer, "layout"), layer->name, row->name);
	}
	return 0;
}
