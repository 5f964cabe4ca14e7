"""From import to a loaded shim, beside pykokkos-base's import and the naive shim's build."""

import statistics
import subprocess
import tempfile

from harness import HERE, best_time, flags, in_fresh_process, peer_environment, report

IMPORT = "began = now(); import kokkos; print(now() - began)"
FIRST_VIEWS = """
import kokkos
kokkos.initialize()
times = []
for dtype in (kokkos.float32, kokkos.double):
    began = now()
    kokkos.array([2] * 7, dtype=dtype, layout=kokkos.LayoutLeft, space=kokkos.DefaultMemorySpace)
    times.append(now() - began)
    kokkos.jit.wait()
    times.append(now() - began)
print(json.dumps(times))
"""


def import_time(variables: dict[str, str] | None = None) -> float:
    return 1e3 * statistics.median(in_fresh_process(IMPORT, variables) for _ in range(7))


def cold_and_warm() -> list[float]:
    with tempfile.TemporaryDirectory() as cache:
        variables = {"KOKKOS_JIT_CACHE_DIR": cache}
        return in_fresh_process(FIRST_VIEWS, variables) + in_fresh_process(FIRST_VIEWS, variables)


def naive_build() -> float:
    with tempfile.NamedTemporaryFile() as out:
        command = [flags.compiler(), *flags.flags(), HERE / "peers/naive_shim.cpp", "-o", out.name]
        return 1e3 * best_time(lambda: subprocess.run(command, check=True), rounds=1)


def main() -> None:
    base = peer_environment("PYKOKKOS_BASE", "pykokkos-base")
    runs = [cold_and_warm() for _ in range(5)]
    ms = [1e3 * statistics.median(column) for column in zip(*runs, strict=True)]
    naive = naive_build()
    rows = [
        ["import (peer: pykokkos-base)", import_time(), base and import_time(base)],
        ["kokkos.array of a new type, empty cache", ms[0], None],
        ["the first shim ever is loaded (peer: the naive shim)", ms[1], naive],
        ["a further shim is loaded (peer: the naive shim)", ms[3], naive],
        ["a process's first cache hit is loaded", ms[5], None],
        ["a further cache hit is loaded", ms[7], None],
    ]
    rows = [[*row, row[2] and row[2] / row[1]] for row in rows]
    report("shims", "A rank-7 View, ms", ["step", "kokkos-jit", "peer", "x faster"], rows)


if __name__ == "__main__":
    main()
