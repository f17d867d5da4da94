"""Refusing a wrong argument by its name, before any work."""

import inspect
import numbers
import os
import typing
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from types import NoneType, UnionType
from typing import Any, TypeVar, cast

import numpy as np

from treelens.errors import TreelensError

Function = TypeVar("Function", bound=Callable[..., Any])

# For each annotation that is checked: what passes for it, and its name in a message.
_KINDS: dict[Any, tuple[Any, str]] = {
    int: (numbers.Integral, "a whole number"),
    float: (numbers.Real, "a number"),
    bool: (numbers.Integral | np.bool_, "True or False"),
    str: (str, "a string"),
    NoneType: (NoneType, "None"),
    os.PathLike[str]: (os.PathLike, "a path"),
    Sequence[str]: (Iterable, "a list of strings"),
    Sequence[int]: (list | tuple | range | np.ndarray, "a list of whole numbers"),
}
_AT_LEAST = dict.fromkeys(("sentences", "heads", "top", "pairs"), 1) | {"controls": 0}
_AT_LEAST |= {"longest_phrase": 1, "longest_sentence": 1}


def checked(function: Function) -> Function:
    """Checks each argument whose annotation is a plain type. `device` may also be torch's."""
    signature = inspect.signature(function)

    @wraps(function)
    def wrapper(*arguments: Any, **keywords: Any) -> Any:
        for name, value in signature.bind(*arguments, **keywords).arguments.items():
            if name != "device":
                _check(name, value, signature.parameters[name].annotation)
        return function(*arguments, **keywords)

    return cast(Function, wrapper)


def _check(name: str, value: Any, annotation: Any) -> None:
    is_union = typing.get_origin(annotation) in (UnionType, typing.Union)
    kinds = typing.get_args(annotation) if is_union else (annotation,)
    if not all(kind in _KINDS for kind in kinds):
        return
    fits = any(isinstance(value, _KINDS[kind][0]) for kind in kinds)
    for item in (str, int):
        if fits and Sequence[item] in kinds and isinstance(value, list | tuple):  # type: ignore[valid-type]
            fits = all(isinstance(entry, _KINDS[item][0]) for entry in value)
    if not fits:
        wanted = " or ".join(_KINDS[kind][1] for kind in kinds)
        raise TreelensError(f"`{name}` must be {wanted}, not {value!r:.60}")
    if name in _AT_LEAST and isinstance(value, numbers.Integral) and int(value) < _AT_LEAST[name]:
        raise TreelensError(f"`{name}` must be at least {_AT_LEAST[name]}, not {value}")


def each_of(given: Any, what: str) -> Iterable[Any]:
    if not isinstance(given, Iterable) or isinstance(given, bytes):
        raise TreelensError(f"give a list of {what} here, not {given!r:.60}")
    return given
