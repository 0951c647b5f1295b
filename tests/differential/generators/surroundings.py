"""What a twin is told of its machine and of itself, and variables that steer the loader."""

from ..case import Case, lines

LINES = 8
# A library that says so when it is loaded.
LIBRARY = """hello: mov x0, 1; adr x1, text; mov x2, 7; mov x8, 64; svc 0; ret
text: .ascii "loaded\\n"
.section .init_array, "aw"; .quad hello
"""
BUILD = "as hello.s -o hello.o && ld -shared hello.o -o hello.so || exit"
VARIABLES = ["LD_PRELOAD=/case/hello.so", "LD_PRELOAD=hello.so LD_LIBRARY_PATH=/case"]
VARIABLES += ["LD_PRELOAD=", "LD_LIBRARY_PATH=/case", "LD_BIND_NOW=1", "MALLOC_PERTURB_=165"]
VARIABLES += ["LANGUAGE=fr LANG=fr_FR.UTF-8", "TZ=Asia/Tokyo", "POSIXLY_CORRECT=1"]
COMMANDS = ["cat hello.s", "sort hello.s", "date -d @0", "nm hello.o", "make -s -E 'a:;@:'"]
COMMANDS += ["bash -c 'echo $LD_PRELOAD'", "dash -c 'echo $LD_LIBRARY_PATH'", "sed 1q hello.s"]
FILES = ["/proc/cpuinfo", "/proc/self/comm", "/proc/self/cmdline", "/proc/sys/kernel/arch"]
FILES += ["/proc/self/environ", "/sys/devices/system/cpu/online", "/proc/self/limits"]
READERS = ["cat {}", "grep -a . {}", "sed -n p {}", "head -n 40 {}", "wc -l {}", "sort {}"]
QUESTIONS = ["arch", "uname -m", "uname -a", "readlink /proc/self/exe", "realpath /proc/self/exe"]
QUESTIONS += ["ls /proc/self/fd", "env", "ls /sys/devices/system/cpu"]


def make_case(name, rng, turn):
    def question():
        reading = rng.choice(READERS).format(rng.choice(FILES))
        return rng.choice([reading, reading, rng.choice(QUESTIONS)])

    commands = [question() if turn % 2 else rng.choice(COMMANDS) for _ in range(LINES)]
    tools = sorted({command.split()[0] for command in commands})
    if turn % 2:
        return Case(name, lines(f'{command}; echo "$?"' for command in commands), tools)
    script = [BUILD, *(f'{rng.choice(VARIABLES)} {command}; echo "$?"' for command in commands)]
    return Case(name, lines(script), tools, {"hello.s": LIBRARY})
