"""Any View as a message buffer."""

from __future__ import annotations

from types import TracebackType
from typing import Any

from .. import libpykokkos as _core
from ._kinds import memory_kinds

_MOST_SPARES, _MOST_SPARE_BYTES = 16, 2**28
# Staging Views that are not in use, the most recent last. Pinned memory is slow to allocate.
_spares: list[tuple[object, _core.View]] = []


def message_space(view: _core.View, comm: Any) -> _core.memory_space:
    """Give the fastest space that `comm` accepts for the contents of `view`."""
    kind = view.memory_kind
    if kind == "system":
        return _core.HostSpace
    # Pinned memory is ordinary memory to a library that knows no GPU.
    if kind == "cuda:host" or kind not in memory_kinds(comm):
        return _core.CudaHostPinnedSpace
    return _core.CudaSpace if kind == "cuda:device" else _core.CudaUVMSpace


class buffer:
    """`with buffer(view, comm, "r") as b: comm.Send(b, ...)`.

    `mode` says what MPI does: "r" reads, "w" writes, and "rw" does either or both. Elements travel
    in C order whatever the layout, unless `order` is "F". A request that writes to the buffer must
    complete inside the block.
    """

    __slots__ = ("_key", "_mode", "_passed", "_staged", "_view")

    def __init__(self, view: Any, comm: Any, mode: str = "rw", order: str | None = None) -> None:
        if mode not in ("r", "w", "rw"):
            raise ValueError(f"mode is 'r', 'w' or 'rw', not {mode!r}")
        if order not in (None, "C", "F"):
            raise ValueError(f"order is 'C', 'F' or None, not {order!r}")
        self._view = view = view if isinstance(view, _core.View) else _core.array(array=view)
        if mode != "r" and view.readonly:
            raise ValueError(f"{view.label!r} is read-only, so MPI cannot write to it")
        self._mode = mode
        self._key: tuple[Any, ...] | None = None
        space, own = message_space(view, comm), view.layout.name
        wanted = "LayoutLeft" if order == "F" else "LayoutRight"
        # With at most one long axis, the two orders are one.
        if own != "LayoutStride" and sum(extent > 1 for extent in view.shape) < 2:
            wanted = own
        if space is not view.space or wanted != own:
            self._key = (view.shape, None, None, None, view.dtype, space, wanted)

    def __enter__(self) -> _core.View:
        if self._key is None:
            if self._view.space is not _core.HostSpace:
                _core.fence()
            return self._view
        spare = next((pair for pair in _spares if pair[0] == self._key), None)
        if spare:
            _spares.remove(spare)
        self._staged: _core.View = spare[1] if spare else _core.array(*self._key)
        # Also for "w": a message may be shorter than the buffer, and the rest must stay.
        _core.deep_copy(self._staged, self._view)
        # Nothing is copied back after "r", so MPI must not write.
        self._passed = self._staged._read_only() if self._mode == "r" else self._staged
        return self._passed

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        # After an error the View keeps its values, and a request may still hold the staging memory.
        if self._key is None or error is not None:
            return
        if self._passed._is_in_a_message():
            # A send keeps the staging memory for as long as it needs it.
            if self._mode == "r":
                return
            raise BufferError(
                "a request still holds the buffer, and what it receives would never reach "
                f"{self._view.label!r}; Wait for it, or Free a persistent one, inside the block"
            )
        if self._mode != "r":
            _core.deep_copy(self._view, self._staged)
        _spares.append((self._key, self._staged))
        del _spares[:-_MOST_SPARES]
        while len(_spares) > 1 and sum(view.nbytes for _, view in _spares) > _MOST_SPARE_BYTES:
            del _spares[0]
