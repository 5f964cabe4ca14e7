"""`sum`, `min`, `max`, `fill_random` and `sort`, as kernels like any user's."""

from __future__ import annotations

from . import libpykokkos as _core
from ._library import Function, built_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# INDICES and AT are defined for the rank. A comparison with NaN is false, so a NaN stays.
_REDUCTIONS = b"""
template <class View, class Element = typename View::non_const_value_type>
using Compared = std::conditional_t<std::is_arithmetic_v<Element>, Element, float>;

KOKKOS_FUNCTION void sum(INDICES, auto& total, auto x) { total += x(AT); }
template <class View>
KOKKOS_FUNCTION void least(INDICES, Compared<View>& best, View x) {
  const Compared<View> value = x(AT);
  best = value < best || value != value ? value : best;
}
template <class View>
KOKKOS_FUNCTION void greatest(INDICES, Compared<View>& best, View x) {
  const Compared<View> value = x(AT);
  best = value > best || value != value ? value : best;
}
"""

_RANDOM = b"""
#include <kokkos_jit/kernel/random.hpp>

KOKKOS_FUNCTION void fill_random(INDICES, auto x, int64_t key, auto low, auto high) {
  kokkos_jit::random::fill(x, key, low, high, AT);
}
"""

_DEVICE_SORT = b"#include <kokkos_jit/kernel/cuda_sort.cuh>\nusing kokkos_jit::sort;"

_kernels: dict[tuple[str, int], Function] = {}


def _kernel(text: bytes, name: str, rank: int = 1) -> Function:
    if (name, rank) not in _kernels:
        names = [f"i{axis}" for axis in range(rank)]
        macros = {"INDICES": ", ".join(f"int64_t {name}" for name in names), "AT": ", ".join(names)}
        _kernels[name, rank] = built_in(text, macros)[name]
    return _kernels[name, rank]


def _reduce(view: _core.View, name: str, reducer: _core.Reducer) -> Any:
    view = view._flattened()
    body = _kernel(_REDUCTIONS, name, view.ndim)
    return _core.parallel_reduce(view.shape, body, view, reducer=reducer)


def _in_numpy(view: _core.View, name: str, **options: Any) -> Any:
    import numpy as np

    return getattr(np.asarray(view), name)(**options)


def view_sum(
    view: _core.View, axis: Any = None, dtype: Any = None, out: Any = None, **more: Any
) -> Any:
    """`View.sum`. Integers add up in 64 bits and floats in double precision."""
    if more or axis is not None or dtype is not None or out is not None:
        return _in_numpy(view, "sum", axis=axis, dtype=dtype, out=out, **more)
    total = _reduce(view, "sum", _core.Sum)
    # Unsigned elements of up to 32 bits add up in a signed integer, which has one bit less.
    has_wrapped = isinstance(total, int) and total < 0 and view.dtype.kind == "u"
    return total + 2**64 if has_wrapped else total


def _extreme(name: str, body: str, reducer: _core.Reducer) -> Callable[..., Any]:
    def method(view: _core.View, axis: Any = None, out: Any = None, **more: Any) -> Any:
        if more or axis is not None or out is not None:
            return _in_numpy(view, name, axis=axis, out=out, **more)
        if view.size == 0:
            raise ValueError(f"{name}: {view.label!r} has no elements")
        _require_order(view, name)
        return _reduce(view, body, reducer)

    return method


def _require_order(view: _core.View, operation: str) -> None:
    if getattr(view.dtype, "kind", "f") == "c":
        raise TypeError(f"{operation}: complex numbers have no order")


view_min = _extreme("min", "least", _core.Min)
view_max = _extreme("max", "greatest", _core.Max)


def _writable(array: object, operation: str) -> _core.View:
    view = array if isinstance(array, _core.View) else _core.array(array=array)
    if view.readonly:
        raise ValueError(f"{operation}: {view.label!r} is read-only")
    return view


def _signed(number: int) -> int:
    """Give the int64 with the same low bits, so that one kernel takes every value."""
    return (number.__index__() + 2**63) % 2**64 - 2**63


def _bounds(view: _core.View, low: Any, high: Any) -> tuple[Any, Any]:
    kind, bits = getattr(view.dtype, "kind", "f"), 8 * view.itemsize
    if high is None:
        whole = {"f": 1, "c": 1 + 1j, "b": 2, "u": 2**bits - 1, "i": 2 ** (bits - 1) - 1}[kind]
        low, high = 0, whole if low is None else low
    low = 0 if low is None else low
    if kind == "c":
        low, high = complex(low), complex(high)
        if not (low.real <= high.real and low.imag <= high.imag):
            raise ValueError(f"fill_random: the range from {low} to {high} is empty")
        return low, high
    if not low < high:
        raise ValueError(f"fill_random: the range from {low} to {high} is empty")
    if kind == "f":
        if float(high) - float(low) == float("inf"):
            raise ValueError(f"fill_random: the range from {low} to {high} is infinitely wide")
        return float(low), float(high)
    probe = _core.array([2], dtype=view.dtype)
    probe[0], probe[1] = low, high - 1
    return _signed(low), _signed(high)


def fill_random(
    array: object, pool: _core.RandomPool | int | None = None, low: Any = None, high: Any = None
) -> None:
    """Fill any array with numbers drawn uniformly from `low` up to `high`.

    `pool` is a seed, or a random pool that gives one. As in Kokkos, a single bound is `high`, and
    `low` is 0. With no bounds, floats lie between 0 and 1, and integers between 0 and their
    greatest value.
    """
    view = _writable(array, "fill_random")
    low, high = _bounds(view, low, high)
    if isinstance(pool, _core.RandomPool):
        key = pool._next_key()
    elif pool is None or hasattr(pool, "__index__"):
        key = pool or 0
    else:
        raise TypeError(f"fill_random takes a pool or an integer seed, not {type(pool).__name__}")
    # Elements are numbered in C order, whatever the layout.
    in_order = view.ndim < 2 or view.layout == _core.LayoutRight
    view = view._flattened() if in_order else _core.array(array=view)
    body = _kernel(_RANDOM, "fill_random", view.ndim)
    # Like a copy, it comes after the work on every stream.
    if view.memory_kind != "system":
        _core.fence()
    _core.parallel_for(view.shape, body, view, _signed(key), low, high)
    if view.memory_kind != "system":
        _core.fence()


def sort(array: object) -> None:
    """Sort any array of rank 1 in place. NaNs go to the end."""
    view = _writable(array, "sort")
    if view.ndim != 1:
        raise ValueError(f"sort: {view.label!r} has rank {view.ndim}, not 1")
    _require_order(view, "sort")
    on_host = _core.get_host_accessible(view.space)
    is_short_float = view.itemsize == 2 and getattr(view.dtype, "kind", "f") == "f"
    if on_host and not is_short_float:
        # NumPy's vectorised sort is many times faster than the std::sort that Kokkos would call.
        _in_numpy(view, "sort")
    elif not is_short_float and view.strides == (view.itemsize,):
        body, flat = _kernel(_DEVICE_SORT, "sort"), view._flattened()
        needed = body(flat, _core.array([0], dtype="uint8", space=_core.CudaSpace))
        body(flat, _core.array([needed], dtype="uint8", space=_core.CudaSpace))
    else:
        copy = view.astype("float32" if is_short_float else view.dtype)
        sort(copy)
        view[...] = copy
