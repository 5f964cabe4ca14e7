"""`inspect.signature` of a C++ function."""

from __future__ import annotations

import ast
import keyword
from inspect import Parameter, Signature
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .libpykokkos import _Overload


class _Expression(str):
    """C++ that has no value in Python."""

    def __repr__(self) -> str:
        return str(self)


def _default(text: str) -> object:
    if not text:
        return Parameter.empty
    try:
        return ast.literal_eval({"true": "True", "false": "False"}.get(text, text))
    except (SyntaxError, ValueError):
        return _Expression(text)


def signature(overloads: list[_Overload]) -> Signature:
    """Give the one declaration's signature, or `(*args, **kwargs)` where there is not just one."""
    rest = Parameter("args", Parameter.VAR_POSITIONAL)
    if len(overloads) != 1:
        return Signature([rest, Parameter("kwargs", Parameter.VAR_KEYWORD)])
    _, result, _, declared, variadic = overloads[0]
    parameters = [
        Parameter(
            f"{name}_" if keyword.iskeyword(name) else name or f"_{position}",
            Parameter.POSITIONAL_OR_KEYWORD,
            default=_default(default),
            annotation=_Expression(cpp_type),
        )
        for position, (name, cpp_type, default) in enumerate(declared)
    ]
    return Signature(parameters + [rest] * variadic, return_annotation=_Expression(result))
