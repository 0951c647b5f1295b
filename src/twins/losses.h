/* Telling the user of twins that a box declares and cannot use. */
#pragma once

#include "twins/pair.h"

#define VERSION_REMEDY "take a version that the source has for both machines"

enum loss_cause {
	LOSS_OTHER_VERSION,
	LOSS_UNKNOWN_VERSION,
	LOSS_COVERED,	  /* an upper layer has put another file in the program's place */
	LOSS_NO_PROGRAM,  /* nothing that a pattern names has a counterpart */
	LOSS_NOT_NATIVE,  /* nothing that a pattern names is a program for this machine */
	LOSS_NOT_ADAPTED, /* see struct adaptation */
	LOSS_PROBE,	  /* see wrappers/protocol/probes.h */
};

struct loss {
	enum loss_cause cause;
	const char *name;	   /* the program's, or the pattern */
	const struct pair *pair;   /* may be NULL; the loss is void if this has a twin after all */
	const struct layer *twins; /* that declares the twin */
	const struct layer *layer; /* that has the file in the program's place; may be NULL */
	const struct origin *twin_origin;
	const char *
		reason; /* from twin_drop; for a layer of the catalogue's, all that is to be said */
};

/* "PACKAGE VERSION", for messages. */
const char *origin_describe(const struct origin *origin);
/* `reason` goes on from "its twin". */
void twin_drop(struct pair *pair, enum loss_cause cause, const char *reason, struct list *losses);
/* One notice for each cause and pair of layers. */
void losses_report(const struct box *box, const struct list *losses);
