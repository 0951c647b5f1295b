cmake_minimum_required(VERSION 3.25)
set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "")
project(scale CXX CUDA)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
python_add_library(scale MODULE module.cpp scale.cu WITH_SOABI)
target_compile_features(scale PRIVATE cxx_std_20)
install(TARGETS scale DESTINATION .)
