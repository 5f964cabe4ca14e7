"""`kokkos-jit precompile`."""

from __future__ import annotations

import argparse
import itertools
import os
import re
import sys
from collections.abc import Callable

from .. import libpykokkos as _core
from .._config import config

_TYPE_OPTIONS = ("dtype", "rank", "layout", "space", "trait")


def add_to(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    """Declare the command."""
    parser = commands.add_parser(
        "precompile",
        help="compile ahead of a job",
        description="Compile every combination of the options, and whatever the records hold. "
        "Each option takes several values, and --rank also ranges such as 1-4.",
    )
    parser.add_argument("records", nargs="*", help="files that KOKKOS_JIT_RECORD named")
    for name in _TYPE_OPTIONS:
        parser.add_argument(f"--{name}", nargs="+", action="extend", default=[])
    parser.add_argument("--arch", help="another machine's CPU or GPU, as in KOKKOS_JIT_ARCH")
    parser.set_defaults(run=_run)


def _words(values: list[str]) -> list[str]:
    return [word for value in values for word in value.replace(",", " ").split()]


def _ranks(words: list[str]) -> list[int]:
    ranks: list[int] = []
    for word in words:
        ends = re.fullmatch(r"(\d+)(?:-(\d+))?", word)
        low, high = (int(ends[1]), int(ends[2] or ends[1])) if ends else (1, 0)
        if not low <= high <= _core.max_concrete_rank:
            raise ValueError(
                f"--rank takes numbers up to {_core.max_concrete_rank} and rising ranges "
                f"such as 1-4, not {word}"
            )
        ranks += range(low, high + 1)
    return ranks


def _reclaim_records(options: argparse.Namespace) -> None:
    """An option takes every word after it, so argparse gives it the records that follow too."""
    for name in _TYPE_OPTIONS:
        values = getattr(options, name)
        while len(values) > 1 and os.path.isfile(values[-1]) and not values[-1].isdigit():
            options.records.append(values.pop())


def _combinations(options: argparse.Namespace) -> list[Callable[[], None]]:
    chosen = [_words(getattr(options, n)) for n in _TYPE_OPTIONS]
    if not any(chosen):
        return []
    dtypes, ranks, layouts, spaces, traits = chosen
    layouts_or_preferred: list[str | None] = [*layouts] or [None]
    every = itertools.product(
        dtypes or ["float64"],
        _ranks(ranks or ["1-4"]),
        layouts_or_preferred,
        spaces or ["HostSpace"],
        traits or ["Managed"],
    )
    return [_core._precompile_view(*combination) for combination in every]


def _show_progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        bar = ("#" * (30 * done // total)).ljust(30, ".")
        print(f"\r[{bar}] {done}/{total}", end="\n" * (done == total), file=sys.stderr, flush=True)


def _run(options: argparse.Namespace) -> int:
    config.mode = "background"
    config.record = None
    if options.arch:
        config.arch = options.arch
    _reclaim_records(options)
    waits = _combinations(options)
    for record in options.records:
        waits += _core._precompile_record(os.fsencode(record))
    if not waits:
        raise ValueError("name a record, or View types with --dtype, --rank, --layout or --space")

    errors = []
    _show_progress(0, len(waits))
    for done, wait in enumerate(waits, start=1):
        try:
            wait()
        except _core.CompileError as error:
            errors.append(str(error))
        _show_progress(done, len(waits))
    for message in dict.fromkeys(errors):
        print(f"kokkos-jit: {message}", file=sys.stderr)
    stats = _core._stats()
    print(
        f"{stats['compiled']} compiled, {stats['cache_hits']} already cached, {len(errors)} failed"
    )
    return int(bool(errors))
