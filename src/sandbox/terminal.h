/* A terminal of the box's own. The runner copies bytes between it and the caller's, so nothing
 * inside ever holds the caller's terminal. */
#pragma once

#include <poll.h>
#include <stdbool.h>
#include <stddef.h>
#include <termios.h>

#include "base/error.h"

/* In init: makes the pair, with the settings of the terminal on standard input. */
int terminal_open(int *master, int *slave, struct error *err);

struct terminal {
	int master; /* -1 while there is none */
	struct termios saved;
	bool is_raw, input_ended, output_ended;
	char typed[4096]; /* read from the caller, and not yet taken by the box */
	size_t typed_size;
};

void terminal_attach(struct terminal *terminal, int master);
/* Fills two entries for poll, and acts on what it found in them. */
void terminal_watch(const struct terminal *terminal, struct pollfd *two);
void terminal_relay(struct terminal *terminal, const struct pollfd *two);
/* Follows a resize or a resume. True if the command need not handle_message of the signal. */
bool terminal_takes_signal(struct terminal *terminal, int signal);
/* Gives the caller's terminal its settings back. */
void terminal_restore(struct terminal *terminal);
/* Shows the last output, and restores. */
void terminal_detach(struct terminal *terminal);
