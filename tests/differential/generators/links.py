"""Links in which several folders hold a library that another library needs."""

from ..case import Case, lines

FOLDERS = "abc"
LINKS = 8


def function(name, callee=None):
    return f".globl {name}\n.type {name}, %function\n{name}: {f'b {callee}' if callee else 'ret'}\n"


def folders(rng):
    places = [rng.choice(["/case/", "/case/", "", "./"]) + name for name in FOLDERS]
    return ":".join(rng.sample([*places, "/case/none"], rng.choice([1, 1, 2])))


def link(rng):
    """Each copy of libdeep lacks a symbol of its own, so the warning names the one found."""
    variables = [("LD_LIBRARY_PATH", 0.6), ("LD_RUN_PATH", 0.1)]
    words = [f"{name}={folders(rng)}" for name, chance in variables if rng.random() < chance]
    words.append("ld --warn-unresolved-symbols main.o -L. -lmiddle")
    for option in rng.sample(["-rpath ", "-rpath=", "-rpath-link ", "-R", "-L"], rng.randrange(4)):
        words.append(option + folders(rng))
    extras = ["", "", "-pie", "-shared", "--as-needed", "--disable-new-dtags", "-t"]
    return " ".join([*words, rng.choice(extras), "--no-allow-shlib-undefined"])


def make_case(name, rng, turn):
    files = {"main.s": function("_start", "middle"), "middle.s": function("middle", "deep")}
    files["deep.s"] = function("deep") + lines(f".data\n.quad only_{f}" for f in FOLDERS)
    steps = ["as main.s -o main.o && as middle.s -o middle.o && as deep.s -o deep.o"]
    for folder in FOLDERS:
        files[f"{folder}/empty"] = ""
        others = " ".join(f"--defsym only_{other}=0" for other in FOLDERS if other != folder)
        steps.append(f"ld -shared {others} deep.o -o {folder}/libdeep.so")
    own_path = ["", "", "-rpath '$ORIGIN/b'", "-rpath /case/c --disable-new-dtags"][turn % 4]
    steps.append(f"ld -shared middle.o -La -ldeep {own_path} -o libmiddle.so")
    script = [" && ".join(steps) + " || exit"]
    script += [f'{link(rng)} -o out{i}; echo "$?"' for i in range(LINKS)]
    return Case(name, lines(script), ["ld.bfd"], files)
