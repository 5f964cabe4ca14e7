"""Each command of `kokkos-jit`, on a cache of one size and of ten times that."""

import os
import subprocess
import sys
import tempfile
import time

from harness import report

RANKS = ("1-2", "1-8")
DTYPES = ("int8,float64", "int8,int16,int32,float32,float64")


def milliseconds(folder: str, *words: str) -> float:
    began = time.perf_counter()
    subprocess.run(
        [sys.executable, *words],
        env=os.environ | {"KOKKOS_JIT_CACHE_DIR": f"{folder}/cache"},
        cwd=folder,
        capture_output=True,
        check=True,
    )
    return 1e3 * (time.perf_counter() - began)


def column(ranks: str, dtypes: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:

        def best(command: str, rounds: int = 5) -> float:
            words = ["-m", "kokkos", *command.split()]
            return min(milliseconds(folder, *words) for _ in range(rounds))

        precompile = f"precompile --rank {ranks} --dtype {dtypes}"
        times = {
            "Python itself": min(milliseconds(folder, "-c", "") for _ in range(5)),
            "precompile, empty cache": best(precompile, 1),
            "precompile, again": best(precompile),
        }
        for command in ("info", "flags"):
            times[command] = best(command)
        for command in ("stats", "list", "verify", "export b.kjb", "import b.kjb", "prune"):
            times[f"cache {command}"] = best(f"cache {command}")
        return times | {"cache clear": best("cache clear", 1)}


def main() -> None:
    few, many = map(column, RANKS, DTYPES)
    rows = [[name, few[name], many[name]] for name in few]
    report("commands", "The command line, ms", ["command", "4 shims", "40 shims"], rows)


if __name__ == "__main__":
    main()
