"""The `kokkos-jit` command. None of it starts Kokkos, so it runs on a node without a GPU."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence

from .. import libpykokkos as _core
from . import cache, flags, info, precompile


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and give its exit status."""
    parser = argparse.ArgumentParser(prog="kokkos-jit")
    parser.add_argument("--version", action="version", version=_core.version)
    commands = parser.add_subparsers(required=True, metavar="command")
    for command in (info, flags, precompile, cache):
        command.add_to(commands)
    options = parser.parse_args(arguments)
    try:
        return int(options.run(options) or 0)
    except (MemoryError, OSError, RuntimeError, TypeError, ValueError) as error:
        print(f"kokkos-jit: {error}", file=sys.stderr)
        return 1
