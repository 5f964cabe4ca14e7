"""`kokkos-jit cache`."""

from __future__ import annotations

import argparse
import json
import os
import time
from collections.abc import Callable
from typing import Any

from .. import libpykokkos as _core
from .._config import config

# What `--json` prints, and what a person reads.
Report = tuple[Any, str]


def add_to(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    """Declare the command and its verbs."""
    parser = commands.add_parser("cache", help="look after the writable cache")
    verbs = parser.add_subparsers(required=True, metavar="verb")

    def add(name: str, action: Callable[[argparse.Namespace], Report]) -> argparse.ArgumentParser:
        verb = verbs.add_parser(name, help=action.__doc__)
        verb.add_argument("--json", action="store_true", help="print JSON")
        verb.set_defaults(run=_run, action=action)
        return verb

    add("stats", _stats)
    add("list", _list)
    add("verify", _verify)
    add("prune", _prune).add_argument("--size", help="in place of KOKKOS_JIT_CACHE_SIZE")
    add("clear", _clear)
    add("export", _export).add_argument("file")
    add("import", _import).add_argument("file")


def _run(options: argparse.Namespace) -> int:
    facts, text = options.action(options)
    print(json.dumps(facts, indent=2) if options.json else text)
    return int(options.action is _verify and bool(facts["damaged"]))


def _size(count: float) -> str:
    power = min(4, max(0, (int(count).bit_length() - 1) // 10))
    return f"{count / 1024**power:.4g} {('B', 'KiB', 'MiB', 'GiB', 'TiB')[power]}"


def _stats(_: argparse.Namespace) -> Report:
    """count the entries and their bytes"""
    entries = _core._cache_entries(False)
    used, limit = sum(entry["bytes"] for entry in entries), int(config.cache_size)
    facts = {"folder": config.cache_dir, "entries": len(entries), "bytes": used, "limit": limit}
    return facts, f"{config.cache_dir}: {len(entries)} entries, {_size(used)} of {_size(limit)}"


def _list(_: argparse.Namespace) -> Report:
    """show each entry, the least recently used first"""
    entries = _core._cache_entries(True)
    lines = [
        f"{entry['key'][:16]}  {time.strftime('%F %R', time.localtime(entry['last_used']))}"
        f"  {_size(entry['bytes']):>10}  {entry.get('name', '(damaged)')}"
        for entry in entries
    ]
    return entries, "\n".join(lines) or "no entries"


def _verify(_: argparse.Namespace) -> Report:
    """check every checksum; the status is 1 if one is wrong"""
    entries = _core._cache_entries(True)
    damaged = {entry["path"]: entry["damage"] for entry in entries if "damage" in entry}
    lines = [f"{path}: {damage}" for path, damage in damaged.items()]
    lines.append(f"{len(entries)} entries, {len(damaged)} damaged")
    return {"entries": len(entries), "damaged": damaged}, "\n".join(lines)


def _removed(everything: bool) -> Report:
    count, freed = _core._prune(everything)
    return {"removed": count, "bytes": freed}, f"removed {count} entries, {_size(freed)}"


def _prune(options: argparse.Namespace) -> Report:
    """evict the least recently used entries, down to the size cap"""
    if options.size:
        try:
            config.cache_size = options.size
        except ValueError:
            raise ValueError(
                f"--size takes a size above 0, such as 500M or 5G, not {options.size!r}; "
                "`cache clear` removes every entry"
            ) from None
    return _removed(everything=False)


def _clear(_: argparse.Namespace) -> Report:
    """remove every entry"""
    return _removed(everything=True)


def _export(options: argparse.Namespace) -> Report:
    """write the cache and its layers into one bundle"""
    count = _core._export_bundle(os.fsencode(options.file))
    return {"entries": count}, f"wrote {count} entries to {options.file}"


def _import(options: argparse.Namespace) -> Report:
    """add a bundle's entries to the cache"""
    count = _core._import_bundle(os.fsencode(options.file))
    return {"entries": count}, f"read {count} entries from {options.file}"
