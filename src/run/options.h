/* The options of a run, which a command line and a box file's [run] both give. */
#pragma once

#include "base/options.h"
#include "plan/request.h"

/* Their target is a struct request. */
extern const struct option_row run_options[];
/* Two rows, for the offsets of a request's fields. */
#define CACHE_OPTIONS(folder, size)                                                                \
	{"--cache", &option_text, folder, "DIR",                                                   \
	 "keep compile steps there, or at redis://HOST[:PORT]"},                                   \
	{                                                                                          \
		"--cache-size", &option_size, size, "SIZE", "limit that folder; default: 5G"       \
	}

/* Adds what crossbox's own variables say, which the command line outranks. */
int request_add_variables(struct request *request, struct error *err);
/* Adds the box's [run] to what the command line has said, which outranks it. Fails for a setting
 * that needs an allowance and has none. */
int request_add_defaults(struct request *request, const struct box *box, struct error *err);
/* Checks the values of [run] alone. */
int request_check_defaults(const struct box *box, struct error *err);
