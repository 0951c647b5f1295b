/* A terminal of the box's own. The runner copies bytes between it and the caller's, so nothing
 * inside ever holds the caller's terminal, and nothing is read while the job is in the background.
 *
 * A run that starts in the background gets one for its input alone. The caller's terminal then
 * goes on editing and echoing lines, until the command changes the settings of its own. */
#include "sandbox/terminal.h"

#include <sys/ioctl.h>

static void copy_size(int master)
{
	struct winsize size;

	if (ioctl(STDIN_FILENO, TIOCGWINSZ, &size) == 0)
		ioctl(master, TIOCSWINSZ, &size);
}

int terminal_open(bool copies_settings, int *master, int *slave, struct error *err)
{
	struct termios settings;

	*master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
	if (*master < 0 || unlockpt(*master) < 0 ||
	    (*slave = open(ptsname(*master), O_RDWR | O_NOCTTY | O_CLOEXEC)) < 0)
		return fail_errno(err, "cannot make a terminal");
	if (copies_settings && tcgetattr(STDIN_FILENO, &settings) == 0)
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
	/* The command's output and Ctrl-C still go the usual way. */
	if (terminal->is_input_only) {
		raw.c_oflag = terminal->saved.c_oflag;
		raw.c_lflag |= terminal->saved.c_lflag & ISIG;
	}
	terminal->is_raw = tcsetattr(STDIN_FILENO, TCSANOW, &raw) == 0;
}

void terminal_restore(struct terminal *terminal)
{
	if (terminal->is_raw && !in_background())
		tcsetattr(STDIN_FILENO, TCSADRAIN, &terminal->saved);
	terminal->is_raw = false;
}

void terminal_attach(struct terminal *terminal, int master, bool is_input_only)
{
	struct stat status;

	terminal_detach(terminal);
	*terminal = (struct terminal){master, STDOUT_FILENO, .is_input_only = is_input_only};
	fcntl(master, F_SETFL, O_NONBLOCK);
	if (!is_input_only)
		return;
	terminal->output = open("/dev/tty", O_WRONLY | O_CLOEXEC);
	tcgetattr(master, &terminal->first);
	/* In a pipeline the keys may be meant for a pager. */
	terminal->leaves_input = fstat(STDOUT_FILENO, &status) == 0 && S_ISFIFO(status.st_mode);
}

static bool wants_keys(const struct terminal *terminal)
{
	struct termios now;

	return !terminal->is_input_only ||
	       (tcgetattr(terminal->master, &now) == 0 && now.c_lflag != terminal->first.c_lflag);
}

void terminal_follow(struct terminal *terminal, bool is_in_front)
{
	if (terminal->master < 0)
		return;
	if (is_in_front && !terminal->is_in_front)
		copy_size(terminal->master);
	terminal->is_in_front = is_in_front;
	if (is_in_front && wants_keys(terminal))
		make_raw(terminal);
	else
		terminal_restore(terminal);
}

void terminal_watch(const struct terminal *terminal, struct pollfd *two)
{
	bool is_open = terminal->master >= 0 && !terminal->output_ended;
	bool may_read = terminal->is_in_front && (terminal->is_raw || !terminal->leaves_input);
	bool takes_input = is_open && may_read && !terminal->input_ended && !terminal->typed_size;

	two[0] = (struct pollfd){takes_input ? STDIN_FILENO : -1, POLLIN, 0};
	two[1] = (struct pollfd){is_open ? terminal->master : -1,
				 terminal->typed_size ? POLLIN | POLLOUT : POLLIN, 0};
}

static bool show_output(struct terminal *terminal)
{
	char buffer[16384];
	ssize_t size = read(terminal->master, buffer, sizeof(buffer));
	bool is_echoed_already = terminal->is_input_only && !terminal->is_raw;

	if (size > 0 && !is_echoed_already)
		fd_write(terminal->output, buffer, (size_t)size);
	if (size == 0 || (size < 0 && errno != EAGAIN))
		terminal->output_ended = true;
	return size > 0;
}

static void take_input(struct terminal *terminal, bool has_hung_up)
{
	ssize_t size = read(STDIN_FILENO, terminal->typed, sizeof(terminal->typed) - 1);
	bool is_by_lines = terminal->is_input_only && !terminal->is_raw;

	terminal->input_ended = size < 0 || (size == 0 && (has_hung_up || !is_by_lines));
	terminal->typed_size = size > 0 ? (size_t)size : 0;
	/* A line that lacks its end was sent with Ctrl-D. */
	if (size <= 0 || (is_by_lines && terminal->typed[size - 1] != '\n'))
		terminal->typed[terminal->typed_size++] = CEOF;
}

void terminal_relay(struct terminal *terminal, const struct pollfd *two)
{
	/* The job may have been stopped and sent to the background since the poll began. */
	if (two[0].revents && !in_background())
		take_input(terminal, two[0].revents & POLLHUP);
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
	copy_size(terminal->master);
	return signal == SIGWINCH && !terminal->is_input_only;
}

void terminal_detach(struct terminal *terminal)
{
	if (terminal->master < 0)
		return;
	while (show_output(terminal))
		continue;
	terminal_restore(terminal);
	if (terminal->is_input_only)
		fd_close(&terminal->output);
	else
		close(terminal->master);
	terminal->master = -1;
}
