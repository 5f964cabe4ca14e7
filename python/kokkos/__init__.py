"""Every Kokkos View type from Python, with no rebuild."""

from __future__ import annotations

import sys as _sys

from . import _driver as _driver
from . import jit as jit
from . import libpykokkos as libpykokkos
from . import utility as utility
from ._algorithms import fill_random as fill_random
from ._algorithms import sort as sort
from ._config import config as config
from ._library import Function as Function
from ._library import Library as Library
from ._library import compile as compile
from ._library import load as load
from .libpykokkos import *
from .utility import *

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any as _Any

_sys.modules[f"{__name__}.tools"] = libpykokkos.tools

__version__ = libpykokkos.version

# What a star import gave under pykokkos-base, `int` and `float` included.
__all__ = [
    "version_info", "build_info", "version", "libpykokkos", "backend_version", "array",
    "unmanaged_array", "convert_dtype", "read_dtype", "initialize", "finalize",
    "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float32", "float64",
    "short", "int", "long", "unsigned_short", "unsigned", "unsigned_int", "unsigned_long", "float",
    "double", "Serial", "Threads", "OpenMP", "Cuda", "HPX", "HIP", "SYCL", "OpenMPTarget",
    "DefaultExecutionSpace", "DefaultHostExecutionSpace", "HostSpace", "HBWSpace",
    "OpenMPTargetSpace", "HIPSpace", "CudaSpace", "CudaUVMSpace", "DefaultMemorySpace",
    "DefaultHostMemorySpace", "get_dtype", "get_layout", "get_memory_space", "get_memory_trait",
    "get_execution_space", "get_device_available", "get_execution_space_available",
    "get_memory_space_available", "get_layout_available", "get_memory_trait_available",
    "get_host_accessible",
]  # fmt: skip


def __getattr__(name: str) -> _Any:
    # Importing mpi4py starts MPI, so that waits until it is wanted.
    if name == "mpi":
        import importlib

        return importlib.import_module(".mpi", __name__)
    return libpykokkos.__getattr__(name)
