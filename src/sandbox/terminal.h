/* Copying between the caller's terminal and one of a box. */
#pragma once

#include "base/base.h"
#include <poll.h>
#include <termios.h>

/* Whether standard input is our terminal, and another job has it. */
bool in_background(void);

/* Makes the pair. With `copies_settings`, it takes those of the terminal on standard input. In the
 * background those are another program's, such as the shell's line editor. */
int terminal_open(bool copies_settings, int *master, int *slave, struct error *err);

struct terminal {
	int master; /* -1 while there is none */
	int output;
	struct termios saved, first; /* the caller's terminal's, and those that ours began with */
	bool is_input_only, leaves_input;
	bool is_in_front, is_raw, input_ended, output_ended;
	char typed[4096]; /* read from the caller, and not yet taken by the box */
	size_t typed_size;
};

void terminal_attach(struct terminal *terminal, int master, bool is_input_only);
/* Takes the caller's terminal or leaves it, as the job is in the foreground or not. */
void terminal_follow(struct terminal *terminal, bool is_in_front);
/* Fills two entries for poll, and acts on what it found in them. */
void terminal_watch(const struct terminal *terminal, struct pollfd *two);
void terminal_relay(struct terminal *terminal, const struct pollfd *two);
/* Follows a resize or a resume. True if the command need not get the signal. */
bool terminal_takes_signal(struct terminal *terminal, int signal);
/* Gives the caller's terminal its settings back. */
void terminal_restore(struct terminal *terminal);
/* Shows the last output, and restores. */
void terminal_detach(struct terminal *terminal);
