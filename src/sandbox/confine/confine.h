/* What the command may do: namespaces, privileges, limits, the filter and Landlock. */
#pragma once

#include "sandbox/state/state.h"

/* Like fork; in the child the sandbox's namespaces exist. */
pid_t namespaces_fork(struct sandbox *sandbox, struct error *err);
/* In the runner: answers MESSAGE_MAP. */
int namespaces_map_others(struct sandbox *sandbox, int process, struct error *err);
/* Maps the ids, and sets the name and the network. */
int namespaces_prepare(struct sandbox *sandbox, struct error *err);
/* Once set-up is done, changes to the plan's ids if it needed others. */
int namespaces_take_ids(struct sandbox *sandbox, struct error *err);

/* Serves one request of wrappers/protocol/broker.h. */
void broker_serve(const struct sandbox *sandbox);

int network_raise_loopback(void);
/* In a new network namespace: returns the far end of its device. */
int network_make_device(struct error *err);
/* Outside it: starts *child, which closes `unwanted` and carries the device's frames to the router.
 */
int network_connect(const struct list *router, int device, int unwanted, pid_t *child,
		    struct error *err);
/* In init: gives its network a device, and has the runner connect that to the plan's router. */
int network_open(struct sandbox *sandbox, struct error *err);
/* In the runner: answers MESSAGE_ROUTE. What it starts ends with the runner, or by network_close.
 */
int network_route(struct sandbox *sandbox, int device, struct error *err);
void network_close(struct sandbox *sandbox);

struct superuser superuser_find(const struct plan *plan);
/* It has rights over other users' files, and cannot take them into a user namespace. */
bool superuser_loses_rights(const struct superuser *root);
/* That, and a folder that the plan is to write is another user's. */
bool superuser_is_shut_out(const struct sandbox *sandbox);

/* In the runner. Says on standard error whether a cgroup or a resource limit holds each. */
int limits_begin(const struct plan *plan, struct limit *limits, struct error *err);
/* In the command's process. */
int limits_apply(const struct limit *limits, struct error *err);
void limits_end(const struct limit *limits);

/* Sets of capabilities: ours, and those that a confined command gets. */
uint64_t privileges_held(void);
uint64_t privileges_kept(const struct sandbox *sandbox);
int privileges_drop(const struct sandbox *sandbox, struct error *err);
/* The broker keeps to both as well. */
bool filter_pretends_owners(const struct sandbox *sandbox);
bool filter_allows_setuid_files(const struct sandbox *sandbox);
int filter_install(const struct sandbox *sandbox, struct error *err);
int landlock_confine(const struct sandbox *sandbox, struct error *err);

/* The kernel's Landlock ABI, or 0. */
int landlock_version(void);

/* It has one, of the first version. */
bool landlock_is_too_old(void);
