"""Many processes on one cache, a cache of many entries, and the time to specialise a kernel."""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import HAS_CUDA, in_fresh_process, report

PROCESSES = 64
ONE_VIEW = """
import json, kokkos
kokkos.initialize(num_threads=1)
kokkos.array([2] * 7)
kokkos.jit.wait()
print(json.dumps(kokkos.jit.stats()))
"""
HOT_KERNEL = """
import kokkos
lib = kokkos.compile("KOKKOS_FUNCTION void f(int64_t i, int64_t d, auto x) { x(i, d) += d; }")
times = []
for width in (2, 3, 4):
    x = kokkos.array([500_000, width])
    kokkos.parallel_for(x.shape, lib.f, x)
    kokkos.jit.wait()
    began = now()
    for _ in range(3):
        kokkos.parallel_for(x.shape, lib.f, x)
    kokkos.jit.wait()
    times.append(now() - began)
print(json.dumps([sorted(times)[1], kokkos.jit.stats()["specialized"]]))
"""


def together(count: int, cache: str) -> list[float]:
    """Milliseconds until all have finished, and the compiles among them."""
    began, variables = time.perf_counter(), os.environ | {"KOKKOS_JIT_CACHE_DIR": cache}
    command = [sys.executable, "-c", ONE_VIEW]
    job = [subprocess.Popen(command, env=variables, stdout=subprocess.PIPE) for _ in range(count)]
    compiles = sum(json.loads(process.communicate()[0])["compiled"] for process in job)
    return [1e3 * (time.perf_counter() - began), compiles]


def hit_among(entries: int, cache: str) -> list[float]:
    rng = random.Random(entries)
    for _ in range(entries - len(list(Path(cache).glob("*/*.kjc")))):
        name = rng.randbytes(16).hex()
        (Path(cache) / name[:2]).mkdir(exist_ok=True)
        (Path(cache) / name[:2] / f"{name}.kjc").touch()
    runs = [in_fresh_process(ONE_VIEW, {"KOKKOS_JIT_CACHE_DIR": cache}) for _ in range(15)]
    seconds = statistics.median(run["load_seconds"] for run in runs)
    return [1e3 * seconds, sum(run["compiled"] for run in runs)]


def main() -> None:
    with tempfile.TemporaryDirectory() as alone, tempfile.TemporaryDirectory() as shared:
        rows = [
            ["1 process, empty cache", *together(1, alone)],
            [f"{PROCESSES} processes, empty cache", *together(PROCESSES, shared)],
            [f"{PROCESSES} processes, warm cache", *together(PROCESSES, shared)],
        ]
        rows += [[f"a hit among {n} entries", *hit_among(n, shared)] for n in (100, 100_000)]
        seconds, count = in_fresh_process(HOT_KERNEL, {"KOKKOS_JIT_CACHE_DIR": alone})
        rows.append(["specialising a hot kernel", 1e3 * seconds, count])
    report("cluster", "The cache", ["", "ms", "compiles"], rows)


if __name__ == "__main__" and not HAS_CUDA:
    main()
