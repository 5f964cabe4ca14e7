"""What indexing an Atomic View gives: a reference to one element."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from . import libpykokkos as _core

_Binary = Callable[[Any, Any], Any]


def _plain(value: Any) -> Any:
    return value.value if isinstance(value, AtomicElement) else value


def _divide(left: Any, right: Any) -> Any:
    """Divide as C++ does, where the quotient of integers is cut toward zero."""
    if isinstance(left, int) and isinstance(right, int):
        return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)
    return left / right


def _reading(operation: _Binary) -> _Binary:
    return lambda self, other: operation(self.value, _plain(other))


def _reflected(operation: _Binary) -> _Binary:
    return lambda self, other: operation(other, self.value)


def _updating(operation: _Binary) -> _Binary:
    def update(self: AtomicElement, other: Any) -> AtomicElement:
        operand = _plain(other)
        self._view._update(lambda value: operation(value, operand))
        return self

    return update


class AtomicElement:
    """Reads as a plain number. `+=`, `-=`, `*=` and `/=` are each one atomic update."""

    __slots__ = ("_view",)

    def __init__(self, view: _core.View) -> None:
        self._view = view

    @property
    def value(self) -> Any:
        """The element as it is now."""
        return self._view._update()

    def inc(self) -> None:
        """Add one."""
        self._view._update(lambda value: value + 1)

    def dec(self) -> None:
        """Subtract one."""
        self._view._update(lambda value: value - 1)

    def __str__(self) -> str:
        value = self.value
        if isinstance(value, complex):
            return f"({value.real:f}{value.imag:+f}i)"
        return f"{value:f}" if isinstance(value, float) else str(value)

    def __repr__(self) -> str:
        return repr(self.value)

    def __bool__(self) -> bool:
        return bool(self.value)

    def __int__(self) -> int:
        return int(self.value)

    def __index__(self) -> int:
        return operator.index(self.value)

    def __float__(self) -> float:
        return float(self.value)

    def __complex__(self) -> complex:
        return complex(self.value)

    __hash__ = None  # type: ignore[assignment]
    __eq__ = _reading(operator.eq)
    __ne__ = _reading(operator.ne)
    __lt__ = _reading(operator.lt)
    __le__ = _reading(operator.le)
    __gt__ = _reading(operator.gt)
    __ge__ = _reading(operator.ge)
    __add__ = _reading(operator.add)
    __sub__ = _reading(operator.sub)
    __mul__ = _reading(operator.mul)
    __truediv__ = _reading(_divide)
    __radd__ = _reflected(operator.add)
    __rsub__ = _reflected(operator.sub)
    __rmul__ = _reflected(operator.mul)
    __rtruediv__ = _reflected(_divide)
    __iadd__ = _updating(operator.add)
    __isub__ = _updating(operator.sub)
    __imul__ = _updating(operator.mul)
    __itruediv__ = _updating(_divide)


_classes: dict[str, type[AtomicElement]] = {}


def element_class(view_class: str) -> type[AtomicElement]:
    """Give the class that pykokkos-base names after that of the View."""
    name = view_class.replace("View", "AtomicDataElement")
    if name not in _classes:
        members = {"__slots__": (), "__module__": _core.__name__}
        _classes[name] = type(name, (AtomicElement,), members)
    return _classes[name]
