"""Declaring options as the fields of a class, and checking what a user gives for them."""

import copy
import inspect
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from functools import wraps
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import inspect as types

from treelens.errors import TreelensError, keyword_for
from treelens.files import PathLike

Count = Annotated[int, msgspec.Meta(ge=1)]
Number = Annotated[int, msgspec.Meta(ge=0)]
Result = TypeVar("Result")
_PLAIN_WORDS: dict[Any, str] = {
    types.IntType: "a whole number",
    types.FloatType: "a number",
    types.BoolType: "True or False",
    types.StrType: "a string",
    types.NoneType: "None",
    types.DictType: "a mapping",
}


def declare(default: Any, help: str, metavar: str | None = None) -> Any:
    """The field of one option. `metavar` stands for its value in a command's help."""
    described = {"help": help, "metavar": metavar}
    return field(default_factory=lambda: copy.copy(default), metadata=described)


@dataclass(frozen=True, kw_only=True)
class Options:
    """A group of options. A wrong value is refused by its name, before any work."""

    def __post_init__(self) -> None:
        for each in fields(self):
            value = _checked(keyword_for(each.name), getattr(self, each.name), each.type)
            object.__setattr__(self, each.name, value)


def default_of(declared: Any) -> Any:
    return declared.default_factory()


def options_in(annotation: Any) -> tuple[Any, ...]:
    """The fields of a class of options, and none for any other annotation."""
    is_group = isinstance(annotation, type) and issubclass(annotation, Options)
    return fields(annotation) if is_group else ()


def with_keywords(function: Callable[..., Result]) -> Callable[..., Result]:
    """Let a public function take each field of its `Options` parameters as a keyword."""
    declared = inspect.signature(function).parameters
    groups = {
        name: each.annotation for name, each in declared.items() if options_in(each.annotation)
    }
    options = [each for group in groups.values() for each in fields(group)]
    keywords = [
        inspect.Parameter(
            keyword_for(each.name),
            inspect.Parameter.KEYWORD_ONLY,
            default=default_of(each),
            annotation=each.type,
        )
        for each in options
    ]
    plain = [each for name, each in declared.items() if name not in groups]
    signature = inspect.signature(function).replace(parameters=[*plain, *keywords])

    @wraps(function)
    def wrapper(*arguments: Any, **given: Any) -> Result:
        for name, value in signature.bind(*arguments, **given).arguments.items():
            if name in declared and name not in groups:
                _check_plain(name, value, declared[name].annotation)
        filled = {}
        for name, group in groups.items():
            spelled = {each.name: keyword_for(each.name) for each in fields(group)}
            filled[name] = group(
                **{k: given.pop(word) for k, word in spelled.items() if word in given}
            )
        return function(*arguments, **given, **filled)

    helps = (f"    {keyword_for(each.name)}: {each.metadata['help']}" for each in options)
    wrapper.__doc__ = "\n".join([(function.__doc__ or "").rstrip(), *helps])
    wrapper.__signature__ = signature  # type: ignore[attr-defined]
    return wrapper


def _check_plain(name: str, value: Any, annotation: Any) -> None:
    if annotation == PathLike and not isinstance(value, str | os.PathLike):
        raise TreelensError(f"`{name}` must be a path, not {value!r:.60}")
    if annotation in (bool, float, str, str | None):
        _checked(name, value, annotation)


def _checked(name: str, value: Any, annotation: Any) -> Any:
    whole = types.type_info(annotation)
    kinds = getattr(whole, "types", [whole])
    if hasattr(value, "tolist"):  # numpy's numbers and arrays
        value = value.tolist()
    elif isinstance(value, range):
        value = list(value)
    elif isinstance(value, os.PathLike) or name == "device":
        value = str(value)
    if isinstance(value, str) and isinstance(kinds[0], types.ListType):
        value = [value]
    if isinstance(kinds[0], types.LiteralType) and value is not None:
        if str(value).lower() not in kinds[0].values:
            choices = " or ".join(map(str, kinds[0].values))
            raise TreelensError(f"unknown {name.strip('_')} {value!r:.60}: use {choices}")
        value = value.lower()
    try:
        return msgspec.convert(value, annotation)
    except msgspec.ValidationError:
        wanted = " or ".join(_in_words(kind, value) for kind in kinds)
        raise TreelensError(f"`{name}` must be {wanted}, not {value!r:.60}") from None


def _in_words(kind: Any, value: Any = None) -> str:
    if isinstance(kind, types.ListType):
        return f"a list, each item {_in_words(kind.item_type)}"
    if isinstance(kind, types.LiteralType):
        return " or ".join(map(str, kind.values))
    if getattr(kind, "ge", None) is not None and isinstance(value, int | float):
        return f"at least {kind.ge}" if kind.le is None else f"between {kind.ge} and {kind.le}"
    return _PLAIN_WORDS[type(kind)]


def config_schema(group: type[Options]) -> dict[str, Any]:
    """The JSON schema of a config's key that holds these options."""
    properties = {}
    for each in fields(group):
        schema = msgspec.json.schema(each.type)
        if "anyOf" in schema:  # a value or null, as one type, so that errors stay plain
            (schema,) = (part for part in schema["anyOf"] if part != {"type": "null"})
            schema["type"] = [schema.get("type", "string"), "null"]
            schema.get("enum", []).append(None)
        properties[each.name] = schema
    return {"type": "object", "additionalProperties": False, "properties": properties}


def each_of(given: Any, what: str) -> Iterable[Any]:
    if not isinstance(given, Iterable) or isinstance(given, bytes):
        raise TreelensError(f"give a list of {what} here, not {given!r:.60}")
    return given
