"""A model with its language-model head, whose attention heads can be switched off."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from treelens.errors import TreelensError
from treelens.signals.borrowing import borrow_network, name_in_memory
from treelens.signals.engines import speed_up_linear_layers
from treelens.signals.fingerprint import Fingerprints
from treelens.signals.identity import ModelInfo, ModelSpec
from treelens.signals.linear import Int8Linear, fastest_linear
from treelens.signals.loading import Checkpoint, MissingWeights, text_encoder
from treelens.signals.model import describe, examine, window

# What the families call the projection that mixes the heads' outputs.
_PROJECTIONS = ("o_proj", "out_proj", "c_proj", "out_lin", "Wo", "o", "dense", "output.dense")
_OTHER_TASKS = ("Classification", "QuestionAnswering", "MultipleChoice")
_NO_HEAD = "has no language-model head, so it gives no probabilities to compare"


@dataclass(frozen=True)
class LanguageModel:
    info: ModelInfo
    network: Any
    tokenizer: Any
    start: tuple[int, ...]
    window: int
    projections: Sequence[nn.Module]

    @contextmanager
    def without(self, heads: Sequence[tuple[int, int]]) -> Iterator[None]:
        """These heads' outputs are zero, before each block's output projection."""
        info = self.info
        keep = torch.ones(info.layers * info.heads)
        keep[[info.index(*head) for head in heads]] = 0
        # Calls are counted, since ALBERT runs one module as every layer.
        calls = count()

        def silence(_: nn.Module, inputs: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
            own = keep.view(info.layers, info.heads, 1)[next(calls) % info.layers].to(inputs[0])
            return ((inputs[0].unflatten(-1, (info.heads, -1)) * own).flatten(-2), *inputs[1:])

        hooks = [module.register_forward_pre_hook(silence) for module in self.projections]
        try:
            yield
        finally:
            for hook in hooks:
                hook.remove()


def load_language_model(spec: ModelSpec) -> LanguageModel:
    checkpoint = Checkpoint(spec)
    config = checkpoint.config
    _refuse_other_tasks(spec.name, config, config.architectures or [])
    is_masked = type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING
    is_masked = is_masked and not getattr(config, "is_decoder", False)
    loader = transformers.AutoModelForMaskedLM if is_masked else transformers.AutoModelForCausalLM
    try:
        network = checkpoint.network(loader)
    except MissingWeights as error:
        raise TreelensError(f"{spec.name} {_NO_HEAD}, or is damaged ({error})") from None
    model = _assemble(network, checkpoint.tokenizer(), checkpoint.name, checkpoint.revision)
    with torch.no_grad():
        speed_up_linear_layers(network, Int8Linear if spec.precision == "int8" else fastest_linear)
    return model


@contextmanager
def borrow_language_model(given: Any, pieces: Any) -> Iterator[LanguageModel]:
    with borrow_network(given, pieces) as (network, tokenizer):
        name = name_in_memory(network)
        _refuse_other_tasks(name, network.config, [type(network).__name__])
        if network.get_output_embeddings() is None:
            raise TreelensError(f"{name} {_NO_HEAD}")
        yield _assemble(network, tokenizer, name, None)


def _refuse_other_tasks(name: str, config: Any, architectures: Sequence[str]) -> None:
    if config.is_encoder_decoder:
        raise TreelensError(
            f"{name} is an encoder and decoder: ablation needs a masked or causal model"
        )
    # A head tied to the embeddings would load, but no longer fits what was trained for the task.
    if any(own.endswith(_OTHER_TASKS) for own in architectures):
        raise TreelensError(f"{name} {_NO_HEAD}: it is a {architectures[0]}")


def _assemble(network: Any, tokenizer: Any, name: str, revision: str | None) -> LanguageModel:
    encoder = text_encoder(network)
    words, shape = examine(encoder, tokenizer, name)
    if not shape.causal and tokenizer.mask_token_id is None:
        raise TreelensError(f"{name} is not causal, and its tokenizer has no mask token")
    owners = {child: parent for parent in encoder.modules() for child in parent.children()}
    projections = [_projection(source, owners[source]) for source in shape.sources]
    if not projections or None in projections:
        raise TreelensError(f"treelens cannot find where {name} mixes its heads' outputs")
    info = describe(name, revision, Fingerprints("", ""), shape)
    return LanguageModel(
        info, network, tokenizer, words.prefix, window(encoder, tokenizer), projections
    )


def _projection(attention: nn.Module, owner: nn.Module) -> Any:
    """Most families have it inside the attention's module, and BERT's beside it."""
    for module in (attention, owner):
        inside = dict(module.named_modules())
        if found := [inside[name] for name in _PROJECTIONS if name in inside]:
            return found[0]
    return None
