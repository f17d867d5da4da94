"""The records that a run is made of."""

import re
from collections.abc import Container
from typing import NamedTuple

from treelens.registry import Method, find_method

# The name of a language's first test set, and its role among the language's treebanks.
EVALUATION = "evaluation"
POSITION, CAUSAL_POSITION = "position", "position-causal"
RANDOM_SUFFIX = "-random"
# The model's own parsers, on test sentences whose content words are senseless.
NONCE_SUFFIX = "--nonce"
CONTROLS = {
    "random": "on an untrained copy of the model",
    "position": "on heads that know only position",
    "nonce": "on test sentences whose content words are senseless (nonce)",
}
# A probe on states, held to the embeddings: the control for what words and positions alone give.
EMBEDDINGS_SUFFIX = "-embeddings"


class Setup(NamedTuple):
    """A model in a language, each by its key in the config."""

    language: str
    model: str


class Selection(NamedTuple):
    """`heads` is 0 for a method that has no ensemble size."""

    language: str
    model: str
    method: str
    size: int
    heads: int
    seed: int


class Trial(NamedTuple):
    """`decoder` may be `recorded`, for the parser's own; `root` is `gold` or `free`."""

    selection: Selection
    decoder: str
    root: str
    test: str = EVALUATION

    @property
    def columns(self) -> dict[str, object]:
        return self.selection._asdict() | {"decoder": self.decoder, "root": self.root}


class Setting(NamedTuple):
    """A row of a study's table. What it leaves out is the config's, or the method's own."""

    method: str
    size: int | None = None
    heads: int | None = None
    decoder: str = "recorded"
    root: str | None = None


def is_control(model: str) -> bool:
    return model in (POSITION, CAUSAL_POSITION) or model.endswith((RANDOM_SUFFIX, NONCE_SUFFIX))


def model_behind(model: str) -> str:
    """The config's key for a model or its control."""
    return model.removesuffix(RANDOM_SUFFIX).removesuffix(NONCE_SUFFIX)


def method_of(name: str) -> Method:
    return find_method(name.removesuffix(EMBEDDINGS_SUFFIX), variants=True)


def usual_root(method: str) -> str:
    return "free" if method_of(method).finds_root else "gold"


def role_of(test: str) -> str:
    return test if test == EVALUATION else f"test-{test}"


def model_key(name: str, taken: Container[str]) -> str:
    key = re.sub(r"[^A-Za-z0-9._-]+", "-", name).strip("-._") or "model"
    while key in taken or is_reserved_key(key):
        key += "_"
    return key


def is_reserved_key(key: str) -> bool:
    return re.fullmatch(r"position(-causal)?|.*-random|.*--nonce|.*--step\d+", key) is not None
