"""Lets a CUDA build be imported on a node that has no GPU driver, such as a login node."""

import os


def _import_extension() -> None:
    try:
        from . import libpykokkos  # noqa: F401
    except ImportError as error:
        if "libcuda.so" not in str(error):
            raise
        import ctypes

        # The toolkit's stub satisfies the loader and answers every call with an error.
        with open(os.path.join(os.path.dirname(__file__), "cuda-stub-path"), "rb") as path:
            ctypes.CDLL(os.fsdecode(path.read()))


_import_extension()
