"""`kokkos.compile` and `kokkos.load`: a C++ source whose functions are attributes."""

from __future__ import annotations

import os

from . import libpykokkos as _core

TYPE_CHECKING = False
if TYPE_CHECKING:
    import inspect
    from collections.abc import Iterable, Mapping
    from typing import Any

    from .libpykokkos import _Overload

    _Path = str | os.PathLike[str]


class _Source(_core._Source):
    """A source that remembers what it was made from, for pickle."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.arguments = arguments


class Function(_core._Function):
    """A C++ function, overload set or template. Call it, or give it to `parallel_for`.

    `function[float, 3]` names template arguments. Where clang is absent nobody knows what a name is
    until it is called, so this also serves as a namespace.
    """

    def __new__(cls, scope: Library, name: str) -> Function:
        return super().__new__(cls, scope._source, name)

    def __init__(self, scope: Library, name: str) -> None:
        self._scope = scope
        self._name = self.__qualname__ = name
        self.__name__ = name.partition("<")[0].rpartition("::")[2]
        self._overloads = [o for o in scope._overloads if o[0] == name.partition("<")[0]]
        self._instances: dict[str, Function] = {}
        self.__doc__ = "\n\n".join(map(_documented, self._overloads)) or None

    def __getitem__(self, arguments: object) -> Function:
        listed = arguments if isinstance(arguments, tuple) else (arguments,)
        # By their spelling, since 1, True and kokkos.int16 are equal.
        spelled = ", ".join(map(_template_argument, listed))
        if spelled not in self._instances:
            self._instances[spelled] = Function(self._scope, f"{self._name}<{spelled}>")
        return self._instances[spelled]

    def __getattr__(self, name: str) -> Any:
        if self._overloads or name.startswith("_"):
            raise AttributeError(f"{self._name} is a function, and has no attribute {name!r}")
        return self.__dict__.setdefault(name, self._scope._member(f"{self._name}::{name}"))

    @property
    def __signature__(self) -> inspect.Signature:
        from ._signature import signature

        return signature(self._overloads)

    def __reduce__(self) -> tuple[Any, ...]:
        return Function, (self._scope, self._name)

    def __repr__(self) -> str:
        return f"<C++ function {self._name}>"


class Library:
    """A C++ source, or a namespace in it. `library["name"]` also reaches a Python keyword."""

    def __init__(
        self, source: _Source, overloads: list[_Overload], complete: bool, prefix: str = ""
    ) -> None:
        self._source = source
        self._overloads = overloads
        self._complete = complete
        self._prefix = prefix

    def _member(self, name: str) -> Function | Library:
        if not all(part.isidentifier() for part in name.split("::")):
            raise AttributeError(f"{name!r} is not a C++ name")
        names = [overload[0] for overload in self._overloads]
        if name not in names and any(other.startswith(f"{name}::") for other in names):
            return Library(self._source, self._overloads, self._complete, f"{name}::")
        if name not in names and self._complete:
            raise AttributeError(f"the source has no function {name!r}; it has {dir(self)}")
        return Function(self, name)

    def __getattr__(self, name: str) -> Any:
        # Notebooks and pickle probe for such names.
        if name.startswith("_") and not any(o[0] == self._prefix + name for o in self._overloads):
            raise AttributeError(name)
        return self[name]

    def __getitem__(self, name: str) -> Any:
        if name not in self.__dict__:
            self.__dict__[name] = self._member(self._prefix + name)
        return self.__dict__[name]

    def __dir__(self) -> list[str]:
        inside = [o[0] for o in self._overloads if o[0].startswith(self._prefix)]
        return sorted({name.removeprefix(self._prefix).partition("::")[0] for name in inside})

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self._source.arguments, self._prefix)

    def __repr__(self) -> str:
        return f"<C++ {'namespace' if self._prefix else 'source'} with {', '.join(dir(self))}>"


def _unpickle(arguments: tuple[Any, ...], prefix: str) -> Library:
    source = _Source(*arguments)
    return Library(source, *source.read_interface(), prefix)


def _documented(overload: _Overload) -> str:
    name, result, comment, parameters, variadic = overload
    listed = [f"{t} {n}{f' = {default}' if default else ''}" for n, t, default in parameters]
    declaration = f"{result} {name}({', '.join(listed + ['...'] * variadic)})"
    return f"{comment.strip()}\n\n{declaration}".strip()


def _template_argument(argument: object) -> str:
    if isinstance(argument, (bool, int, str)):
        return str(argument).lower() if isinstance(argument, bool) else str(argument)
    return _core._cpp_name(argument)


def _listed(items: Any) -> list[Any]:
    return [items] if isinstance(items, (str, bytes, os.PathLike)) else list(items or ())


def _absolute(path: _Path) -> str:
    """Unlike `os.path.abspath`, keep each `..`: after a link, it leads elsewhere than it reads."""
    parts = os.path.join(os.getcwd(), os.fsdecode(path)).split(os.sep)
    return os.sep + os.sep.join(part for part in parts if part not in ("", os.curdir))


def option_text(opt: object) -> str:
    """Spell `opt=` as KOKKOS_JIT_OPT would."""
    if isinstance(opt, (tuple, list)):
        return ",".join(map(option_text, opt))
    if not isinstance(opt, dict):
        return "" if opt is None else str(opt)
    return ",".join(f"{name}={_option_value(value)}" for name, value in opt.items())


def _option_value(value: object) -> object:
    return "+".join(map(str, value)) or "none" if isinstance(value, (tuple, list)) else value


def make_source(
    text: bytes,
    file: str = "",
    include_dirs: Iterable[_Path] = (),
    defines: Mapping[str, object] | Iterable[str] = (),
    libraries: Iterable[_Path] = (),
    opt: object = None,
    is_built_in: bool = False,
) -> _Source:
    """Bring what a user may pass into the one form that the core takes."""
    if hasattr(defines, "items"):
        macros = list(defines.items())
    else:
        macros = [
            word.partition("=")[::2] if "=" in word else (word, 1) for word in _listed(defines)
        ]
    plain = {None: 1, True: 1, False: 0}
    values = [plain[v] if v is None or isinstance(v, bool) else v for _, v in macros]
    linked = [
        _absolute(item) if os.sep in item or item.endswith((".so", ".a")) else item
        for item in map(os.fsdecode, _listed(libraries))
    ]
    return _Source(
        text,
        os.fsencode(file),
        [os.fsencode(_absolute(folder)) for folder in _listed(include_dirs)],
        [(name, str(value)) for (name, _), value in zip(macros, values, strict=True)],
        [os.fsencode(library) for library in linked],
        option_text(opt),
        is_built_in,
    )


def built_in(text: bytes, defines: Mapping[str, object] | Iterable[str] = ()) -> Library:
    """Give a source of this package's own. Its functions are known, so clang is not asked."""
    # Whatever KOKKOS_JIT_OPT says, these are exact and run where their data is.
    opt = "advanced, errctl=off, fast-math=off, gpu-fit=all, index-mode=auto, par-tile=off"
    return Library(make_source(text, defines=defines, opt=opt, is_built_in=True), [], False)


def compile(
    source: str,
    *,
    include_dirs: Iterable[_Path] = (),
    defines: Mapping[str, object] | Iterable[str] = (),
    libraries: Iterable[_Path] = (),
    opt: object = None,
) -> Library:
    """Read C++ in which Kokkos is already included. Each function is compiled when first used."""
    if not isinstance(source, str):
        raise TypeError(f"a source is a str, not {type(source).__name__}; kokkos.load reads a file")
    made = make_source(source.encode(), "", include_dirs, defines, libraries, opt)
    return Library(made, *made.read_interface())


def load(
    path: _Path,
    *,
    include_dirs: Iterable[_Path] = (),
    defines: Mapping[str, object] | Iterable[str] = (),
    libraries: Iterable[_Path] = (),
    opt: object = None,
) -> Library:
    """Like `compile`, for a file. Its own folder is searched first for headers."""
    folder, name = os.path.split(_absolute(path))
    with open(path, "rb") as file:
        folders = [folder, *_listed(include_dirs)]
        made = make_source(file.read(), name, folders, defines, libraries, opt)
    return Library(made, *made.read_interface())
