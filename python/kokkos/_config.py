"""`kokkos.config`: the KOKKOS_JIT_* settings as attributes."""

from __future__ import annotations

import os

from . import libpykokkos as _core
from ._library import option_text


class Config:
    """Reads and changes settings: `kokkos.config.mode = "lazy"` or `config["mode"] = "lazy"`.

    A change holds for requests made after it. None restores a default.
    """

    def __getitem__(self, name: str) -> str:
        values = {row["name"]: str(row["value"]) for row in _core._settings()}
        return values[_variable(name)]

    def __setitem__(self, name: str, value: object) -> None:
        if _variable(name) == "OPT":
            value = option_text(value)
        elif isinstance(value, (list, tuple)):
            value = _joined(_variable(name), [str(item) for item in value])
        _core._configure(_variable(name), os.fsencode("" if value is None else str(value)))

    def __getattr__(self, name: str) -> str:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"there is no setting {name!r}, only {dir(self)}") from None

    def __setattr__(self, name: str, value: object) -> None:
        self[name] = value

    def __dir__(self) -> list[str]:
        return [row["name"].lower() for row in _core._settings()]

    def __repr__(self) -> str:
        return f"Config({', '.join(f'{name}={self[name]!r}' for name in dir(self))})"


def _variable(name: str) -> str:
    return name.upper().replace("-", "_").removeprefix("KOKKOS_JIT_")


def _joined(name: str, items: list[str]) -> str:
    import shlex

    return {"CACHE_PATH": ":".join, "FLAGS": shlex.join}.get(name, ",".join)(items)


config = Config()
