/* Messages. A failure is described once, where the context is known, and printed once, by
 * main. The first line says what failed and why; later lines give the remedy. */
#pragma once

struct error {
	char text[4096];
	int code;   /* the errno behind it, or 0 */
	int status; /* the exit status, or 0 for STATUS_FAILED */
};

#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

void error_write(struct error *err, int code, const char *pattern, ...) PRINTF_LIKE(3);
/* `code` is taken first: it is often errno, which working out another argument may change. */
#define error_set(err, code, ...)                                                                  \
	__extension__({                                                                            \
		int error_code = (code);                                                           \
		error_write(err, error_code, __VA_ARGS__);                                         \
	})
void error_add_line(struct error *err, const char *pattern, ...) PRINTF_LIKE(2);

/* Each has the value -1, so `return fail(...)` reads as it should. */
#define fail(err, ...) (error_set(err, 0, __VA_ARGS__), -1)
/* Ends the first line with ": " and errno's text. A full disk's remedy replaces the rest. */
#define fail_errno(err, ...) (error_set(err, errno, __VA_ARGS__), -1)
/* Like fail, with an exit status. */
#define fail_with(err, exit_status, ...)                                                           \
	(error_set(err, 0, __VA_ARGS__), (err)->status = (exit_status), -1)
/* Adds a line of remedy to a failure. */
#define advise(err, ...) (error_add_line(err, __VA_ARGS__), -1)

/* In place of an `err` that nobody will read. */
#define IGNORED (&(struct error){0})

/* Prints the failure, unless it has no text because another process has printed it, and returns the
 * exit status for it. */
int error_report(const struct error *err);

/* One line on standard error that begins "crossbox: ". */
void notice(const char *pattern, ...) PRINTF_LIKE(1);
