"""Putting a saved PEFT adapter on a network."""

from pathlib import Path
from typing import Any


def add_adapter(network: Any, folder: Path) -> None:
    """The adapter may have been trained under a task head that `network` lacks.

    transformers' own loader then matches no weight's name, and leaves the base model as it was.
    """
    import peft  # slow to import

    config: Any = peft.PeftConfig.from_pretrained(str(folder))
    if config.is_prompt_learning:
        raise ValueError("its adapter adds virtual tokens, which are no words")
    config.modules_to_save = config.task_type = None
    children = dict(network.named_children())
    prefix = f"{network.base_model_prefix}."
    weights = {}
    for saved, weight in peft.load_peft_weights(str(folder), device="cpu").items():
        bare = saved.removeprefix("base_model.model.")
        names = (bare, bare.removeprefix(prefix), prefix + bare)
        if name := next(
            (candidate for candidate in names if candidate.split(".")[0] in children), None
        ):
            weights[name] = weight
    adapted = {name: weight for name, weight in weights.items() if name not in network.state_dict()}
    if not adapted:
        raise ValueError("no weight of its adapter belongs to the base model")
    network.load_state_dict({n: w for n, w in weights.items() if n not in adapted}, strict=False)
    peft.inject_adapter_in_model(config, network, state_dict=adapted)
    loading: Any = peft.set_peft_model_state_dict(network, adapted)
    if unused := loading.unexpected_keys:
        raise ValueError(f"{len(unused)} weights of its adapter fit nowhere, such as {unused[0]}")
