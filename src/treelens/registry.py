"""Every signal and method, by name. Their code is named, since it is slow to import."""

import os
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from typing import Any, Literal

from treelens.errors import TreelensError

# Modules, separated by commas, that call `register`. Jobs inherit it, on a cluster too.
PLUGINS = "TREELENS_PLUGINS"


@dataclass(frozen=True)
class Signal:
    """What is read from a model for each sentence.

    extract: `module:function`, from (model, sentences, layers) to pairs of position and features.
    parts: the signals whose features these are a tuple of, if any. Otherwise they are one array.
    """

    name: str
    extract: str
    parts: tuple[str, ...] = ()

    @property
    def stored_as(self) -> tuple[str, ...]:
        return self.parts or (self.name,)


@dataclass(frozen=True)
class Method:
    """How a signal becomes arc scores. There are no defaults: a new method must answer each.

    trees: whether it selects on UD with the three modifications, or on the treebank's own trees.
    finds_root: if not, the workflow gives it the gold root, and `parse` warns without one.
    fit: `module:function`, from a `Training` to a `Fitted`.
    load: `module:function`, from (what the scorer's `to_json` gave, model) to the scorer.
    """

    name: str
    signal: str
    trees: Literal["modified", "original"]
    finds_root: bool
    has_ensemble_size: bool
    fit: str
    load: str


def _builtin(name: str, module: str, **answers: object) -> Method:
    place = f"treelens.parsing.methods.{module}"
    return Method(name=name, fit=f"{place}:fit", load=f"{place}:load", **answers)  # type: ignore[arg-type]


_EXTRACTION = "treelens.signals.extraction"
_ON_MODIFIED = {"trees": "modified", "has_ensemble_size": True}
_ON_ORIGINAL = {"trees": "original", "has_ensemble_size": False}
_BUILT_IN: list[Signal | Method] = [
    Signal("attention", f"{_EXTRACTION}:extract_attention"),
    Signal("states", f"{_EXTRACTION}:extract_states"),
    Signal("both", f"{_EXTRACTION}:extract_attention_and_states", ("attention", "states")),
    _builtin("ensembles", "ensembles", signal="attention", finds_root=False, **_ON_MODIFIED),
    _builtin("rooted", "rooted", signal="attention", finds_root=True, **_ON_MODIFIED),
    _builtin("tree", "tree", signal="attention", finds_root=True, **_ON_ORIGINAL),
    _builtin("weighted", "weighted", signal="attention", finds_root=True, **_ON_ORIGINAL),
    _builtin("structural", "structural", signal="states", finds_root=True, **_ON_ORIGINAL),
    _builtin("bilinear", "bilinear", signal="states", finds_root=True, **_ON_ORIGINAL),
    _builtin("combined", "combined", signal="both", finds_root=True, **_ON_ORIGINAL),
]
_SIGNALS = {record.name: record for record in _BUILT_IN if isinstance(record, Signal)}
_METHODS = {record.name: record for record in _BUILT_IN if isinstance(record, Method)}
BUILT_IN_METHODS = tuple(_METHODS)

# Rows of the ensembles paper's tables. Only the workflow runs them; their files say `ensembles`.
_ENSEMBLES, _UNLABELLED = _METHODS["ensembles"], "treelens.parsing.methods.unlabelled"
_SINGLE = replace(_ENSEMBLES, trees="original", has_ensemble_size=False)
_VARIANTS = {
    "original": replace(_ENSEMBLES, trees="original"),
    "unlabelled": replace(_ENSEMBLES, fit=f"{_UNLABELLED}:fit_ensembles"),
    "single-p2d": replace(_SINGLE, fit=f"{_UNLABELLED}:fit_single_p2d"),
    "single-d2p": replace(_SINGLE, fit=f"{_UNLABELLED}:fit_single_d2p"),
}


@cache
def load_plugins() -> None:
    for module in filter(None, map(str.strip, os.environ.get(PLUGINS, "").split(","))):
        try:
            import_module(module)
        except ImportError as error:
            raise TreelensError(f"cannot import {module}, which {PLUGINS} names: {error}") from None


def method_names() -> list[str]:
    load_plugins()
    return list(_METHODS)


def find_method(name: str, *, variants: bool = False) -> Method:
    if variants and name in _VARIANTS:
        return _VARIANTS[name]
    if name not in method_names():
        raise TreelensError(f"unknown method {name!r}: use {', '.join(method_names())}")
    return _METHODS[name]


def find_signal(name: str) -> Signal:
    load_plugins()
    if name not in _SIGNALS:
        raise TreelensError(f"unknown signal {name!r}: use {', '.join(_SIGNALS)}")
    return _SIGNALS[name]


# What plugins have registered beside signals and methods.
ADDED_ANALYSES: list[Any] = []


def register(record: object) -> None:
    """Add a `Signal`, a `Method` or an `Analysis`."""
    if isinstance(record, Signal):
        _SIGNALS[record.name] = record
    elif isinstance(record, Method):
        _METHODS[record.name] = record
    else:
        ADDED_ANALYSES.append(record)
