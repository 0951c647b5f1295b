/* What a foreign program will ask for that qemu gets wrong, judged by its file. */
#pragma once

#include <stdbool.h>

struct features {
	bool sets_limits;   /* setrlimit, or prlimit */
	bool opens_cpuinfo; /* perhaps from a descriptor of /proc */
	bool has_sanitizer; /* whose library wants to be the first, and replaces those calls */
	bool names_driver;  /* it is static, and may load libcuda */
	bool checks_leaks;  /* AddressSanitizer does at exit, unless it is told not to */
};

struct features features_used(const char *path);
