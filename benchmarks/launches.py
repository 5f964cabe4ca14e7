"""The cost of a launch and of a View argument, and the times to a first result and to a stop."""

import os
import signal
import statistics
import tempfile
import threading
import time
import timeit
from typing import Any

import numpy as np

import kokkos
from harness import (
    HAS_CUDA,
    HERE,
    best_time,
    in_fresh_process,
    peer_environment,
    peer_extension,
    peer_library,
    peer_module,
    private_cache,
    report,
)

OURS = """
import numpy as np, kokkos
lib = kokkos.compile('''
KOKKOS_FUNCTION void axpy(int64_t i, double a, auto x, auto y) { y(i) += a * x(i) + SALT; }''')
x, y = (kokkos.array([8], space=kokkos.DefaultMemorySpace) for _ in range(2))
launch = lambda: kokkos.parallel_for(8, lib.axpy, 2.0, x, y)
"""
NUMBA = """
import numpy as np, numba
@numba.njit(parallel=True)
def axpy(a, x, y):
    for i in numba.prange(len(x)):
        y[i] += a * x[i] + SALT
x, y = np.zeros(8), np.zeros(8)
launch = lambda: axpy(2.0, x, y)
"""
PYKOKKOS = """
import numpy as np
import pykokkos as pk
@pk.workunit
def axpy(i: int, a: float, x: pk.View1D[pk.double], y: pk.View1D[pk.double]):
    y[i] += a * x[i] + SALT
x, y = np.zeros(8), np.zeros(8)
launch = lambda: pk.parallel_for(8, axpy, a=2.0, x=x, y=y)
"""
TIMED = """
launch()
first = now() - began
import timeit
print(json.dumps([first, min(timeit.repeat(launch, number=500, repeat=20)) / 500]))
"""
ENDLESS = """
void range(int64_t i, double& sum) { sum += Kokkos::sin(1.0 * i); }
void nest(int64_t i, int64_t j, double& sum) { sum += Kokkos::sin(1.0 * i * j); }
void teams(const auto& team, double& sum) { sum += Kokkos::sin(1.0 * team.league_rank()); }
"""
GENERIC = """
import importlib.util, timeit, kokkos
kokkos.initialize()
spec = importlib.util.spec_from_file_location("generic_cast", "PATH")
module = importlib.util.module_from_spec(spec)
spec.loader.exec_module(module)
views = kokkos.array([8]), kokkos.array([8, 8])
times = []
for take, view in zip((module.take_row, module.take_matrix), views):
    began = now()
    take(view)
    times.append(now() - began)
later = min(timeit.repeat("take(view)", globals=globals(), number=100_000)) / 1e5
print(json.dumps([*times, later]))
del view, views
"""


def first_and_later(script: str, salt: int, variables: dict[str, str] | None = None) -> Any:
    return in_fresh_process("began = now()" + script.replace("SALT", str(salt)) + TIMED, variables)


def first_results() -> None:
    with tempfile.TemporaryDirectory() as cache:
        runs = [
            first_and_later(OURS, salt, {"KOKKOS_JIT_CACHE_DIR": cache}) for salt in (0, 1, 2, 3, 3)
        ]
    new = statistics.median(run[0] for run in runs[1:4])
    rows: list[list[Any]] = [
        ["kokkos-jit, empty cache", runs[0][0], None],
        ["kokkos-jit, new kernel", new, runs[3][1]],
    ]
    rows.append(["kokkos-jit, cached kernel", runs[4][0], None])
    if not HAS_CUDA and peer_module("numba"):
        rows.append(
            ["Numba, parallel=True", *min(first_and_later(NUMBA, salt) for salt in range(3))]
        )
    if variables := peer_environment("PYKOKKOS", "pykokkos"):
        rows.append(["pykokkos", *first_and_later(PYKOKKOS, 1, variables)])
    rows = [[name, first, first / new, later and 1e6 * later] for name, first, later in rows]
    columns = ["axpy of 8 elements", "imports to first result, s", "x new kernel", "launch, µs"]
    report(f"first-{'gpu' if HAS_CUDA else 'cpu'}", "In a fresh process", columns, rows)


def microseconds(statement: str, **names: object) -> float:
    timer = timeit.Timer(statement, globals=names)
    timer.timeit(5000)
    kokkos.jit.wait()
    return min(timer.repeat(25, 2000)) / 2e-3


