/* Temporary names differ from run to run, so keys and entries have a placeholder for each. */
#pragma once

#include "base/base.h"
#include "wrappers/protocol/step_log.h"

struct bytes {
	const char *data; /* a NUL follows it */
	size_t size;
};

/* Those of the log's events of one kind, each once, in order. */
struct list subjects_of(const struct step_log *log, enum event_kind kind, size_t most);
/* The step's names, each once, in the order of its arguments. */
struct list names_of(const struct step_log *log);
/* Whether placeholders can stand in these bytes, and be told from them. */
bool names_can_hide(struct bytes content);
const char *names_hide(const struct list *names, const char *text);
const char *names_show(const struct list *names, const char *text);
/* Whether the bytes may depend on a name: they hold one, or something like nvcc's. */
bool names_occur(const struct list *names, struct bytes content);
