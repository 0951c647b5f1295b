"""The part of Python's twin that needs a running interpreter.

The shim loads this file before the program's first line, and asks `serves`. As a script it prints
what a pull compares between the twin and the target's Python, or compiles that pull's bytecode.
It imports little, since it runs at each start, and it has to run on Python 3.9.
"""

import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from importlib.machinery import ModuleSpec
    from typing import Any

importing = sys.modules["_frozen_importlib_external"]

# Pure Python whatever else is installed, by the line with which their scripts import them.
TOOLS = {
    "pip": b"from pip._internal.cli.main import ",
    "build": b"from build.__main__ import ",
    "auditwheel": b"from auditwheel.main import ",
    "mesonbuild": b"from mesonbuild",
    "venv": None,
    "ensurepip": None,
}
# What those tools import if it is there.
OPTIONAL = ("keyring", "backports", "zstandard", "brotli", "brotlicffi")
# Their extension modules are compiled from Python files that lie beside them.
HAVE_SOURCES = ("Cython", "tomli")
# A setup.py with one of these may come to target code that no search finds.
DOUBTFUL = (b"ctypes", b"cffi", b"setup_requires", b"fetch_build_eggs")
MOST_FOLDERS = 20000
# A command that uses no other names only asks about the interpreter, as CMake's FindPython does.
QUESTION_NAMES = """sys stdout write argv version_info copyright abiflags str join filter Exception
    sysconfig distutils get_config_var get_path get_python_lib get_python_inc struct calcsize
    re search importlib importlib.machinery machinery EXTENSION_SUFFIXES x"""


class SourceFinder:
    @staticmethod
    def find_spec(
        name: str, path: "Sequence[str] | None" = None, target: object = None
    ) -> "ModuleSpec | None":
        if name.partition(".")[0] not in HAVE_SOURCES:
            return None
        for folder in sys.path if path is None else path:
            finder = importing.FileFinder(folder, (importing.SourceFileLoader, [".py"]))
            spec: ModuleSpec | None = finder.find_spec(name)
            if spec and spec.loader:
                return spec
        return None


def with_arm_nans(value: "Any") -> "Any":
    if isinstance(value, float):
        return -value if str(value) == "nan" else value
    if isinstance(value, complex):
        return complex(with_arm_nans(value.real), with_arm_nans(value.imag))
    if isinstance(value, (tuple, frozenset)):
        return type(value)(map(with_arm_nans, value))
    if hasattr(value, "co_consts"):
        return value.replace(co_consts=with_arm_nans(value.co_consts))
    return value


class ArmMarshal:
    """Bytecode outlives the twin, and a folded NaN has the other sign on x86."""

    loads = staticmethod(marshal.loads)

    @staticmethod
    def dumps(code: "Any") -> bytes:
        data = marshal.dumps(code)
        return marshal.dumps(with_arm_nans(code)) if b"\0\0\0\0\0\0\xf8" in data else data


def read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


def origin(package: str) -> str:
    spec = importing.PathFinder.find_spec(package)
    return spec.origin or "" if spec else ""


def is_installed(package: str, library: str) -> bool:
    """False for a project's own file of that name."""
    folder = os.path.dirname(os.path.dirname(origin(package)))
    if not origin(package).endswith("__init__.py"):
        return False
    if os.path.realpath(folder) == library:
        return True
    marks = (".dist-info", ".egg-info")
    return any(name.endswith(marks) and "-" in name for name in os.listdir(folder))


def is_tool(event: str, subject: str, library: str) -> bool:
    if any(map(origin, OPTIONAL)):
        return False
    if event == "cpython.run_module":
        package = subject.partition(".")[0]
        return package in TOOLS and is_installed(package, library)
    if event == "cpython.run_command":
        return 'runpy.run_module("pip"' in subject
    if subject.endswith("/pip/__pip-runner__.py"):
        return True
    text = read(subject)
    return len(text) < 2000 and any(line and line in text for line in TOOLS.values())


def names_in(code: "Any") -> "set[str]":
    inner = (names_in(value) for value in code.co_consts if hasattr(value, "co_names"))
    return set(code.co_names).union(*inner)


def is_question(command: str) -> bool:
    try:
        names = names_in(compile(command, "<string>", "exec"))
    except SyntaxError:
        return False
    return names <= set(QUESTION_NAMES.split())


def entries(folder: str) -> "Iterator[os.DirEntry[str]]":
    try:
        with os.scandir(folder or ".") as found:
            yield from found
    except OSError:
        return


def reaches_module(folders: "list[str]") -> bool:
    """Whether an import could name an extension module below these."""
    for count, folder in enumerate(folders):
        if count > MOST_FOLDERS:
            return True
        for entry in entries(folder):
            stem, dot, suffix = entry.name.partition(".")
            if dot + suffix in importing.EXTENSION_SUFFIXES and not stem.endswith("__mypyc"):
                return True
            is_package = entry.name.isidentifier() and entry.is_dir()
            if is_package and entry.name not in (*HAVE_SOURCES, "__pycache__"):
                folders.append(entry.path)
    return False


def is_plain_build(script: str, standard: "tuple[str, ...]") -> bool:
    if "test" in sys.argv or "pytest" in sys.argv:
        return False
    if any(word in read(path) for path in {script, "setup.py"} for word in DOUBTFUL):
        return False
    folders = {os.path.realpath(folder) for folder in sys.path}
    if os.path.basename(script) != "python_info.py":
        folders.add(os.getcwd())
    return not reaches_module([folder for folder in folders if folder not in standard])


def serves(event: str, arguments: "tuple[str, ...]", modules: str) -> bool:
    """`modules` is the folder whose files have twins."""
    library, subject = os.path.dirname(modules), arguments[0]
    script = subject if event == "cpython.run_file" else ""
    sys.meta_path.insert(0, SourceFinder)
    vars(importing)["marshal"] = ArmMarshal
    if script.endswith("/.crossbox/python-twin.py"):
        return True
    if modules not in map(os.path.realpath, sys.path):
        return False
    if event == "cpython.run_command" and subject.startswith("import sys"):
        return is_question(subject)
    return is_tool(event, subject, library) or is_plain_build(script, (library, modules))


def print_facts() -> None:
    import platform
    import random
    import struct
    import sysconfig

    implementation = vars(sys.implementation)
    constants = [vars(random)[name] for name in ("NV_MAGICCONST", "LOG4", "SG_MAGICCONST")]
    print(sys.version, sys.platform, sys.abiflags, sorted(implementation.items()))
    print(importing.EXTENSION_SUFFIXES, importing.MAGIC_NUMBER, sys.builtin_module_names)
    print(sysconfig.get_platform(), sysconfig.get_paths(), sysconfig.get_config_vars())
    print(platform.machine(), platform.libc_ver(), sys.path, sys.executable)
    print(struct.calcsize("@cPlqd"), sys.float_info, sys.hash_info, constants)


def compile_all(orders: "list[str]") -> None:
    """Each source is followed by the file for its bytecode, which stays empty if it has none."""
    import py_compile
    import warnings

    warnings.simplefilter("ignore")
    mode = py_compile.PycInvalidationMode.CHECKED_HASH
    root = os.path.dirname(os.path.dirname(__file__)).rstrip("/")
    for source, output in zip(orders[::2], orders[1::2]):
        try:
            py_compile.compile(root + source, output, source, True, invalidation_mode=mode)
        except (py_compile.PyCompileError, OSError):
            open(output, "wb").close()


if __name__ == "__main__":
    if len(sys.argv) > 1:
        compile_all(sys.argv[1:])
    else:
        print_facts()
