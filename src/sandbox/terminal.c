/* A terminal of the box's own. The runner copies bytes between it and the caller's, so nothing
 * inside ever holds the caller's terminal. */
#include "sandbox/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

static void copy_size(int master)
{
	struct winsize size;

	if (ioctl(STDIN_FILENO, TIOCGWINSZ, &size) == 0)
		ioctl(master, TIOCSWINSZ, &size);
}

int terminal_open(int *master, int *slave, struct error *err)
{
	struct termios settings;

	*master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
	if (*master < 0 || unlockpt(*master) < 0 ||
	    (*slave = open(ptsname(*master), O_RDWR | O_NOCTTY | O_CLOEXEC)) < 0)
		return fail_errno(err, "cannot make a terminal");
	if (tcgetattr(STDIN_FILENO, &settings) == 0)
		tcsetattr(*slave, TCSANOW, &settings);
	copy_size(*master);
	return 0;
}

static void make_raw(struct terminal *terminal)
{
	struct termios raw;

	if (terminal->is_raw || tcgetattr(STDIN_FILENO, &terminal->saved) < 0)
		return;
	raw = terminal->saved;
	cfmakeraw(&raw);
	terminal->is_raw = tcsetattr(STDIN_FILENO, TCSANOW, &raw) == 0;
}

void terminal_restore(struct terminal *terminal)
{
	if (terminal->is_raw)
		tcsetattr(STDIN_FILENO, TCSADRAIN, &terminal->saved);
	terminal->is_raw = false;
}

void terminal_attach(struct terminal *terminal, int master)
{
	terminal->master = master;
	fcntl(master, F_SETFL, O_NONBLOCK);
	make_raw(terminal);
}

void terminal_watch(const struct terminal *terminal, struct pollfd *two)
{
	bool is_open = terminal->master >= 0 && !terminal->output_ended;
	bool takes_input = is_open && !terminal->input_ended && !terminal->typed_size;

	two[0] = (struct pollfd){takes_input ? STDIN_FILENO : -1, POLLIN, 0};
	two[1] = (struct pollfd){is_open ? terminal->master : -1,
				 terminal->typed_size ? POLLIN | POLLOUT : POLLIN, 0};
}

static bool show_output(struct terminal *terminal)
{
	char buffer[16384];
	ssize_t size = read(terminal->master, buffer, sizeof(buffer));

	if (size > 0)
		fd_write(STDOUT_FILENO, buffer, (size_t)size);
	else if (size == 0 || errno != EAGAIN)
		terminal->output_ended = true;
	return size > 0;
}

void terminal_relay(struct terminal *terminal, const struct pollfd *two)
{
	if (two[0].revents) {
		ssize_t size = read(STDIN_FILENO, terminal->typed, sizeof(terminal->typed));

		terminal->input_ended = size <= 0;
		terminal->typed_size = size > 0 ? (size_t)size : 1;
		if (size <= 0)
			terminal->typed[0] = CEOF;
	}
	if (terminal->typed_size) {
		ssize_t taken = write(terminal->master, terminal->typed, terminal->typed_size);

		if (taken > 0)
			memmove(terminal->typed, terminal->typed + taken,
				terminal->typed_size -= (size_t)taken);
	}
	if (two[1].revents & ~POLLOUT)
		show_output(terminal);
}

bool terminal_takes_signal(struct terminal *terminal, int signal)
{
	if (terminal->master < 0 || (signal != SIGWINCH && signal != SIGCONT))
		return false;
	make_raw(terminal);
	copy_size(terminal->master);
	return signal == SIGWINCH;
}

void terminal_detach(struct terminal *terminal)
{
	if (terminal->master < 0)
		return;
	while (show_output(terminal))
		continue;
	terminal_restore(terminal);
	close(fd_take(&terminal->master));
}
