"""The background compiler."""

from __future__ import annotations

from . import libpykokkos as _core

__all__ = ["stats", "wait"]


def wait() -> None:
    """Return once the queue is empty and its shims are loaded."""
    _core._wait()


def stats() -> dict[str, float]:
    """Count this process's shims: `compiled`, `cache_hits`, `failed`, `pending` and more."""
    return _core._stats()
