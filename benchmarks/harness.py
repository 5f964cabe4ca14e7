"""Timing, tables and peers, for every benchmark."""

import contextlib
import hashlib
import importlib.util
import json
import os
import statistics
import subprocess
import sys
import tempfile
import textwrap
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import kokkos
from kokkos._cli import flags

HERE = Path(__file__).parent
OUTPUT = HERE.parent / "build/benchmarks"
HAS_CUDA = kokkos.get_device_available("Cuda")
# Draws shapes. Tune with another seed, so that the published figures stay held out.
SEED = int(os.environ.get("BENCHMARK_SEED", "2027"))
Variables = dict[str, str]


def best_time(work: Callable[[], object], rounds: int = 7, calls: int = 1) -> float:
    """Seconds for one call: the best of `rounds`, after a warm-up."""
    times = []
    for _ in range(rounds + 1):
        began = time.perf_counter()
        for _ in range(calls):
            work()
        times.append((time.perf_counter() - began) / calls)
    return min(times[1:])


def geometric_mean(values: Iterable[float]) -> float:
    return statistics.geometric_mean(values)


def peer_module(name: str) -> ModuleType | None:
    try:
        return importlib.import_module(name)
    except ImportError:
        print(f"{name} is not installed, so it is left out")
        return None


def peer_environment(variable: str, name: str) -> Variables | None:
    """For a peer that cannot share a process with us: the PYTHONPATH that `variable` holds."""
    if variable not in os.environ:
        print(f"{name} is left out: set {variable} to the folder that it is installed in")
        return None
    return {"PYTHONPATH": os.environ[variable]}


def peer_library(source: str, *extra: str) -> Path:
    """Builds a file of peers/ ahead of time, against our Kokkos, for this processor."""
    path = HERE / "peers" / source
    recipe = [
        path.read_text(),
        (HERE / "peers/bodies.hpp").read_text(),
        *extra,
        kokkos.libpykokkos._installation()["kokkos_version"],
    ]
    digest = hashlib.sha1(repr([recipe, HAS_CUDA]).encode()).hexdigest()[:12]
    library = OUTPUT / f"{path.stem}-{digest}.so"
    if not library.exists():
        OUTPUT.mkdir(parents=True, exist_ok=True)
        native = [] if HAS_CUDA else ["-march=native"]
        words = [word.replace("-O2", "-O3") for word in flags.flags()]
        subprocess.run([flags.compiler(), *words, *native, *extra, path, "-o", library], check=True)
    return library


def peer_extension(name: str) -> ModuleType:
    kokkos.initialize()
    spec = importlib.util.spec_from_file_location(name, peer_library(f"{name}.cpp"))
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@contextlib.contextmanager
def private_cache() -> Iterator[None]:
    """So that no figure depends on what ran before."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as kokkos.config.cache_dir:
        yield


def in_fresh_process(script: str, variables: Variables | None = None) -> Any:
    """Runs `script`, and gives the JSON on the last line that it prints."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder) / "script.py"
        path.write_text("import json, time\nnow = time.perf_counter\n" + textwrap.dedent(script))
        result = subprocess.run(
            [sys.executable, path.name],
            env=os.environ | (variables or {}),
            cwd=folder,
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        )
    return json.loads(result.stdout.splitlines()[-1])


def report(name: str, title: str, columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Prints a Markdown table, and keeps it for the charts."""

    def shown(cell: object) -> str:
        if isinstance(cell, float):
            return f"{cell:.0f}" if cell >= 100 else f"{cell:.3g}"
        return "-" if cell is None else str(cell)

    print(f"\n{title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    for row in rows:
        print(f"| {' | '.join(map(shown, row))} |")
    print(flush=True)
    OUTPUT.mkdir(parents=True, exist_ok=True)
    table = {"title": title, "columns": columns, "rows": rows}
    (OUTPUT / f"{name}.json").write_text(json.dumps(table))
