"""Ghost cells on a Cartesian communicator.

Every ghost cell, corners too, comes straight from its owner, and all that two ranks owe each other
is one message. Lists of offsets, made once, let one kernel pack everything and one unpack it, in
the order of the memory whatever the layout. The host lists runs of adjacent cells where it can.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from mpi4py import MPI

from .. import libpykokkos as _core
from .._library import built_in
from ._buffer import message_space
from ._channel import Channel
from ._together import together

Cells = np.ndarray[Any, np.dtype[np.int64]]  # one row of indices for each cell

_KERNELS = b"""
KOKKOS_FUNCTION void pack(int64_t i, auto grid, auto from, auto message) {
  message(i) = grid.data()[from(i)];
}
KOKKOS_FUNCTION void unpack(int64_t i, auto grid, auto to, auto message) {
  grid.data()[to(i)] = message(i);
}
KOKKOS_FUNCTION void wrap(int64_t i, auto grid, auto to, auto from) {
  grid.data()[to(i)] = grid.data()[from(i)];
}
void runs(int64_t i, auto table, auto into, auto source) {
  // The cells of a face across the rows are too far apart for the processor to foresee.
  if (const int64_t next = i + 32; next < int64_t(table.extent(0))) {
    __builtin_prefetch(into.data() + table(next, 0), 1);
    __builtin_prefetch(source.data() + table(next, 1));
  }
  auto* to = into.data() + table(i, 0);
  const auto* from = source.data() + table(i, 1);
  const int64_t count = table(i, 2);
  if (count == 1) *to = *from;
  else __builtin_memcpy(to, from, count * sizeof *to);
}
"""
# Below this many cells, waking threads takes longer than the copy.
_WORTH_THREADS = 20_000
# The mean length from which runs beat single cells.
_WORTH_RUNS = 1.5


_kernels = functools.cache(lambda: built_in(_KERNELS))


def _widths(cart: MPI.Cartcomm, view: _core.View, width: int | Sequence[int]) -> list[int]:
    widths = list(width) if isinstance(width, Sequence) else [width] * cart.ndim
    if len(widths) != cart.ndim or view.ndim < cart.ndim:
        raise ValueError(
            f"a grid of {cart.ndim} dimensions needs as many widths, and a View of at least that "
            f"rank; got widths {widths} and shape {view.shape}"
        )
    if any(w < 0 or extent < 3 * w for w, extent in zip(widths, view.shape, strict=False)):
        raise ValueError(
            f"shape {view.shape} has no room for ghosts of width {widths} and their owners"
        )
    if view.readonly:
        raise ValueError(f"{view.label!r} is read-only")
    return [int(w) for w in widths] + [0] * (view.ndim - cart.ndim)


def _neighbours(cart: MPI.Cartcomm) -> dict[tuple[int, ...], int]:
    """Give the rank in each direction that has one, diagonals included."""
    sizes, periodic, here = cart.Get_topo()
    found = {}
    for direction in itertools.product((-1, 0, 1), repeat=cart.ndim):
        there = [c + d for c, d in zip(here, direction, strict=True)]
        if any(direction) and all(
            p or 0 <= c < n for c, n, p in zip(there, sizes, periodic, strict=True)
        ):
            found[direction] = cart.Get_cart_rank(
                [c % n for c, n in zip(there, sizes, strict=True)]
            )
    return found


def _ghosts(shape: list[int], widths: list[int], direction: tuple[int, ...]) -> tuple[Cells, Cells]:
    """Give the ghost cells on one side, and their indices in the owner, negative from its end."""
    starts, counts, sources = [], [], []
    for extent, width, side in itertools.zip_longest(shape, widths, direction, fillvalue=0):
        starts.append({-1: 0, 0: width, 1: extent - width}[side])
        counts.append(width if side else extent - 2 * width)
        sources.append(-2 * width if side < 0 else width)
    steps = np.indices(counts).reshape(len(shape), -1).T
    return steps + starts, steps + sources


def _runs(to: Cells, source: Cells) -> Cells:
    """Give a row for each stretch that is adjacent on both sides: its two starts and its length."""
    is_first = np.ones(len(to), bool)
    is_first[1:] = (np.diff(to) != 1) | (np.diff(source) != 1)
    firsts = np.flatnonzero(is_first)
    return np.stack([to[firsts], source[firsts], np.diff(firsts, append=len(to))], axis=1)


class HaloExchange:
    """Fills the ghost cells of `view`, which includes them, from the ranks around.

    `width` is the ghosts' depth, or one for each dimension of `cart`. Further axes of the View
    travel whole. At the edge of a grid that is not periodic, ghost cells are left as they are.
    Making one is collective.
    """

    def __init__(self, cart: MPI.Cartcomm, view: Any, width: int | Sequence[int] = 1) -> None:
        if not isinstance(cart, MPI.Cartcomm):
            raise TypeError("HaloExchange needs a Cartesian communicator: see Create_cart")
        self._channel: Channel | None = Channel(cart)
        self._comm, self._tag = self._channel.comm, self._channel.tag
        self._connect(cart, view, width)

    def _connect(self, cart: MPI.Cartcomm, view: Any, width: int | Sequence[int]) -> None:
        neighbours = _neighbours(cart)
        peers = sorted(set(neighbours.values()))
        with together(cart):
            self.view = view if isinstance(view, _core.View) else _core.array(array=view)
            widths = _widths(cart, self.view, width)
        about = self._swap(
            {peer: (self.view.shape, widths, str(self.view.dtype)) for peer in peers}
        )
        with together(cart):
            for direction, peer in neighbours.items():
                self._check_fit(widths, direction, peer, *about[peer])

        ghosts, wanted = {}, {}
        for peer in peers:
            sides = [
                _ghosts(self.view.shape, widths, d) for d, p in neighbours.items() if p == peer
            ]
            cells, sources = (np.concatenate(part) for part in zip(*sides, strict=True))
            offsets = self._offsets(cells)
            order = np.argsort(offsets)
            ghosts[peer], wanted[peer] = offsets[order], sources[order]
        owed = {peer: self._offsets(cells) for peer, cells in self._swap(wanted).items()}
        with together(cart):
            self._plan(ghosts, owed)

    def _swap(self, parcels: dict[int, Any]) -> dict[int, Any]:
        sends = [self._comm.isend(parcel, peer, self._tag) for peer, parcel in parcels.items()]
        received = {peer: self._comm.recv(source=peer, tag=self._tag) for peer in parcels}
        MPI.Request.waitall(sends)
        return received

    def _check_fit(
        self, widths: list[int], direction: tuple[int, ...], peer: int, *theirs: Any
    ) -> None:
        ours = (self.view.shape, widths, str(self.view.dtype))
        extents = itertools.zip_longest(ours[0], theirs[0], direction)
        if ours[1:] != theirs[1:] or any(a != b for a, b, side in extents if not side):
            raise ValueError(
                f"halos do not match: shape, widths and dtype are {ours} on rank {self._comm.rank} "
                f"and {theirs} on rank {peer}"
            )

    def _offsets(self, cells: Cells) -> Cells:
        strides = np.array(self.view.strides) // self.view.itemsize
        return np.asarray(cells % np.maximum(self.view.shape, 1) @ strides)

    def _copy(
        self, name: str, offsets: Cells, other: Cells | _core.View
    ) -> functools.partial[None]:
        """Give the launch that moves the cells at `offsets` from or to a message or other cells."""
        grid = self.view._flattened()
        if grid.memory_kind == "system":
            ends = [
                (grid, offsets),
                (grid, other) if isinstance(other, np.ndarray) else (other, np.arange(len(other))),
            ]
            (into, to), (source, start) = ends[::-1] if name == "pack" else ends
            table = _runs(to, start)
            if len(table) * _WORTH_RUNS < len(offsets):
                return self._launch("runs", len(table), len(offsets), table, into, source)
        return self._launch(name, len(offsets), len(offsets), grid, offsets, other)

    def _launch(
        self, name: str, count: int, cells: int, *operands: Cells | _core.View
    ) -> functools.partial[None]:
        """Give a kernel's launch, compiled, with its lists of offsets beside the grid."""
        arguments = []
        for operand in operands:
            if isinstance(operand, np.ndarray):
                wide = np.abs(operand).max(initial=0) >= 2**31
                table = _core.array(
                    operand.shape, dtype="int64" if wide else "int32", space=self.view.space
                )
                table[...] = operand
                operand = table
            arguments.append(operand)
        small = (
            not self._on_device and cells < _WORTH_THREADS and _core.get_device_available("Serial")
        )
        space = _core.Serial if small else None
        _core.parallel_for(_core.RangePolicy(0, space=space), _kernels()[name], *arguments)
        policy = _core.RangePolicy(count, space=space)
        return functools.partial(_core.parallel_for, policy, _kernels()[name], *arguments)

    def _plan(self, ghosts: dict[int, Cells], owed: dict[int, Cells]) -> None:
        self._on_device = self.view.memory_kind in ("cuda:device", "cuda:managed")
        self._before: list[functools.partial[None]] = []
        self._meanwhile: list[functools.partial[None]] = []
        self._after: list[functools.partial[None]] = []
        me = self._comm.rank
        if me in ghosts:
            self._meanwhile.append(self._copy("wrap", ghosts.pop(me), owed.pop(me)))
        if not ghosts:
            return
        space = message_space(self.view, self._comm)
        for name, offsets, begin, steps in [
            ("unpack", ghosts, self._comm.Recv_init, self._after),
            ("pack", owed, self._comm.Send_init, self._before),
        ]:
            joined = np.concatenate(list(offsets.values()))
            message = _core.array("halo", [len(joined)], dtype=self.view.dtype, space=space)
            steps.append(self._copy(name, joined, message))
            ends = itertools.accumulate(map(len, offsets.values()), initial=0)
            for peer, (start, end) in zip(offsets, itertools.pairwise(ends), strict=True):
                # As bytes, since MPI has no type for every dtype.
                request = begin([message[start:end], MPI.BYTE], peer, self._tag)
                self._open_channel().requests.append(request)

    def _open_channel(self) -> Channel:
        if self._channel is None:
            raise RuntimeError("this exchange has been freed")
        return self._channel

    def start(self) -> None:
        """Send the edges. Until `wait`, any cell may be written but no ghost cell used."""
        channel = self._open_channel()
        if channel.is_started:
            raise RuntimeError("this exchange has been started; call wait first")
        # The edges may have been written on any stream.
        if self._on_device:
            _core._gather_streams()
        for step in self._before:
            step()
        if self._on_device and channel.requests:
            _core.fence()
        channel.start()
        for step in self._meanwhile:
            step()

    def wait(self) -> None:
        """Receive the ghost cells. On a GPU they are ready for later kernels."""
        channel = self._open_channel()
        if not channel.is_started:
            raise RuntimeError("this exchange has not been started")
        channel.wait()
        for step in self._after:
            step()

    def run(self) -> None:
        """Start and wait."""
        self.start()
        self.wait()

    def free(self) -> None:
        """Finish an exchange under way, and give the requests back to MPI."""
        if self._channel is not None and self._channel.is_started:
            self.wait()
        self._channel = None
