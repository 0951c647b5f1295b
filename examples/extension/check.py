"""Tests the installed wheel. Without a GPU, the runtime has to say so."""

import importlib

scale = importlib.import_module("scale")

assert scale.describe("/a/module.so") == "module of C++20"
try:
    assert scale.total(1000, 2.0) == 999000
    print("GPU: correct")
except RuntimeError as error:
    assert str(error) in ("cudaErrorInsufficientDriver", "cudaErrorNoDevice"), error
    print("GPU: none")
