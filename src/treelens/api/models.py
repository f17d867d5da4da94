"""The model that a call names. It loads only when needed, since torch takes seconds to import."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from treelens.defaults import DEVICE, PRECISION
from treelens.errors import TreelensError
from treelens.files import PathLike
from treelens.signals.identity import ModelSpec

if TYPE_CHECKING:
    from treelens.signals.language_model import LanguageModel
    from treelens.signals.model import Model

# A Hugging Face name, a folder, or (network, tokenizer).
ModelArgument: TypeAlias = PathLike | tuple[Any, Any]


class ModelSource:
    def __init__(
        self,
        model: ModelArgument,
        revision: str | None = None,
        trust_remote_code: bool = False,
        precision: str = PRECISION,
        device: str = DEVICE,
        random_seed: int | None = None,
    ) -> None:
        self.in_memory: tuple[Any, Any] | None = None
        if isinstance(model, tuple | list) and len(model) == 2:
            if (revision, precision, device) != (None, PRECISION, DEVICE):
                raise TreelensError(
                    "a loaded model is read as it is: give no revision, precision or device"
                )
            self.in_memory, model = (model[0], model[1]), ""
        elif not isinstance(model, str | os.PathLike):
            raise TreelensError("give a model as a name, a folder, or (network, tokenizer)")
        self.spec = ModelSpec(
            str(model), revision, trust_remote_code, precision, random_seed, str(device)
        )

    @contextmanager
    def open(self) -> Iterator["Model"]:
        """A model in memory is borrowed anew each time, so that its current weights are read."""
        if self.in_memory is None:
            yield self._loaded
            return
        from treelens.signals.borrowing import borrow_model

        with borrow_model(*self.in_memory) as model:
            yield model

    @contextmanager
    def open_language_model(self) -> Iterator["LanguageModel"]:
        from treelens.signals.language_model import borrow_language_model, load_language_model

        if self.in_memory is None:
            yield load_language_model(self.spec)
            return
        with borrow_language_model(*self.in_memory) as model:
            yield model

    @cached_property
    def _loaded(self) -> "Model":
        # A folder may be saved over between two calls, so only a hub's model is kept.
        is_folder = Path(self.spec.name).expanduser().is_dir()
        return _load(self.spec) if is_folder else _load_and_keep(self.spec)


def _load(spec: ModelSpec) -> "Model":
    from treelens.signals.model import load_model

    return load_model(spec)


_load_and_keep = lru_cache(maxsize=1)(_load)
