#include "box/places.h"
#include "run/planning.h"
#include "view/open.h"

#define ROUTER_BOX "network-host"

int router_find(bool offline, struct list *command, struct error *err)
{
	const struct box_choice choice = {ROUTER_BOX, .offline = offline};
	const char *view;
	struct box box;

	if (box_load(&choice, &box, err) < 0 || view_need(&choice, &box, &view, err) < 0)
		return advise(err, "a container's network needs the box " ROUTER_BOX
				   "; --network host and none do without");
	*command = host_box_command(path_join(view, VIEW_ROOT), "slirp4netns");
	return 0;
}
