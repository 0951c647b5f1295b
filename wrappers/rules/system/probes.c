/* The probes of the shells, build tools and core tools: one for each change in adapters.c. */
#include "wrappers/rules/system/system.h"

#define SCRIPT(text) "script", "script", text "\n"
#define LEAST "(-9223372036854775807 - 1)"

const struct probe bash_probes[] = {
	{.name = "its machine's name", SCRIPT("echo $HOSTTYPE $MACHTYPE ${BASH_VERSINFO[*]}")},
	{.name = "the sign of char",
	 SCRIPT("declare -A h=([éあb]=0 [0]=1 [😀x]=2 [ñc]=3 [0ÿc]=4 [x]=5); echo \"${!h[@]}\"\n"
		"alias z=1 é=2; alias; é() { :; }; z() { :; }; declare -F\n"
		"getopts \xff option -\xff; echo $? $option")},
	{.name = "printf's long double",
	 SCRIPT("printf '%.1f %a %.37f %g\\n' 0.15 1.5 0.1 1e-4960; printf -v x %a 0.1; echo $x\n"
		"set -o posix; printf '%g\\n' 2.2250738585072013e-308")},
	{0},
};

const struct probe dash_probes[] = {
	{.name = "the sign of char",
	 SCRIPT("case z in [a-ÿ]) echo in;; esac\n: <<é\none\né\necho two")},
	{.name = "a division that traps", SCRIPT("echo $((" LEAST " / -1)) $((" LEAST " % -1))")},
	{.name = "printf's range errors", SCRIPT("printf '%g\\n' 2.2250738585072013e-308")},
	{0},
};

const struct probe make_probes[] = {
	{.name = "its machine's name and the sign of char",
	 "-s",
	 "Makefile",
	 "$(info $(MAKE_HOST) $(sort z é a))\nall:;\n"},
	{.name = "its libraries' folders",
	 "-s",
	 "Makefile",
	 "all: -lm; $(info $^)\n",
	 .looks_in_root = true},
	{0},
};

const struct probe cmake_probes[] = {
	{.name = "the sign of char and divisions that trap",
	 "-P script",
	 "script",
	 "set(l é 1é z 1z 10 a 2)\nlist(SORT l COMPARE NATURAL)\nmessage(\"${l}\")\n"
	 "math(EXPR x \"" LEAST " / -1\")\nmath(EXPR y \"7 % 0\")\nmessage(\"${x} ${y}\")\n"},
	{0},
};

/* The time of a missing file is the same for both. */
const struct probe diff_probes[] = {
	{.name = "the sign of char",
	 "-Nu --label one one é\1",
	 "one",
	 "1\n",
	 .unless = KEEPS_SIGNED_CHAR},
	{0},
};

const struct probe sort_probes[] = {
	{.name = "the sign of char",
	 "-n numbers",
	 "numbers",
	 "1\x80"
	 "000\n2\n",
	 .unless = KEEPS_SIGNED_CHAR},
	{0},
};

const struct probe uname_probes[] = {{.name = "its machine's name", "-m"}, {0}};
const struct probe readlink_probes[] = {{.name = "its own path", "/proc/self/exe"}, {0}};
