"""Loading a model only when it is first needed, since torch takes seconds to import."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from treelens.signals.identity import ModelSpec

if TYPE_CHECKING:
    from treelens.signals.model import Model


def get_model(spec: ModelSpec) -> "Model":
    # A folder may be saved over between two calls, so only a hub's model is kept.
    return _load(spec) if Path(spec.name).expanduser().is_dir() else _load_and_keep(spec)


def _load(spec: ModelSpec) -> "Model":
    from treelens.signals.model import load_model

    return load_model(spec)


_load_and_keep = lru_cache(maxsize=1)(_load)
