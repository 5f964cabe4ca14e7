"""Kernels with default settings, beside the same bodies built ahead of time at -O3."""

import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

import kokkos
from harness import (
    HAS_CUDA,
    HERE,
    SEED,
    best_time,
    geometric_mean,
    peer_extension,
    private_cache,
    report,
)

SPACE = kokkos.DefaultMemorySpace
# A GPU needs larger problems to fill it.
MORE, SIDE = (16, 512) if HAS_CUDA else (1, 256)


@dataclass
class Case:
    name: str
    end: list[int]
    arguments: list[Any]
    flops: float
    begin: int = 0
    rewritten: int = 0  # bytes that are both read and written


def filled(*shape: int, dtype: str = "float64") -> kokkos.View:
    view = kokkos.array(shape, dtype=dtype, space=SPACE)
    pattern = np.random.default_rng(len(shape)).random(shape[0 if HAS_CUDA else -1]) + 0.5
    (view.T if HAS_CUDA else view)[...] = pattern
    return view


def poisson_matrix(side: int) -> list[kokkos.View]:
    rows = side**3
    offsets = np.array([-side * side, -side, -1, 0, 1, side, side * side], "int32")
    columns = np.clip(np.arange(rows, dtype="int32")[:, None] + offsets, 0, rows - 1).ravel()
    starts, indices = (kokkos.array([n], dtype="int32", space=SPACE) for n in (rows + 1, 7 * rows))
    starts[...], indices[...] = 7 * np.arange(rows + 1), columns
    return [starts, indices, filled(7 * rows), filled(rows), filled(rows)]


