"""Views across MPI ranks, with mpi4py."""

try:
    import mpi4py  # noqa: F401
except ImportError as _error:
    raise ImportError("kokkos.mpi needs mpi4py: pip install mpi4py") from _error

from ._buffer import buffer
from ._halo import HaloExchange
from ._kinds import assert_kinds, kinds_to_request, memory_kinds
from ._sharing import share_cache

__all__ = [
    "HaloExchange",
    "assert_kinds",
    "buffer",
    "kinds_to_request",
    "memory_kinds",
    "share_cache",
]
