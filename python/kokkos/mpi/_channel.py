"""Persistent messages that stay apart from the program's, and clean up after a dropped owner.

Freeing a communicator is collective, and ranks drop objects at different times. So all the channels
of one communicator share a duplicate of it, each with a tag of its own, and dropping a channel is
local.
"""

from __future__ import annotations

import functools
import weakref
from collections.abc import Callable

from mpi4py import MPI

# The requests of channels that were dropped under way. MPI still uses their buffers.
_abandoned: list[list[MPI.Prequest]] = []


def _unless_finalized(*handles: MPI.Comm | MPI.Prequest) -> None:
    if not MPI.Is_finalized():
        for handle in handles:
            handle.Free()


class _Duplicate:
    """It lives as long as the original communicator, or any channel on it."""

    def __init__(self, original: MPI.Comm) -> None:
        self.comm = original.Dup()
        self.channels = 0
        weakref.finalize(self, _unless_finalized, self.comm).atexit = False


# MPI may not be running yet when this module is imported.
_key: Callable[[], int] = functools.cache(MPI.Comm.Create_keyval)


def _reap() -> None:
    for _ in range(len(_abandoned)):
        requests = _abandoned.pop(0)
        if MPI.Prequest.Testall(requests):
            _unless_finalized(*requests)
        else:
            _abandoned.append(requests)


class Channel:
    """Making one is collective."""

    def __init__(self, comm: MPI.Comm) -> None:
        self.requests: list[MPI.Prequest] = []
        self.is_started = False
        _reap()
        duplicate = comm.Get_attr(_key())
        if duplicate is None:
            duplicate = _Duplicate(comm)
            comm.Set_attr(_key(), duplicate)
        assert isinstance(duplicate, _Duplicate)
        self._duplicate = duplicate
        self.comm = duplicate.comm
        largest_tag = MPI.COMM_WORLD.Get_attr(MPI.TAG_UB)
        assert largest_tag is not None
        self.tag = duplicate.channels % largest_tag
        duplicate.channels += 1

    def start(self) -> None:
        """Start every request."""
        self.is_started = True
        MPI.Prequest.Startall(self.requests)

    def wait(self) -> None:
        """Wait for every request."""
        MPI.Prequest.Waitall(self.requests)
        self.is_started = False

    def __del__(self) -> None:
        if self.is_started:
            _abandoned.append(self.requests)
        else:
            _unless_finalized(*self.requests)
