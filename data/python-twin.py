"""The part of Python's twin that needs a running interpreter.

The shim loads this file before `site`, and asks `admits` before any code runs. The twin runs the
standard library, the tools of a build, and code that is plain: it has no effect but through those
tools, and cannot tell the two machines apart. For any other code Python starts again under qemu.
That is safe, since a tool that was interrupted can be run again.

As a script it prints what a pull compares between the twin and the target's Python, or compiles
that pull's bytecode. It imports little, since it runs at each start, and has to run on Python 3.9.
"""

import gc
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from importlib.machinery import ModuleSpec
    from types import CodeType
    from typing import Any

importing = sys.modules["_frozen_importlib_external"]
# The shim sets these: the standard library's folder, and the names that its twin has otherwise.
LIBRARY = DIFFERING = ""

# The tools, and what they import.
TOOLS = """pip build pyproject_hooks setuptools _distutils_hack distutils pkg_resources wheel Cython
    cython auditwheel elftools mesonbuild mesonpy pyproject_metadata scikit_build_core pathspec
    flit_core hatchling pluggy trove_classifiers cmake ninja pybind11 nanobind packaging tomli
    _virtualenv jaraco more_itertools importlib_metadata zipp platformdirs backports colorama
    exceptiongroup typing_extensions"""
# Their extension modules are compiled from Python files that lie beside them.
HAVE_SOURCES = ("Cython", "tomli")
# These run text of the project's, and any other part of a tool runs its own.
RUNNERS = ("/site.py", "<frozen site>", "/build_meta.py", "/core.py", "/expand.py", "caller>")

# What plain code may import, besides the tools.
PLAIN_MODULES = """os sys re io ast glob site codecs pathlib platform sysconfig textwrap typing
    fnmatch itertools functools collections string __future__"""
# Of the names that the builtins, os, sys, files and paths have, those that it may use.
PLAIN_NAMES = """abs all any bool bytes dict enumerate eval exec compile filter float format
    frozenset getattr hasattr int isinstance issubclass iter len list map max min next object open
    property range repr reversed set sorted staticmethod classmethod str sum super tuple type zip
    locals globals path environ getenv name sep pathsep linesep curdir pardir getcwd listdir walk
    uname cpu_count fspath system argv platform version version_info hexversion maxsize executable
    prefix base_prefix exec_prefix implementation exit abiflags byteorder read readline readlines
    close encoding read_text read_bytes parent parents parts stem suffix resolve absolute exists
    is_dir is_file glob rglob iterdir joinpath relative_to with_name with_suffix as_posix cwd match
    replace __name__ __file__ __doc__ __init__"""
# The tools' own ways to an effect, to a message or to another module.
EFFECTS = """spawn execute announce warn log copy_file copy_tree mkpath move_file make_archive
    make_file write_file remove_tree has_function subprocess shutil logging warnings importlib
    import_module ctypes struct math"""
# A command that uses no other names only asks about the interpreter, as CMake's FindPython does.
QUESTION_NAMES = """sys stdout write argv version_info copyright abiflags str join filter Exception
    sysconfig distutils get_config_var get_path get_python_lib get_python_inc struct calcsize
    re search importlib importlib.machinery machinery EXTENSION_SUFFIXES x"""
# As ensurepip starts pip, and as pip starts a setup.py.
TOOL_COMMANDS = ('runpy.run_module("pip"', "<pip-setuptools-caller>")
# uv asks with modules of its own, which it puts in a folder that is first on the path.
UV_QUESTION = "; from python.get_interpreter_info import main; main()"
# The environments that pip, build and uv make for one build, with no bytecode.
BUILD_ENVIRONMENTS = ("/pip-build-env-", "/build-env-", "/builds-v0/.tmp")
# These have no constants, or import much.
UNCOMPARED = ("_test", "xx", "_xx", "_ctypes_test", "_asyncio", "_interp", "_remote", "_zoneinfo")

tool_folders: "dict[str, bool]" = {}
temporary_folders: "list[str]" = []
is_tool_command = is_asked_by_uv = False
last_code: "CodeType | None" = None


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


def has_nan(value: "Any") -> bool:
    if isinstance(value, (tuple, frozenset)):
        return any(map(has_nan, value))
    if isinstance(value, (float, complex)):
        return "nan" in str(value)
    return hasattr(value, "co_consts") and has_nan(value.co_consts)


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
        # A copy of the code has other counts of references, which show in the bytes.
        is_mended = b"\0\0\0\0\0\0\xf8" in data and has_nan(code)
        return marshal.dumps(with_arm_nans(code)) if is_mended else data


