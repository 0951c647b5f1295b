/* The keys of box files: which exist, what values they take, and which sources use them. */
#pragma once

#include "box/box.h"

#define KEY_TRUE "yes|true|on|1"
#define KEY_FALSE "no|false|off|0"

enum section { SECTION_NONE, SECTION_BOX, SECTION_LAYER, SECTION_ENV, SECTION_RUN };

/* Checks one setting on its own, and brings its value into the usual spelling. */
int key_check(enum section section, struct setting *setting, struct error *err);
/* Checks a layer's settings against its source. */
int key_check_layer(const struct layer *layer, struct error *err);

/* Of a setting in [run]: whether it gives a build more of the host than it has without. */
bool key_reaches_host(const struct setting *setting);
/* The values that it gives to the option of the same name, with host paths made absolute and their
 * links resolved. A flag that is off has none. */
struct list key_run_values(const struct setting *setting);

/* The stage at which a layer's key takes effect. */
enum key_stage {
	KEY_RESOLVE,  /* chooses the files, so a lock made with another value is out of date */
	KEY_UNPACK,   /* shapes the layer's tree */
	KEY_ASSEMBLE, /* concerns only the layer's place in a box */
};

/* SHA-256 over the layer's architecture and its settings up to that stage. It does not depend
 * on the layer's name, on the order of its keys or on where the box file lies. */
const char *layer_digest(const struct layer *layer, enum key_stage stage);
/* The same, without the stages before `first`. */
const char *layer_digest_from(const struct layer *layer, enum key_stage first, enum key_stage last);
