#include "store/layout/layout.h"

int layout_apply(const struct layer *layer, const char *tree, struct error *err)
{
	(void)layer, (void)tree, (void)err;
	return 0;
}
