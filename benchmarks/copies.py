"""deep_copy from LayoutRight to LayoutLeft, beside Kokkos's own, NumPy, CuPy and PyTorch."""

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np

import kokkos
from harness import (
    HAS_CUDA,
    SEED,
    best_time,
    geometric_mean,
    peer_library,
    peer_module,
    private_cache,
    report,
)

Case = tuple[str, tuple[int, ...]]

# The shapes that the code was tuned on.
HOST: list[Case] = [
    ("float64", (4096, 4096)),
    ("float32", (5000, 5000)),
    ("float64", (250, 250, 250)),
    ("float64", (64,) * 4),
    ("float64", (11,) * 7),
]
DEVICE: list[Case] = [
    ("float64", (8192, 8192)),
    ("float32", (8192, 8192)),
    ("float64", (400, 400, 400)),
    ("float64", (90,) * 4),
    ("float64", (13,) * 7),
    ("float32", (13,) * 7),
    ("float64", (20_000_000, 3)),
]
# The type, rank and megabytes on the host of each shape that is drawn at random.
DRAWN = [
    ("uint8", 2, 100),
    ("uint8", 3, 100),
    ("int16", 2, 100),
    ("int16", 3, 100),
    ("float32", 2, 100),
    ("float32", 5, 100),
    ("float32", 7, 100),
    ("float64", 3, 100),
    ("float64", 4, 100),
    ("complex128", 2, 100),
    ("float32", 3, 5),
    ("float64", 2, 0.5),
    ("complex128", 3, 0.05),
]
SPACE = kokkos.DefaultMemorySpace


def drawn_cases() -> list[Case]:
    """The logarithm of the size is cut at random, which gives skinny shapes as well as cubes."""
    rng, cases = np.random.default_rng(SEED), []
    for dtype, rank, megabytes in DRAWN:
        count = megabytes * (5e6 if HAS_CUDA else 1e6) / np.dtype(dtype).itemsize
        extents = 2 * (count / 2**rank) ** rng.dirichlet([1.5] * rank)
        cases.append((dtype, tuple(int(extent + 0.5) for extent in extents)))
    return cases


def views(dtype: str, shape: tuple[int, ...]) -> tuple[kokkos.View, kokkos.View]:
    dst, src = (
        kokkos.array(shape, dtype=dtype, space=SPACE, layout=layout)
        for layout in (kokkos.LayoutLeft, kokkos.LayoutRight)
    )
    src[...] = np.random.default_rng(0).integers(1, 100, size=shape[-1])
    return dst, src


def rate(view: kokkos.View, work: Callable[[], object], rounds: int = 7) -> float:
    """GB/s, counting bytes read and written."""
    return 2e-9 * view.nbytes / best_time(work, rounds, calls=max(1, 2**24 // view.nbytes))


def peers(library: Any, modules: dict[str, Any], dst: Any, src: Any) -> dict[str, Any]:
    """Each peer's copy on the very same memory, and a plain one."""
    xp = modules["CuPy"] if HAS_CUDA else np
    to, source = xp.asarray(dst), xp.asarray(src)
    pointers = [ctypes.c_void_p(a.data.ptr if HAS_CUDA else a.ctypes.data) for a in (to, source)]
    shape = (ctypes.c_int64 * dst.ndim)(*dst.shape)
    own = getattr(library, f"copy_{dst.dtype}_{dst.ndim}")
    flat = [kokkos.array(a.ravel(order="K")) for a in (to, source)]
    copies = {"Kokkos": lambda: own(*pointers, shape)}
    if not HAS_CUDA:
        return copies | {
            "NumPy": lambda: np.copyto(to, source),
            "plain": lambda: kokkos.deep_copy(*flat),
        }
    wait = xp.cuda.runtime.deviceSynchronize
    copies["CuPy"] = lambda: (xp.copyto(to, source), wait())
    if torch := modules["PyTorch"]:
        tensors = torch.from_dlpack(dst), torch.from_dlpack(src)
        copies["PyTorch"] = lambda: (tensors[0].copy_(tensors[1]), wait())
    raw = [a.ravel(order="K") for a in (to, source)]
    return copies | {"plain": lambda: (xp.copyto(*raw), wait())}


def ours(dst: kokkos.View, src: kokkos.View) -> float:
    return rate(dst, lambda: kokkos.deep_copy(dst, src))


def main() -> None:
    cases = (DEVICE if HAS_CUDA else HOST) + drawn_cases()
    library = ctypes.CDLL(str(peer_library("deep_copy.cpp")))
    modules = {"CuPy": peer_module("cupy"), "PyTorch": peer_module("torch")} if HAS_CUDA else {}
    kokkos.config.mode = "background"
    for dtype, shape in cases:
        kokkos.array(1, rank=len(shape), dtype=dtype, space=SPACE, trait=kokkos.Restrict)
        kokkos.array(1, rank=len(shape), dtype=dtype, space=SPACE, trait=kokkos.Restrict, order="F")
    kokkos.jit.wait()
    # From here on nothing is compiled, so only Views with that trait have a shim.
    kokkos.config.mode = "never"

    rows, names = [], []
    for dtype, shape in cases:
        dst, src = views(dtype, shape)
        core, shim = ours(dst, src), ours(kokkos.array(dst, trait=kokkos.Restrict), src)
        rates = {k: rate(dst, v, 3) for k, v in peers(library, modules, dst, src).items()}
        plain, names = rates.pop("plain"), list(rates)
        best = max(rates.values())
        title = f"{dtype} {'x'.join(map(str, shape))}"
        rows.append([title, core, shim, *rates.values(), plain, shim / best, 100 * shim / plain])
    drawn = list(zip(*rows[-len(DRAWN) :], strict=True))[1:]
    rows.append([f"geometric mean of the last {len(DRAWN)}", *map(geometric_mean, drawn)])
    columns = ["shape", "core", "shim", *names, "plain copy", "x best peer", "% of plain"]
    side = "gpu" if HAS_CUDA else "cpu"
    report(f"copies-{side}", "LayoutRight to LayoutLeft, GB/s", columns, rows)


if __name__ == "__main__":
    with private_cache():
        main()
