"""Which kinds of memory an MPI library accepts (MPI 4.1)."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Iterable
from typing import Any

from mpi4py import MPI

from .. import libpykokkos as _core
from .._config import config

_PROVIDED = "mpi_memory_alloc_kinds"
_ASSERTED = "mpi_assert_memory_alloc_kinds"
_RESTRICTORS = {
    "system": [],
    "mpi": ["alloc_mem", "win_allocate", "win_allocate_shared"],
    "cuda": ["host", "device", "managed"],
    "rocm": ["host", "device", "managed"],
    "level_zero": ["host", "device", "shared"],
}


def _parse(text: str) -> frozenset[str]:
    """Read a list of kinds. A bare kind stands for all of its restrictors."""
    kinds = set()
    for word in text.lower().split(","):
        kind, _, restrictor = (part.strip() for part in word.partition(":"))
        if kind == "system" and not restrictor:
            kinds.add(kind)
        kinds |= {f"{kind}:{r}" for r in _RESTRICTORS.get(kind, []) if restrictor in ("", r)}
    return frozenset(kinds)


def _info_value(owner: Any, key: str) -> str | None:
    info = owner.Get_info()
    try:
        return info.Get(key)  # type: ignore[no-any-return]
    finally:
        info.Free()


def _query() -> frozenset[str]:
    """Ask a library from before MPI 4.1. A trial send could crash, so there is none."""
    library = ctypes.CDLL(MPI.__file__)
    queries = {"cuda": "cuda", "rocm": "rocm", "hip": "rocm", "ze": "level_zero"}
    answers = {name: getattr(library, f"MPIX_Query_{name}_support", None) for name in queries}
    accepted = [queries[name] for name, query in answers.items() if query and query() == 1]
    return parse(",".join(["system", *accepted]))


# As decorators, these would make stubtest compare the wrapper's signature with the function's.
parse = functools.lru_cache(_parse)
_queried = functools.cache(_query)


def memory_kinds(owner: Any) -> frozenset[str]:
    """Give the kinds that a communicator, window, file or session accepts, like `cuda:device`."""
    if chosen := config.memory_kinds:
        return parse(f"system,{chosen}")
    provided = _info_value(owner, _PROVIDED)
    if provided is None:
        return _queried()
    kinds = parse(provided)
    # MPICH 4.2 lists no GPU kind even where it accepts one.
    vendor, version = MPI.get_vendor()
    if vendor == "MPICH" and version < (4, 3):
        kinds |= _queried()
    asserted = _info_value(owner, _ASSERTED)
    return kinds & parse(asserted) if asserted else kinds


def kinds_to_request(*spaces: Any) -> str:
    """Give the value of `mpi_memory_alloc_kinds` to ask for at launch; all spaces by default."""
    chosen = spaces or [s for s in _core.memory_spaces if _core.get_memory_space_available(s)]
    return ",".join(dict.fromkeys(["mpi", "system", *map(_core._memory_kind, chosen)]))


def assert_kinds(comm: MPI.Comm, kinds: str | Iterable[str]) -> tuple[MPI.Comm, bool]:
    """Duplicate `comm` with a promise to use only `kinds`, and tell whether the library took it.

    This is collective. One kind that the library lacks voids the whole promise.
    """
    text = kinds if isinstance(kinds, str) else ",".join(sorted(kinds))
    if unknown := [word for word in text.split(",") if not parse(word)]:
        raise ValueError(f"{unknown} are no memory kinds; there are {', '.join(_RESTRICTORS)}")
    info = MPI.Info.Create({_ASSERTED: text})
    promised = comm.Dup(info)
    info.Free()
    # A library that does not know the key may still hand it back.
    taken, provided = (parse(_info_value(promised, key) or "") for key in (_ASSERTED, _PROVIDED))
    return promised, parse(text) == taken and taken <= provided


def admit_to_mpi4py(view: _core.View) -> None:
    """Stand between a device View and mpi4py, which neither asks the library nor synchronizes."""
    if MPI.Is_initialized() and not MPI.Is_finalized():
        if view.memory_kind not in memory_kinds(MPI.COMM_WORLD):
            raise BufferError(
                f"the MPI library has not said that it accepts {view.memory_kind} memory; "
                "use kokkos.mpi.buffer, or set KOKKOS_JIT_MEMORY_KINDS"
            )
        _core.fence()