def launches() -> None:
    peer, axpy = peer_extension("ahead_of_time"), kokkos.load(HERE / "peers/bodies.hpp").axpy
    x, y = (kokkos.array([8], space=kokkos.DefaultMemorySpace) for _ in range(2))
    xp = peer_module("cupy") if HAS_CUDA else np
    launch = "run(8, axpy, 2.0, x, y)"
    rows = [
        ["C++ Kokkos", best_time(lambda: peer.launch_often(2000, x, y), 25) / 2e-3],
        ["kokkos-jit, Views", microseconds(launch, run=kokkos.parallel_for, axpy=axpy, x=x, y=y)],
    ]
    if xp:
        arrays = {"x": xp.zeros(8), "y": xp.zeros(8)}
        rows.append(
            [
                f"kokkos-jit, {xp.__name__} arrays",
                microseconds(launch, run=kokkos.parallel_for, axpy=axpy, **arrays),
            ]
        )
    if xp and HAS_CUDA:
        text = """extern "C" __global__ void k(double a, double* x, double* y) {
            y[threadIdx.x] += a * x[threadIdx.x];
        }"""
        rows.append(
            [
                "CuPy RawKernel",
                microseconds("k((1,), (8,), (2.0, x, y))", k=xp.RawKernel(text, "k"), **arrays),
            ]
        )
    if torch := HAS_CUDA and peer_module("torch"):
        tensors = {name: torch.zeros(8, dtype=torch.float64, device="cuda") for name in "xy"}
        ours = microseconds(launch, run=kokkos.parallel_for, axpy=axpy, **tensors)
        rows.append(["kokkos-jit, PyTorch tensors", ours])
        rows.append(["PyTorch's add_", microseconds("y.add_(x, alpha=2.0)", **tensors)])
    report(
        f"launches-{'gpu' if HAS_CUDA else 'cpu'}",
        "One launch with three arguments, µs",
        ["way", "time"],
        rows,
    )


def delay_of_ctrl_c(after: float, *launch: Any) -> float:
    threading.Timer(after, os.kill, (os.getpid(), signal.SIGINT)).start()
    began = time.perf_counter()
    try:
        kokkos.parallel_reduce(*launch)
    except KeyboardInterrupt:
        return time.perf_counter() - began - after
    raise RuntimeError("the launch ran to its end")


def interrupts() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    lib, rows = kokkos.compile(ENDLESS), []
    for name, policy in [
        ("range", lambda n: n**2),
        ("nest", lambda n: (n, n)),
        ("teams", lambda n: kokkos.TeamPolicy(1000 * n)),
    ]:
        kokkos.parallel_reduce(policy(2), lib[name])
        delays = [delay_of_ctrl_c(0.03 * k, policy(10**6), lib[name]) for k in range(1, 11)]
        rows.append([name, 1e3 * statistics.median(delays), 1e3 * max(delays)])
    columns = ["launch", "median", "longest"]
    report("interrupts", "From Ctrl-C to KeyboardInterrupt, ms", columns, rows)


def header_casts() -> None:
    peer = peer_extension("ahead_of_time")
    rows = [["an int", *[microseconds("f(1)", f=peer.take_int)] * 2]]
    for name, function, make in [
        ("a View", peer.take_view, kokkos.array),
        ("a NumPy array", peer.take_view, np.zeros),
        ("a View, which is returned", peer.give_view, kokkos.array),
    ]:
        times = [microseconds("f(v)", f=function, v=make([side, side])) for side in (8, 4001)]
        rows.append([name, *times])
    title = "A call through <kokkos_jit/pybind11.hpp>, µs"
    report("header", title, ["argument", "8x8", "4001x4001"], rows)


def generic_casts() -> None:
    script = GENERIC.replace("PATH", str(peer_library("generic_cast.cpp")))
    with tempfile.TemporaryDirectory() as cache:
        rows = [["kokkos-jit", *in_fresh_process(script, {"KOKKOS_JIT_CACHE_DIR": cache})]]
    # The module is built against our Kokkos, so pykokkos-base must be too.
    if variables := peer_environment("PYKOKKOS_BASE", "pykokkos-base"):
        rows.append(["pykokkos-base", *in_fresh_process(script, variables)])
    rows = [[name, first, second, 1e9 * call] for name, first, second, call in rows]
    columns = ["", "first type ever, s", "a further type, s", "later calls, ns"]
    report("generic", "A View through pybind11's generic caster", columns, rows)


if __name__ == "__main__":
    with private_cache():
        launches()
        first_results()
        if not HAS_CUDA:
            interrupts()
            header_casts()
            generic_casts()
