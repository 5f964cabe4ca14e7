"""`repr` of a View."""

from __future__ import annotations

import numpy as np

from . import libpykokkos as _core


def describe(view: _core.View) -> str:
    """Show the class, label and shape, and the values where the host can read them."""
    heading = f"{type(view).__name__}({view.label!r}, shape={view.shape}"
    try:
        values = np.asarray(view)
    except TypeError:
        return f"{heading})"
    return f"{heading},\n    {np.array2string(values, separator=', ', prefix='    ')})"
