"""Reading a network that the user holds in memory, and giving it back as it was."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

import torch
import transformers

from treelens.errors import TreelensError
from treelens.signals.engines import GeneralEngine
from treelens.signals.fingerprint import fingerprint_network
from treelens.signals.loading import text_encoder
from treelens.signals.model import Model, describe, examine
from treelens.signals.probe import input_device


@contextmanager
def borrow_model(given: Any, pieces: Any) -> Iterator[Model]:
    with borrow_network(given, pieces) as (whole, own_pieces):
        network = text_encoder(whole)
        name = name_in_memory(whole)
        tokenizer, shape = examine(network, own_pieces, name)
        info = describe(name, None, fingerprint_network(network), shape)
        engine = GeneralEngine(network, shape.sources)
        yield Model(info, tokenizer, engine, input_device(network), shape.width)


def name_in_memory(network: Any) -> str:
    return network.name_or_path or f"{type(network).__name__} in memory"


@contextmanager
def borrow_network(given: Any, pieces: Any) -> Iterator[tuple[Any, Any]]:
    """The transformers model inside any wrappers, ready to read; and a copy of the tokenizer."""
    modules = list(given.modules()) if isinstance(given, torch.nn.Module) else []
    network: Any = next((m for m in modules if isinstance(m, transformers.PreTrainedModel)), None)
    if network is None or not isinstance(pieces, transformers.PreTrainedTokenizerBase):
        raise TreelensError("give a loaded model as (network, tokenizer), both from transformers")
    if getattr(getattr(given, "active_peft_config", None), "is_prompt_learning", False):
        raise TreelensError("this model's adapter adds virtual tokens, which are no words")
    configs: list[Any] = [module.config for module in modules if hasattr(module, "config")]
    configs = [own for own in configs if isinstance(own, transformers.PreTrainedConfig)]
    # Some models draw random numbers even when they are not training.
    with _restoring([*modules, *configs]), torch.random.fork_rng(devices=[]):
        network.eval()
        for config in configs:
            config.use_cache = False
            config.return_dict = True
            config._attn_implementation_internal = "eager"
        if hasattr(network.base_model, "set_attention_type"):
            network.base_model.set_attention_type("original_full")
        # A call sets a fast tokenizer's padding and truncation.
        yield network, deepcopy(pieces)


@contextmanager
def _restoring(objects: list[Any]) -> Iterator[None]:
    """Put back each object's attributes, and what its dicts held: hooks, buffers and children.

    transformers leaves hooks of its own on a model that was once asked for its attention.
    """
    attributes = [(vars(own), dict(vars(own))) for own in objects]
    inner = [(v, dict(v)) for _, own in attributes for v in own.values() if isinstance(v, dict)]
    try:
        yield
    finally:
        for live, saved in (*attributes, *inner):
            if live.keys() != saved.keys() or any(live[key] is not saved[key] for key in saved):
                live.clear()
                live.update(saved)
