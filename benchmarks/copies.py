"""deep_copy from LayoutRight to LayoutLeft, beside Kokkos's own, NumPy, CuPy and PyTorch."""

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np

import kokkos
from harness import (
    HAS_CUDA,
    best_time,
    geometric_mean,
    peer_library,
    peer_module,
    private_cache,
    report,
)

Case = tuple[str, tuple[int, ...]]

HOST: list[Case] = [
    ("float64", (4096, 4096)),
    ("float32", (5000, 5000)),
    ("float64", (250, 250, 250)),
    ("float64", (64,) * 4),
    ("float64", (11,) * 7),
    ("uint8", (10007, 9973)),
    ("int16", (301, 403, 499)),
    ("complex128", (2999, 3001)),
    ("float64", (5_000_000, 3)),
    ("float32", (5, 6_000_001)),
    ("uint8", (6000, 5000, 3)),
    ("float32", (7, 131, 5, 257, 23)),
    ("float64", (300, 301)),
    ("float32", (37, 41, 43)),
]
DEVICE: list[Case] = [
    ("float64", (8192, 8192)),
    ("float32", (8192, 8192)),
    ("float64", (400, 400, 400)),
    ("float64", (90,) * 4),
    ("float64", (13,) * 7),
    ("float32", (13,) * 7),
    ("float64", (20_000_000, 3)),
    ("uint8", (20011, 19997)),
    ("int16", (501, 603, 699)),
    ("complex128", (5999, 6001)),
    ("float32", (5, 30_000_001)),
    ("uint8", (12000, 10000, 3)),
    ("float32", (7, 331, 5, 457, 23)),
    ("float32", (1_000_003, 100)),
]
SPACE = kokkos.DefaultMemorySpace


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
    cases = DEVICE if HAS_CUDA else HOST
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
    rows.append(["geometric mean", *map(geometric_mean, list(zip(*rows, strict=True))[1:])])
    columns = ["shape", "core", "shim", *names, "plain copy", "x best peer", "% of plain"]
    side = "gpu" if HAS_CUDA else "cpu"
    report(f"copies-{side}", "LayoutRight to LayoutLeft, GB/s", columns, rows)


if __name__ == "__main__":
    with private_cache():
        main()
