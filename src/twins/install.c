#include "twins/twins.h"

int twins_install(const struct box *box, const struct list *layers, const char *view,
		  const char *cache, struct error *err)
{
	(void)box, (void)layers, (void)view, (void)cache, (void)err;
	return 0;
}
