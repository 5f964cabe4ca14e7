"""What other people's modules need from this environment."""

from __future__ import annotations

import os
import sys

from . import libpykokkos as _core


def pybind11_headers() -> tuple[bytes, bytes]:
    """Give the folders of the installed pybind11's headers and of Python's."""
    import sysconfig

    import pybind11

    return os.fsencode(pybind11.get_include()), os.fsencode(sysconfig.get_path("include"))


def guide_pykokkos() -> None:
    """Point pykokkos to our Kokkos, since its kernels must share it."""
    paths = _core._installation()
    os.environ.setdefault("PK_KOKKOS_LIB_PATH", os.path.dirname(paths["kokkos_library"]))
    major, minor = map(int, paths["kokkos_version"].split(".")[:2])
    manager = sys.modules.get("pykokkos.kokkos_manager")
    # By now pykokkos has read PK_KOKKOS_INTERFACE, and assumes a Kokkos whose Views have hooks.
    if manager and (major, minor) < (3, 7):
        manager.CONSTANTS["KOKKOS_VERSION"] = float(f"{major}.{minor}")
