/* The platform tags of Python's wheels, by PEP 600 and PEP 656. */
#pragma once

enum libc { LIBC_NONE, LIBC_GLIBC, LIBC_MUSL };

struct platform_tag {
	enum libc libc;	     /* LIBC_NONE if it names none */
	const char *version; /* the oldest of that library which it promises to work with */
	const char *name;    /* as in manylinux_2_17, also for manylinux2014 */
	const char *machine; /* "" if the tag ends before it, and NULL if it is not for Linux */
};

struct platform_tag platform_tag_parse(const char *text);