def has_packages(folder: str) -> bool:
    """False for a project's own folder, whose NAME.egg-info has no version."""
    try:
        names = os.listdir(folder)
    except OSError:
        return folder.endswith(".whl")
    return any(name.endswith((".dist-info", ".egg-info")) and "-" in name for name in names)


def is_tool_path(path: str) -> bool:
    parts = path.removesuffix(".py").split("/")
    folder, tools = os.path.realpath(os.path.dirname(path)) + "/", TOOLS.split()
    if folder.startswith(LIBRARY + "/") and not folder.startswith(LIBRARY + "/site-packages/"):
        return True
    if path == os.path.normpath(LIBRARY + "/../../bin/meson"):
        return True
    if is_asked_by_uv and path.startswith(sys.path[0] + "/python/"):
        return True
    return any(
        (part in tools or part.startswith("__editable__")) and has_packages("/".join(parts[:place]))
        for place, part in enumerate(parts)
    )


def is_tool_file(path: str) -> bool:
    if path.startswith("<"):
        return path.startswith("<frozen ") or path == "<pip-setuptools-caller>"
    folder = os.path.dirname(path)
    if folder not in tool_folders:
        tool_folders[folder] = is_tool_path(folder + "/__init__.py")
    return tool_folders[folder] or is_tool_path(path)


def parts_of(code: "CodeType") -> "Iterator[CodeType]":
    yield code
    for value in code.co_consts:
        if hasattr(value, "co_consts"):
            yield from parts_of(value)


def denied_names() -> "set[str]":
    import builtins
    import io

    owners: list[object] = [os, sys, io.TextIOWrapper]
    changes = "touch write_text write_bytes symlink_to hardlink_to link_to copy_into move move_into"
    names = {name for owner in owners for name in dir(owner)} | set(changes.split())
    names |= {name for name in dir(builtins) if name.islower()}
    return (names - set(PLAIN_NAMES.split())) | set(EFFECTS.split()) | set(DIFFERING.split())


def is_plain(code: "CodeType") -> bool:
    import builtins
    import dis

    modules, denied = {*PLAIN_MODULES.split(), *TOOLS.split()}, denied_names()
    for part in parts_of(code):
        # The .pth file of setuptools imports its module so.
        if "_distutils_hack" in part.co_consts:
            denied.discard("__import__")
        for step in dis.get_instructions(part):
            name = step.argval if isinstance(step.argval, str) else ""
            if step.opname == "IMPORT_NAME":
                is_safe = name.partition(".")[0] in modules
            elif step.opname in ("LOAD_NAME", "LOAD_GLOBAL"):
                is_safe = name not in denied or not hasattr(builtins, name)
            elif step.opname in ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR", "IMPORT_FROM"):
                is_safe = name not in denied
            else:
                is_safe = step.opname != "IMPORT_STAR" and step.argrepr != "INTRINSIC_IMPORT_STAR"
                is_safe &= not name.startswith(("/proc", "/sys"))
            # A name in a text may be for getattr.
            if not is_safe or (name in denied and {"getattr", "hasattr"} & {*part.co_names}):
                return False
    return True


def is_question(command: str) -> bool:
    try:
        code = compile(command, "<string>", "exec")
    except SyntaxError:
        return False
    return {name for part in parts_of(code) for name in part.co_names} <= set(QUESTION_NAMES.split())


def imports_of(code: "CodeType", package: str) -> "Iterator[str]":
    """What its top level may import, each after its parents."""
    import dis

    values: list[Any] = [0, None]
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_CONST", "LOAD_SMALL_INT"):
            values = [values[1], step.argval]
        elif step.opname == "IMPORT_NAME":
            base = package.rsplit(".", values[0] - 1)[0] if values[0] else ""
            parts = f"{base}.{step.argval}".strip(".").split(".")
            yield from (".".join(parts[: place + 1]) for place in range(len(parts)))
            yield from (".".join([*parts, name]) for name in values[1] or ())


def compile_imports(code: "CodeType", package: str, folders: "dict[str, Any]") -> None:
    """qemu takes ten times as long for this. `folders` has those of each module that was met."""
    for name in imports_of(code, package):
        parent = name.rpartition(".")[0]
        if name in folders or name in sys.modules or (parent and not folders.get(parent)):
            continue
        # With its parent's name, a folder without __init__.py would need that parent imported.
        spec = importing.PathFinder.find_spec(name.rpartition(".")[2], folders.get(parent))
        folders[name] = spec and [*(spec.submodule_search_locations or ())]
        if not spec or not spec.cached or os.path.exists(spec.cached):
            continue
        if not any(mark in spec.origin for mark in BUILD_ENVIRONMENTS):
            continue
        try:
            inner = spec.loader.get_code(spec.name)
        except SyntaxError:
            continue
        compile_imports(inner, name if folders[name] else parent, folders)


