/* The conda source: the user's settings, the solver, and installing what it chose. */
#pragma once

#include "base/json.h"
#include "sources/source.h"

/* All that the user's condarc files and variables say, as one object. */
int condarc_read(const json_t **settings, struct error *err);
/* A setting's string, or the strings of its list, with $NAME expanded. */
struct list condarc_texts(const json_t *value);

/* The layer's channels, each as a name or, where the user's settings move it, as a URL. */
int conda_channels(const struct task *task, struct list *channels, struct error *err);
/* The `mirror` that conda's `channel_alias` stands for. */
const struct setting *conda_setting(const struct task *task, const char *key);
/* Adds the user's proxy and certificates to the solver's environment. */
void conda_network_variables(struct list *env);
void conda_prepare_transfer(struct task *task, struct transfer *transfer);

/* Of struct pinned_file: what lower conda layers have installed in the same prefix. */
struct list conda_lower_files(const struct task *task);
int conda_install(struct task *task, struct unpacker *unpacker, struct error *err);

/* In a binary, each C string that holds `old` keeps its place and is padded with NULs.
 * `new` is no longer than `old`. */
void prefix_replace_binary(char *data, size_t size, const char *old, const char *new);
/* Returns the new text, and its size in *size. */
const char *prefix_replace_text(const char *data, size_t *size, const char *old, const char *new);
