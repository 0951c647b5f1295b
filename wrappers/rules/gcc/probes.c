/* The probes of gcc's programs. */
#include "wrappers/rules/gcc/gcc.h"

const struct probe driver_probes[] = {
	{.name = "its folders", "LIBRARY_PATH=. -print-search-dirs"},
	/* With -save-temps, no name is random. */
	{.name = "its commands",
	 "-dumpmachine\n-dumpfullversion\n-save-temps -S -Wfatal-errors -wrapper echo -x c /dev/null"},
	{0},
};

#define COMPILE "-quiet -imultiarch aarch64-linux-gnu -O2 a.c -o a.s"

const struct probe c_probes[] = {
	{.name = "its headers' folders",
	 "-quiet -imultiarch aarch64-linux-gnu -E -dD a.c",
	 "a.c",
	 "#include <stdarg.h>\n#if __has_include(<stdint.h>)\n#include <stdint.h>\n#endif\n"
	 "#if __has_include(<cstddef>)\n#include <cstddef>\n#endif\n",
	 .looks_in_root = true},
	{.name = "its own macros", "-quiet -nostdinc -E -dD a.c", "a.c", ""},
	{.name = "constants",
	 COMPILE,
	 "a.c",
	 "long double a = 0.1L / 3; double b = 0.0 / 0.0; int c = '\\xff' + L'\\xffffffff';\n"
	 "double f(int n) { return n ? __builtin_sin(0.259) : (int)1e30; }\n"},
	{.name = "constructors",
	 COMPILE,
	 "a.c",
	 "int n; __attribute__((constructor)) void f(void) { n++; }\n"
	 "__attribute__((destructor(200))) void g(void) { n--; }\n"},
	{.name = "a folded strncmp",
	 COMPILE,
	 "a.c",
	 "int f(void) { const char *a = \"pear\", *b = \"apple\"; return __builtin_strncmp(a, b, 8); }\n"},
	{.name = "the order of UBSan's arguments",
	 COMPILE " -fsanitize=shift",
	 "a.c",
	 "int f(int a, long b) { return a << b; }\n"},
	{.name = "the order of an object size's arguments",
	 COMPILE,
	 "a.c",
	 "unsigned long f(unsigned long n, int k) { char *p = (char *)__builtin_malloc(n);\n"
	 "while (k--) { *p = k; p += k; }\n"
	 "return __builtin_dynamic_object_size(p, 0) + __builtin_dynamic_object_size(p, 2); }\n"},
	{0},
};

const struct probe fortran_probes[] = {
	{.name = "constants",
	 "-quiet -O2 a.f90 -o a.s",
	 "a.f90",
	 "subroutine f(x, n)\nreal(16) x\nx = 0.1_16 / 3 + sin(0.259d0)\nn = ichar(char(200))\nend\n"},
	{0},
};

/* These read only what other programs have written, so they are just started. */
const struct probe helper_probes[] = {{.name = "a missing file", "@missing"}, {0}};
const struct probe lto_probes[] = {{.name = "a missing file", "-quiet @missing"}, {0}};

/* It first looks for gcc's plugin, and its message then names the tool that it has looked for. */
const struct probe archiver_probes[] = {{.name = "its plugin and its tool", "PATH=. --version"},
					{0}};
