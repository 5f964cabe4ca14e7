"""Compiled code over MPI, for clusters with no shared disk or a slow one."""

from __future__ import annotations

import os

from mpi4py import MPI

from .. import libpykokkos as _core
from ._together import together


def _start_on_own_gpu(local_rank: int) -> None:
    """Kokkos knows some launchers' variables for the local rank; MPI knows it under all of them."""
    name = "PMI_LOCAL_RANK"
    is_ours = name not in os.environ
    os.environ.setdefault(name, str(local_rank))
    try:
        _core.initialize()
    finally:
        if is_ours:
            del os.environ[name]


def share_cache(comm: MPI.Intracomm) -> None:
    """Let one rank for each kind of chip read and compile for the others. This is collective.

    That rank sends what its cache holds, and builds whatever any rank has asked for and not yet
    got: the shims of its Views, and calls given to `kokkos.prepare`. From the first call on, the
    other ranks compile only what they must wait for.
    """
    node = comm.Split_type(MPI.COMM_TYPE_SHARED)
    local_rank = node.rank
    node.Free()
    with together(comm):
        _start_on_own_gpu(local_rank)
        chip = _core._chip()
    alike = comm.Split(comm.allgather(chip).index(chip))
    try:
        leads = alike.rank == 0
        wishes = alike.gather(_core._unfinished_requests(hold=not leads))
        parcel = b""
        with together(comm):
            if wishes is not None:
                parcel = _core._pack_for_sharing(list({wish for own in wishes for wish in own}))
        _core._receive_shared(alike.bcast(parcel))
    finally:
        alike.Free()