def admits_code(code: "CodeType") -> bool:
    global is_tool_command, last_code
    last_code = code
    if is_tool_command or is_tool_file(code.co_filename):
        is_tool_command = False
        return True
    # The frames are this one, that of admits, and the caller's.
    caller = sys._getframe(1).f_back
    if code.co_filename.startswith("<") and caller:
        path = caller.f_code.co_filename
        if not path.endswith(RUNNERS) and is_tool_file(path):
            return True
    return is_plain(code)


def admits_start(command: str) -> bool:
    global is_tool_command, is_asked_by_uv
    is_asked_by_uv = command.rstrip().endswith(UV_QUESTION)
    is_tool_command = any(mark in command for mark in (*TOOL_COMMANDS, UV_QUESTION)) or (
        command.startswith("import sys") and is_question(command)
    )
    # A test imports the project, and pip its keyring, only when much has been printed.
    if "test" in sys.argv or "pytest" in sys.argv or importing.PathFinder.find_spec("keyring"):
        return False
    return LIBRARY + "/lib-dynload" in map(os.path.realpath, sys.path)


def admits(event: str, arguments: "tuple[Any, ...]") -> bool:
    if event == "exec":
        return admits_code(arguments[0])
    if event == "tempfile.mkdtemp":
        temporary_folders.append(os.path.abspath(arguments[0]))
        return True
    return admits_start(arguments[0] if event == "cpython.run_command" else "")


def clean_up() -> None:
    """Before Python starts again: a tool leaves nothing else that its next run would not."""
    if temporary_folders:
        import shutil

        for folder in temporary_folders:
            shutil.rmtree(folder, ignore_errors=True)
    if is_asked_by_uv:
        # It removes their folder when it has its answer, so their bytecode leaves no trace.
        sys.dont_write_bytecode = False
        for name, module in list(sys.modules.items()):
            if name.partition(".")[0] == "python":
                vars(module)["__loader__"].get_code(name)
    elif last_code and not sys.dont_write_bytecode:
        import warnings

        # A file with a warning gets no bytecode, so that the real import prints it.
        warnings.simplefilter("error")
        compile_imports(last_code, "", {})


def print_constants() -> None:
    """Those of each module that is written in C. Python's own files are the same for both."""
    import warnings

    warnings.simplefilter("ignore")
    folder = os.path.join(os.path.dirname(os.__file__), "lib-dynload")
    files = [name.partition(".")[0] for name in os.listdir(folder)]
    for module in sorted({*sys.builtin_module_names, *files}):
        try:
            names = {} if module.startswith(UNCOMPARED) else vars(__import__(module))
        except ImportError:
            continue
        for name, value in sorted(names.items()):
            is_data = isinstance(value, (int, float, str, bytes, tuple, frozenset))
            if module == "posix" and name.endswith("_names"):
                is_data, value = True, sorted(value.items())
            if not name.startswith("__"):
                print(name, module, ascii(value) if is_data else "")


def print_facts() -> None:
    import math
    import platform
    import random
    import struct
    import sysconfig
    import zlib

    implementation = vars(sys.implementation)
    constants = [vars(random)[name] for name in ("NV_MAGICCONST", "LOG4", "SG_MAGICCONST")]
    print(sys.version, sys.platform, sys.abiflags, sorted(implementation.items()))
    print(importing.EXTENSION_SUFFIXES, importing.MAGIC_NUMBER, sys.builtin_module_names)
    print(sysconfig.get_platform(), sysconfig.get_paths(), sysconfig.get_config_vars())
    print(platform.machine(), platform.libc_ver(), sys.path, sys.executable)
    print(struct.calcsize("@cPlqd"), sys.float_info, sys.hash_info, constants, math.log(10))
    # A wheel's bytes are zlib's.
    print(zlib.ZLIB_RUNTIME_VERSION, zlib.compress(TOOLS.encode() * 9))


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


if __name__ != "__main__":
    sys.meta_path.insert(0, SourceFinder)
    # The tools build large trees that live to their end, and the collector would walk them anew.
    gc.set_threshold(100_000)
    vars(importing)["marshal"] = ArmMarshal
elif sys.argv[1] == "facts":
    print_facts()
elif sys.argv[1] == "constants":
    print_constants()
else:
    vars(importing)["marshal"] = ArmMarshal
    compile_all(sys.argv[2:])
