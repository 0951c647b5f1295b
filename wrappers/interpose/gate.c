#include "wrappers/interpose/gate.h"

#include <string.h>

__asm__(".text; .globl gate, gate_return\n"
	"gate: mov %rdi, %rax; mov (%rsi), %rdi; mov 16(%rsi), %rdx; mov 24(%rsi), %r10\n"
	"mov 32(%rsi), %r8; mov 40(%rsi), %r9; mov 8(%rsi), %rsi; syscall\n"
	"gate_return: ret\n");

static char *add_number(char *end, unsigned number)
{
	if (number >= 10)
		end = add_number(end, number / 10);
	*end = (char)('0' + number % 10);
	return end + 1;
}

char *gate_fd_link(long fd, char link[FD_LINK_SIZE])
{
	*add_number(stpcpy(link, "/proc/self/fd/"), (unsigned)fd) = '\0';
	return link;
}
