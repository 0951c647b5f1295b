/* The three processes of a run: see state/state.h. */
#pragma once

#include "sandbox/confine/confine.h"
#include "sandbox/exec/exec.h"
#include "sandbox/mounts/mounts.h"
#include "sandbox/sandbox.h"
#include "sandbox/terminal.h"

/* In the runner: the FIFO that the plan's MAKEFLAGS names, or -1. */
int jobserver_open(const struct plan *plan);
/* In the command's process. */
void jobserver_share(const struct sandbox *sandbox, struct list *env);

_Noreturn void init_main(struct sandbox *sandbox);
/* In a child of init. `terminal` is the slave side, or -1. */
_Noreturn void command_main(const struct sandbox *sandbox, const struct list *argv, int terminal);

/* In init, before the command: starts the server of --cache, and waits until it is ready. */
int cache_server_start(const struct sandbox *sandbox, struct error *err);
/* Its first half. Returns 0 in the child, which is to run the dispatcher with `words`. */
pid_t cache_server_fork(const char *run_folder, int keeper, struct list *words, struct error *err);
/* In a child of init, from limits to filter. */
int command_confine(const struct sandbox *sandbox, struct error *err);
/* Returns only on failure, like execve. */
void command_dispatch(const struct sandbox *sandbox, const struct list *argv,
		      const struct list *env);

/* In init: the socket for requests for twins, or -1. And in the runner: its helper. */
int pairer_listen(const struct sandbox *sandbox);
pid_t pairer_start(const struct plan *plan, int listener);

/* In init: the time of tools under qemu. */
enum { SAMPLE_MILLISECONDS = 100 };

struct emulated {
	int log;
	struct list tools;
	struct sampled {
		pid_t pid;
		char name[16];
		struct tool *tool;
		long ticks;
	} processes[64];
	size_t count;
};

/* Fails like open. */
int emulated_open(struct emulated *emulated, const char *run_folder);
void emulated_sample(struct emulated *emulated);
void emulated_report(struct emulated *emulated);

/* In init, with a umask of 0. *stats is -1 unless they are wanted. */
int run_folder_fill(const char *folder, const struct run_settings *settings, int *stats,
		    struct emulated *emulated, struct error *err);
/* Prints the dispatchers' notes. True if the run has to fail, though the command has not. */
bool run_folder_report(const char *folder, int status);

/* The runner's part, from MESSAGE_GO on. */
int supervise(const struct sandbox *sandbox, struct outcome *outcome, struct error *err);
/* The signals that the runner passes on, and keeps blocked meanwhile. */
void forwarded_signals(sigset_t *set);

/* Whether a process of that session waits in a read of the terminal. */
bool session_reads(pid_t session, int terminal);