def cases() -> Iterator[Case]:
    n = 10_000_000 * MORE
    yield Case("triad", [n], [filled(n), filled(n), filled(n), 3.0], 2 * n)
    yield Case("dot", [n], [filled(n), filled(n)], 2 * n)
    yield Case("spmv", [(SIDE // 2) ** 3], poisson_matrix(SIDE // 2), 14 * (SIDE // 2) ** 3)
    cubes = [filled(SIDE, SIDE, SIDE, dtype="float32") for _ in range(2)]
    yield Case("stencil7", [SIDE - 1] * 3, cubes, 4 * SIDE**3, begin=1)
    yield Case("stencil25", [SIDE - 4] * 3, cubes, 15 * SIDE**3, begin=4)
    n = 20_000 * MORE**2
    yield Case("products", [n], [filled(n, 4, 4) for _ in range(3)], 128 * n)
    n = 1_000_000 * MORE
    state = [filled(n, 3) for _ in range(3)]
    yield Case("particles", [n, 3], [*state, 1e-3], 12 * n, rewritten=48 * n)
    shape = [2000 * MORE, 5, 6, 6, 6]
    yield Case(
        "contraction", shape, [filled(6, 6), filled(*shape), filled(*shape)], 12 * np.prod(shape)
    )
    n = 12 * SIDE + 1
    yield Case("jacobi", [n - 1] * 2, [filled(n, n), filled(n, n)], 4 * n * n, begin=1)
    image, weights, out = (filled(m, m, dtype="float32") for m in (n + 4, 5, n))
    yield Case("convolution", [n, n], [image, weights, out], 25 * n * n)
    n = 4_000_000 * MORE
    yield Case("horner", [n], [filled(13), filled(n), filled(n), 12], 24 * n)
    yield Case("norm", [SIDE - 3] * 3, [filled(*[SIDE - 3] * 3)], 2 * SIDE**3)
    points, centres = filled(n, 3, dtype="float32"), filled(8, 3, dtype="float32")
    yield Case(
        "nearest", [n], [points, centres, kokkos.array([n], dtype="int32", space=SPACE)], 36 * n
    )


def held_out_cases() -> Iterator[Case]:
    """Written after the schedules were tuned, with sizes that follow from the seed."""
    n = 11 * SIDE + SEED * 37 % 500
    yield Case("matvec", [n], [filled(n, n + 7), filled(n + 7), filled(n)], 2 * n * n)
    yield Case("symmetrize", [n, n], [filled(n, n), filled(n, n)], 2 * n * n)
    counts = kokkos.array([100_003], dtype="int32", space=SPACE)
    yield Case("histogram", [n * n // 4], [filled(n * n // 4), counts], n * n // 2)
    m = n // 3
    yield Case("lattice", [m - 1] * 2, [filled(m, m, 9), filled(m, m, 9)], 36 * m * m, begin=1)
    m = n * MORE // 2
    bodies = [filled(m, 3, dtype="float32"), filled(m, dtype="float32")]
    yield Case("gravity", [m], bodies, 6 * m * m)
    yield Case("arrhenius", [n * n // 4], [filled(n * n // 4), filled(n * n // 4)], 15 * n * n)
    m = SIDE // 2 + SEED % 23
    yield Case("restriction", [m] * 3, [filled(*[2 * m] * 3), filled(m, m, m)], 8 * m**3)


def seconds(work: Callable[[], object]) -> float:
    def batch() -> None:
        for _ in range(5):
            work()
        kokkos.fence()

    return best_time(batch) / 5


def ceilings() -> tuple[float, float]:
    """Bytes a second of a plain copy, and double-precision flops of a large matrix product."""
    a, b = filled(20_000_000 * MORE), filled(20_000_000 * MORE)
    bandwidth = 2 * a.nbytes / best_time(lambda: kokkos.deep_copy(a, b))
    xp = __import__("cupy") if HAS_CUDA else np
    matrix = xp.random.random((8 * SIDE, 8 * SIDE))
    return bandwidth, 2 * len(matrix) ** 3 / best_time(lambda: float((matrix @ matrix)[0, 0]), 3)


def compare(case: Case, lib: kokkos.Library, peer: Any) -> list[float]:
    begin = [case.begin] * len(case.end)
    policy = tuple(range(case.begin, end) for end in case.end)
    launch = kokkos.parallel_reduce if case.name in ("dot", "norm") else kokkos.parallel_for

    def ours() -> object:
        return launch(policy, lib[case.name], *case.arguments)

    kokkos.config.mode = "lazy"
    cold = kokkos.load(HERE / "peers/bodies.hpp")[case.name]
    general = seconds(lambda: launch(policy, cold, *case.arguments))
    kokkos.config.mode = "background"
    for _ in range(20):
        ours()
    kokkos.jit.wait()
    peers = [
        seconds(functools.partial(getattr(peer, way + case.name), begin, case.end, *case.arguments))
        for way in ("", "careful_")
    ]
    return [general, seconds(ours), *peers]


def main() -> None:
    peer, lib = peer_extension("ahead_of_time"), kokkos.load(HERE / "peers/bodies.hpp")
    measured = []
    for case in itertools.chain(cases(), held_out_cases()):
        traffic = sum(getattr(argument, "nbytes", 0) for argument in case.arguments)
        measured.append(
            (case.name, traffic + case.rewritten, case.flops, *compare(case, lib, peer))
        )
    bandwidth, peak = ceilings()
    rows = [
        [
            name,
            1e3 * first,
            1e3 * hot,
            1e3 * usual,
            1e3 * careful,
            usual / hot,
            min(usual, careful) / hot,
            100 * max(moved / bandwidth, flops / peak) / hot,
        ]
        for name, moved, flops, first, hot, usual, careful in measured
    ]
    held_out = rows[[row[0] for row in rows].index("matvec") :]
    for name, part in [("geometric mean", list(rows)), ("geometric mean from matvec on", held_out)]:
        gains = [geometric_mean(row[column] for row in part) for column in (5, 6)]
        rows.append([name, None, None, None, None, *gains, None])
    title = f"Kernels, ms (roofline: {bandwidth / 1e9:.0f} GB/s, {peak / 1e9:.0f} GFLOP/s)"
    columns = [
        "kernel",
        "first launches",
        "hot",
        "default",
        "careful",
        "x default",
        "x best peer",
        "% of roofline",
    ]
    report(f"kernels-{'gpu' if HAS_CUDA else 'cpu'}", title, columns, rows)


if __name__ == "__main__":
    with private_cache():
        main()
