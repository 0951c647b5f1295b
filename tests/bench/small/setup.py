from setuptools import Extension, setup

setup(ext_modules=[Extension("small", ["small.c"])])
