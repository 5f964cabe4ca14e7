"""The helper functions of pykokkos-base."""

from __future__ import annotations

from . import libpykokkos as _core
from .libpykokkos import array, deep_copy, unmanaged_array

TYPE_CHECKING = False  # Importing typing would double the time that `import kokkos` takes.
if TYPE_CHECKING:
    from typing import Any

__all__ = [
    "array",
    "convert_dtype",
    "create_mirror",
    "create_mirror_view",
    "deep_copy",
    "random_pool",
    "read_dtype",
    "unmanaged_array",
]


def create_mirror(src: _core.View, copy: bool = False) -> _core.View:
    """Make a new View of the same shape that the host can read."""
    return src.create_mirror(copy)


def create_mirror_view(src: _core.View, copy: bool = False) -> _core.View:
    """Give the same memory if the host can read it, or else a mirror."""
    return src.create_mirror_view(copy)


def convert_dtype(_dtype: object, _module: object = None) -> Any:
    """Give the scalar type of a dtype in `_module`, which is NumPy by default."""
    if _module is None:
        import numpy as np

        _module = np
    member = _core._to_dtype(_dtype)
    return getattr(_module, member.dtype.name if hasattr(member, "dtype") else member.name)


def read_dtype(_dtype: object) -> Any:
    """Give the `kokkos.dtype` that a number, name or NumPy type means, or else the argument."""
    try:
        return _dtype if _dtype is None else _core._to_dtype(_dtype)
    except (TypeError, ValueError):
        return _dtype


def random_pool(state: int, space: object, seed: int | None = None) -> _core.RandomPool:
    """Make a pool of XorShift generators with `state` bits each, for an execution space."""
    if state not in {64, 1024}:
        raise ValueError(f"a pool's state has 64 or 1024 bits, not {state!r}")
    if seed is not None and not hasattr(seed, "__index__"):
        raise ValueError(f"a seed is an int or None, not {seed!r}")
    name = _core.get_execution_space(_core.RandomPool(state, space).device)
    pool: _core.RandomPool = getattr(_core, f"KokkosXorShift{state}Pool_{name}")(seed)
    return pool
