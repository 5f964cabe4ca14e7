# cmake -S . -B build && cmake --build build && PYTHONPATH=build python use_particles.py
cmake_minimum_required(VERSION 3.22)
project(particles LANGUAGES CXX)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m pybind11 --cmakedir
                OUTPUT_VARIABLE pybind11_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(pybind11 CONFIG REQUIRED)
find_package(kokkos-jit CONFIG REQUIRED)

pybind11_add_module(particles NO_EXTRAS particles.cpp)
target_link_libraries(particles PRIVATE kokkos-jit::kokkos-jit)
