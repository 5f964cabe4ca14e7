"""Failing on every rank or on none, so that nobody waits for a rank that has left."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from mpi4py import MPI


@contextlib.contextmanager
def together(comm: MPI.Comm) -> Iterator[None]:
    """Raise, on all ranks, the exception of the first rank that had one. The body must be local."""
    failure = None
    try:
        yield
    except Exception as error:
        failure = error
    first = comm.allreduce(comm.rank if failure else comm.size, MPI.MIN)
    if first == comm.size:
        return
    kind, text = comm.bcast((type(failure), str(failure)) if failure else None, first)
    raise failure or kind(f"on rank {first}: {text}")
