/* crossbox's settings for apt inside a box. Assembling a view writes them, since an exported image
 * may never meet the runner. A run as root writes them into a root that lacks them. */
#pragma once

#include "unpack/edit.h"

#define APT_SETTINGS_FOLDER "etc/apt/apt.conf.d"

/* apt downloads as the user _apt, and aborts if its setuid has had no effect. A box has only one
 * user, and that call only pretends to succeed. `more` is further lines. */
static inline int apt_write_settings(const struct editor *tree, const char *more, struct error *err)
{
	return edit_default(tree, APT_SETTINGS_FOLDER "/50crossbox",
			    format("APT::Sandbox::User \"root\";\n%s", more), err);
}
