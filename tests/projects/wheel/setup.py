"""One extension module. KIND, in the environment, says what it is linked with."""

import os
import subprocess

from setuptools import Extension, setup


def plain():
    return {"sources": ["plain.c"]}


def with_casadi():
    import casadi

    folder = casadi.__path__[0]
    return {
        "sources": ["derivative.cpp"],
        "include_dirs": [f"{folder}/include"],
        "library_dirs": [folder],
        "runtime_library_dirs": [folder],
        "libraries": ["casadi"],
    }


def with_cuda():
    subprocess.run(["nvcc", "-arch=sm_80", "-Xcompiler=-fPIC", "-c", "status.cu"], check=True)
    return {
        "extra_objects": ["status.o"],
        "library_dirs": [os.environ["CUDA_HOME"] + "/lib64"],
        "libraries": ["cudart", "stdc++"],
    }


options = {"plain": plain, "casadi": with_casadi, "cuda": with_cuda}[os.environ["KIND"]]()
options["sources"] = ["module.c", *options.get("sources", [])]
setup(name="sample", version="1", py_modules=[], ext_modules=[Extension("sample", **options)])
