"""Classes in device code, defined in one file and used in another: the C++ ABI of CUDA's compiler."""

from ..case import Case, lines
from .cuda_constants import LEAN, NVCC

D = "__device__"
HEAD = f"""
typedef unsigned long size;
{D} void *operator new(size);
{D} void *operator new[](size);
{D} void operator delete(void *) noexcept;
{D} void operator delete(void *, size) noexcept;
{D} void operator delete[](void *) noexcept;
{D} void operator delete[](void *, size) noexcept;
{D} inline void *operator new(size, void *p) noexcept {{ return p; }}
{D} inline void *operator new[](size, int, void *p) noexcept {{ return p; }}
"""
FIELDS = ["char", "short", "int", "long", "float", "double", "wchar_t", "__int128"]
OPTIONS = ["-rdc=true", "-rdc=true -G", "-G", "", "-rdc=true -lineinfo", "-rdc=true -O0"]
# Of a class C with a pointer p to one, where n is a number. A file has few of them.
USES = [
    "C a(n); *p = a;",
    "C a[3]; *p = a[n];",
    "*out = C(n).get();",
    "C *q = new C(n); *out = q->get(); delete q;",
    "p->~C(); new (p) C(n);",
    "*out = p->get() + sizeof(C) + alignof(C);",
    "auto f = [a = *p](int i) mutable { return a.get() + i; }; *out = f(n);",
    "struct Local { C one, more[2]; } l; *p = l.more[n];",
    "C *q = new C[n]; *out = (long)q; delete[] q;",
    "*out = (long)new (1, p) C[n];",
    "int (C::*f)() = n ? &C::get : nullptr; *out = f ? (p->*f)() : 0;",
    "auto m = &C::v0; *out = p->*m;",
]


def make_class(rng, index, has_virtuals, definitions):
    """Each member is inline, or defined in the other file."""
    name = f"C{index}"
    bases = rng.sample(range(index), min(index, rng.randrange(3)))
    virtual = "virtual " * (has_virtuals and rng.random() < 0.6)
    head = ", ".join(f"virtual C{b}" if virtual and b % 2 else f"C{b}" for b in bases)
    members = ["int v0;", *(f"{rng.choice(FIELDS)} v{i};" for i in range(1, rng.randrange(4)))]
    members += ["unsigned bits : 3; int : 0;"] * rng.randrange(2)
    functions = [("", "", f"{name}(int n)", "{ v0 = n; }"), ("", "", f"{name}()", "{ v0 = 1; }")]
    functions += [(virtual, "int ", "get()", f"{{ return v0 + {index}; }}")]
    functions += [(virtual, "", f"~{name}()", "{ v0 = 0; }")] * rng.randrange(2)
    for prefix, result, signature, body in functions:
        is_inline = definitions is None or rng.random() < 0.6
        members.append(f"{D} {prefix}{result}{signature} {body if is_inline else ';'}")
        if not is_inline:
            definitions.append(f"{D} {result}{name}::{signature} {body}")
    return f"struct {name}{' : ' * bool(head)}{head} {{ {' '.join(members)} }};"


def make_case(name, rng, turn):
    options = OPTIONS[turn % len(OPTIONS)]
    is_linked, has_virtuals, count = "rdc" in options, rng.random() < 0.4, rng.randint(2, 5)
    definitions = [] if is_linked else None
    classes = [make_class(rng, index, has_virtuals, definitions) for index in range(count)]
    uses = rng.sample(USES[:8], 3) + rng.sample(USES[8:], rng.randrange(2))
    kernels = [
        f"__global__ void k{i}_{c}(C{c} *p, long *out, int n) {{ typedef C{c} C; {use} }}"
        for i, use in enumerate(uses)
        for c in range(count)
    ]
    files = {"lean.h": LEAN + HEAD, "classes.h": lines(classes), "use.cu": lines(kernels)}
    # Without --keep, a front end's own files do not count, so its twin stands more often.
    nvcc = f"{NVCC.removesuffix(' --keep')} -arch=sm_80 -w -include classes.h {options}"
    script = f"{nvcc} -cubin use.cu"
    if is_linked:
        files["define.cu"] = lines(definitions)
        script += f" && {nvcc} -cubin define.cu && nvlink -arch=sm_80 use.cubin define.cubin -o all"
    return Case(name, script, ["cicc"], files)
