/* What kind of program a file is, judged by its first bytes as the kernel judges it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/arch.h"

enum { PROGRAM_HEAD_SIZE = 1024, SHEBANG_SIZE = 256, SHEBANG_DEPTH = 5 };

enum program_kind {
	PROGRAM_OTHER,	 /* data, an object file, or a script without "#!" */
	PROGRAM_NATIVE,	 /* an ELF program or library that this kernel loads */
	PROGRAM_FOREIGN, /* one for another machine */
	PROGRAM_SCRIPT,
	PROGRAM_WINDOWS,
};

struct program {
	enum program_kind kind;
	unsigned char head[PROGRAM_HEAD_SIZE];
	size_t head_size;

	/* ELF */
	unsigned machine, class;
	const struct arch *arch; /* NULL if there is no row for it */
	bool has_entry;		 /* most libraries have none */

	/* The loader of a dynamic ELF program, or a script's interpreter; else empty. */
	char interpreter[SHEBANG_SIZE];
	char argument[SHEBANG_SIZE]; /* the rest of the "#!" line */
};

/* Fails like pread. */
int program_read(int fd, struct program *program);
int program_read_at(int dir, const char *path, struct program *program);
