"""Faster layers for a network on a CPU, put in the place of its own."""

from functools import partial
from typing import Any

from torch import Tensor, nn
from torch.nn import functional
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

from treelens.models.linear import (
    MakeLinear,
    PackedLinear,
    UnpackedLinear,
    fastest_linear,
    needs_widening,
)
from treelens.models.shape import is_unmodified

_BERT_CLASSES = ("BertModel", "RobertaModel", "XLMRobertaModel", "CamembertModel")
# A packed copy doubles the weights' memory, which only a small model can afford.
_MOST_WEIGHTS_TO_COPY = 2e8


def is_plain_bert(network: Any) -> bool:
    is_bert = type(network).__name__ in _BERT_CLASSES and not network.config.is_decoder
    return is_bert and network.config.hidden_act == "gelu" and is_unmodified(network)


def speed_up(whole: Any, make_linear: MakeLinear) -> None:
    """Replace the layers' `forward` methods and no module, so that each can still be hooked."""
    is_large = whole.num_parameters(exclude_embeddings=True) > _MOST_WEIGHTS_TO_COPY
    if is_plain_bert(whole.base_model):
        for layer in whole.base_model.encoder.layer:
            _fuse(layer, make_linear)
    for module in whole.modules():
        if type(module) is NewGELUActivation:  # the same formula, in one step and not eight
            module.forward = partial(functional.gelu, approximate="tanh")
    if is_large and make_linear is fastest_linear and not needs_widening(whole.dtype):
        # XLM-R is large only by its vocabulary, onto which a pass projects a few positions.
        projection = whole.get_output_embeddings() if is_plain_bert(whole.base_model) else None
        if type(projection) is nn.Linear:
            unpacked = UnpackedLinear(projection.weight, projection.bias)
            projection.forward = unpacked.forward  # type: ignore[method-assign, assignment]
        return
    # PEFT adds to these layers' weights for the length of each pass, so a copy would miss it.
    adapted = {
        inner
        for wrapper in whole.modules()
        if type(wrapper).__name__ == "ParamWrapper"
        for inner in wrapper.modules()
    }
    for module in set(whole.modules()) - adapted:
        # The exact types: an adapter's layer is also called Linear, and shows the base's weight.
        if type(module) in (nn.Linear, Conv1D) and module.weight is not None:
            weight = module.weight.T if type(module) is Conv1D else module.weight
            module.forward = make_linear(weight, module.bias).forward


def _fuse(layer: Any, make_linear: MakeLinear) -> None:
    """Fuse a BERT layer's steps. Nothing else reads its weights, so the originals are let go."""

    def take(module: Any) -> Any:
        linear = make_linear(module.weight, module.bias)
        module.weight = None
        if isinstance(linear, PackedLinear):
            linear.plain = None
        return linear

    attention = layer.attention.self
    for module in (attention.query, attention.key, attention.value):
        module.forward = take(module).forward
    layer.intermediate.forward = take(layer.intermediate.dense).gelu
    for output in (layer.attention.output, layer.output):
        linear = take(output.dense)
        output.dense.forward = linear.forward
        output.forward = partial(_add_and_normalise, output, linear)


def _add_and_normalise(output: Any, linear: Any, inputs: Tensor, residual: Tensor) -> Tensor:
    # The fused product would pass a hook by.
    if is_hooked(output.dense):
        return output.LayerNorm(output.dense(inputs) + residual)
    return output.LayerNorm(linear.add(inputs, residual))


def is_hooked(module: nn.Module) -> bool:
    return bool(module._forward_hooks or module._forward_pre_hooks)
