"""Reading a network that the user holds in memory, and giving it back as it was."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from typing import Any

import torch
import transformers

from treelens.errors import TreelensError
from treelens.models.fingerprint import Fingerprints, fingerprint_network
from treelens.models.folder import refuse_other_tasks, text_encoder
from treelens.models.identity import ModelSpec
from treelens.models.model import Model, assemble


@contextmanager
def borrow_model(
    given: Any, pieces: Any, spec: ModelSpec, with_head: bool, identify: bool = True
) -> Iterator[Model]:
    """`given` is a transformers model, inside any wrappers. To `identify` it reads every weight."""
    modules = list(given.modules()) if isinstance(given, torch.nn.Module) else []
    network: Any = next((m for m in modules if isinstance(m, transformers.PreTrainedModel)), None)
    if network is None or not isinstance(pieces, transformers.PreTrainedTokenizerBase):
        raise TreelensError("give a loaded model as (network, tokenizer), both from transformers")
    if getattr(getattr(given, "active_peft_config", None), "is_prompt_learning", False):
        raise TreelensError("this model's adapter adds virtual tokens, which are no words")
    spec = replace(spec, name=network.name_or_path or f"{type(network).__name__} in memory")
    if with_head:
        refuse_other_tasks(spec.name, network.config, [type(network).__name__])
    configs: list[Any] = [module.config for module in modules if hasattr(module, "config")]
    configs = [
        own_config
        for own_config in configs
        if isinstance(own_config, transformers.PreTrainedConfig)
    ]
    # Some models draw random numbers even when they are not training.
    with _restoring([*modules, *configs]), torch.random.fork_rng(devices=[]):
        network.eval()
        for config in configs:
            config.use_cache = False
            config.return_dict = True
            config._attn_implementation_internal = "eager"
        if hasattr(network.base_model, "set_attention_type"):
            network.base_model.set_attention_type("original_full")
        prints = fingerprint_network(text_encoder(network)) if identify else Fingerprints("", "")
        # A copy, since a call sets a fast tokenizer's padding and truncation.
        yield assemble(network, deepcopy(pieces), spec, prints, with_head)


@contextmanager
def _restoring(objects: list[Any]) -> Iterator[None]:
    """Put back each object's attributes, and what its dicts held: hooks, buffers and children.

    transformers leaves hooks of its own on a model that was once asked for its attention.
    """
    attributes = [(vars(owner), dict(vars(owner))) for owner in objects]
    values = (value for _, saved in attributes for value in saved.values())
    inner = [(value, dict(value)) for value in values if isinstance(value, dict)]
    try:
        yield
    finally:
        for live, saved in (*attributes, *inner):
            if live.keys() != saved.keys() or any(live[key] is not saved[key] for key in saved):
                live.clear()
                live.update(saved)
