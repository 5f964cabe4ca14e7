"""A View as a message, and the halo exchange beside the usual mpi4py code: `mpiexec -n 2`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from mpi4py import MPI

import kokkos
from harness import HAS_CUDA, best_time, report

WORLD = MPI.COMM_WORLD


def slowest(work: Callable[[], object], calls: int) -> float:
    WORLD.Barrier()
    return 1e6 * WORLD.allreduce(best_time(work, 15, calls), MPI.MAX)


def ping_pong(buffer: Any, calls: int) -> float:
    def trip() -> None:
        for sender in (0, 1):
            if WORLD.rank == sender:
                WORLD.Send(buffer, 1 - sender)
            elif WORLD.rank == 1 - sender:
                WORLD.Recv(buffer, sender)

    return slowest(trip, calls) / 2


def messages() -> list[list[Any]]:
    rows = []
    for count in (8, 8192, 4_000_000):
        array = np.ones(count)
        calls = max(3, 20_000 // (1 + count // 100))
        pairs = [[ping_pong(b, calls) for b in (kokkos.array(array), array)] for _ in range(3)]
        ours, theirs = map(min, zip(*pairs, strict=True))
        rows.append([f"send {8 * count} bytes", ours, theirs, theirs / ours])
    return rows


def usual_exchange(cart: MPI.Cartcomm, grid: Any, width: int) -> Callable[[], None]:
    """Axis after axis, which carries the corners along. A GPU's faces go through the host."""
    steps = []
    for axis in range(grid.ndim):
        below, above = cart.Shift(axis, 1)
        for edge, ghost, to, source in [
            (slice(width, 2 * width), slice(-width, None), below, above),
            (slice(-2 * width, -width), slice(0, width), above, below),
        ]:
            faces = [grid[(slice(None),) * axis + (part,)] for part in (edge, ghost)]
            steps.append((*faces, np.empty(faces[1].shape), to, source))
    pack = (lambda face: face.get()) if HAS_CUDA else np.ascontiguousarray
    place = __import__("cupy").asarray if HAS_CUDA else lambda face: face

    def exchange() -> None:
        for edge, ghost, received, to, source in steps:
            cart.Sendrecv(pack(edge), to, recvbuf=received, source=source)
            ghost[...] = place(received)

    return exchange


def halos() -> list[list[Any]]:
    rows = []
    for shape, width in [
        ((34, 34), 1),
        ((2050, 2050), 1),
        ((18, 18, 18), 1),
        ((68, 68, 68), 2),
        ((258, 258, 258), 1),
    ]:
        cart = WORLD.Create_cart(MPI.Compute_dims(WORLD.size, len(shape)), [True] * len(shape))
        view = kokkos.array(shape, space=kokkos.DefaultMemorySpace, order="C")
        halo = kokkos.mpi.HaloExchange(cart, view, width)
        usual = usual_exchange(cart, (__import__("cupy") if HAS_CUDA else np).asarray(view), width)
        calls = 200 if view.size < 400_000 else 10
        slowest(halo.run, calls)
        kokkos.jit.wait()
        ours, theirs = slowest(halo.run, calls), slowest(usual, calls)
        rows.append(
            [f"halo of {'x'.join(map(str, shape))}, width {width}", ours, theirs, theirs / ours]
        )
    return rows


if __name__ == "__main__":
    kokkos.initialize(num_threads=1)
    table = messages() + halos()
    if WORLD.rank == 0:
        columns = ["", "kokkos-jit", "CuPy" if HAS_CUDA else "NumPy", "x faster"]
        report(
            f"messages-{'gpu' if HAS_CUDA else 'cpu'}", f"On {WORLD.size} ranks, µs", columns, table
        )
