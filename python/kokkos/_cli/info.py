"""`kokkos-jit info`."""

from __future__ import annotations

import argparse
import json
import os
from typing import Any

from .. import libpykokkos as _core


def add_to(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    """Declare the command."""
    parser = commands.add_parser("info", help="show this build, its compilers and its settings")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--markdown", action="store_true", help="print a table of all settings")
    parser.set_defaults(run=_run)


def _tool(path: str) -> str:
    if not path:
        return "none"
    return path if os.path.exists(path) else f"{path} (absent)"


def _facts() -> dict[str, Any]:
    paths = _core._installation()
    return {
        "kokkos-jit": _core.version,
        "Kokkos": paths["kokkos_version"],
        "Kokkos library": paths["kokkos_library"],
        "execution spaces": [d.name for d in _core.devices if _core.get_device_available(d)],
        "memory spaces": [
            space.name for space in _core.memory_spaces if _core.get_memory_space_available(space)
        ],
        "clang library": _tool(paths["clang"]),
        "host compiler": _tool(paths["compiler"]),
        "nvcc": _tool(paths["nvcc"]),
        "CPU": _core._native_cpu(),
    }


def _run(options: argparse.Namespace) -> None:
    facts = _facts()
    settings = {f"KOKKOS_JIT_{row['name']}": row for row in _core._settings()}
    if options.markdown:
        print("| Variable | Meaning | Values | Default |\n|---|---|---|---|")
        for name, row in settings.items():
            print(f"| `{name}` | {row['help']} | {row['accepts']} | {row['default']} |")
        return
    if options.json:
        print(json.dumps({**facts, "settings": settings}, indent=2))
        return
    for name, value in facts.items():
        print(f"{name:24}{', '.join(value) if isinstance(value, list) else value}")
    print()
    for name, row in settings.items():
        print(f"{name:24}{row['value'] or row['default']}  ({row['origin']})")
