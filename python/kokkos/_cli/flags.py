"""`kokkos-jit flags`."""

from __future__ import annotations

import argparse
import os
import shlex

from .. import libpykokkos as _core
from .._interop import pybind11_headers


def add_to(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    """Declare the command."""
    parser = commands.add_parser("flags", help="print the flags that build an extension module")
    parser.add_argument("--compiler", action="store_true", help="print the compiler instead")
    parser.set_defaults(run=_run)


def compiler() -> str:
    """Give the compiler that the flags are for: nvcc if Kokkos has CUDA."""
    paths = _core._installation()
    return paths["nvcc"] or paths["compiler"]


def flags() -> list[str]:
    """Give all that a pybind11 module needs to share this package's Kokkos."""
    paths = _core._installation()
    ours = os.path.join(os.path.dirname(_core.__file__), "include")
    headers = [ours, paths["kokkos_include"], *map(os.fsdecode, pybind11_headers())]
    folders = [os.path.dirname(paths["kokkos_library"])]
    words = ["-std=c++20", "-O2", "-shared", "-fPIC", *paths["kokkos_flags"].split()]
    if paths["nvcc"]:
        folders.append(os.path.dirname(paths["cuda_runtime"]))
        words += ["-forward-unknown-to-host-compiler", "-x", "cu", "-cudart", "shared"]
        words += ["--extended-lambda", f"-arch={paths['kokkos_gpu']}"]
    words += [f"-I{folder}" for folder in dict.fromkeys(headers)]
    # That hides the warnings in Kokkos's headers. The compiler's own folder must keep its place.
    if paths["kokkos_include"] != "/usr/include":
        words += ["-isystem", paths["kokkos_include"]]
    for folder in folders:
        words += [f"-L{folder}", "-Xlinker", f"-rpath={folder}"]
    # The libraries count even where they come before the source.
    return [*words, "-Xlinker", "--no-as-needed", "-lkokkoscontainers", "-lkokkoscore"]


def _run(options: argparse.Namespace) -> None:
    print(compiler() if options.compiler else shlex.join(flags()))
