"""The model that a call names. It loads only when needed, since torch takes seconds to import."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from treelens.defaults import DEVICE, PRECISION, START
from treelens.errors import TreelensError
from treelens.files import PathLike
from treelens.memo import digest_of
from treelens.models.identity import ModelSpec

if TYPE_CHECKING:
    from treelens.models.model import Model

# A Hugging Face name, a folder, or (network, tokenizer).
ModelArgument: TypeAlias = PathLike | tuple[Any, Any]


class ModelSource:
    """By default the results of a model's files are cached, and those of one in memory are not."""

    def __init__(
        self,
        model: ModelArgument,
        revision: str | None = None,
        trust_remote_code: bool = False,
        precision: str = PRECISION,
        device: str = DEVICE,
        cache: bool | None = None,
        start: str = START,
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
            str(model), revision, trust_remote_code, precision, random_seed, str(device), start
        )
        self._cache = self.in_memory is None if cache is None else cache
        self._loaded: dict[bool, Model] = {}

    @contextmanager
    def open(self, with_head: bool = False) -> Iterator["Model"]:
        """A model in memory is borrowed anew each time, so that its current weights are read."""
        if self.in_memory is not None:
            from treelens.models.borrowing import borrow_model

            with borrow_model(*self.in_memory, self.spec, with_head) as model:
                yield self._with_cache_key(model)
            return
        if with_head not in self._loaded:
            # A folder may be saved over between two calls, so only a hub's model is kept.
            is_folder = Path(self.spec.name).expanduser().is_dir()
            model = (_load if is_folder else _load_and_keep)(self.spec, with_head)
            self._loaded[with_head] = self._with_cache_key(model)
        yield self._loaded[with_head]

    def _with_cache_key(self, model: "Model") -> "Model":
        if not self._cache:
            return model
        from treelens.models.fingerprint import fingerprint_settings

        settings = [fingerprint_settings(model.engine), model.precision, model.device.type]
        wrapping = [model.tokenizer.wrap([]), model.tokenizer.room]
        return replace(model, cache_key=digest_of([model.info.digest, settings, wrapping]))


def _load(spec: ModelSpec, with_head: bool) -> "Model":
    from treelens.models.model import load_model

    return load_model(spec, with_head)


_load_and_keep = lru_cache(maxsize=1)(_load)
