"""BERT's and RoBERTa's layers, with fused operations, stopped where the last reader stops."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from treelens.signals.linear import MakeLinear, PlainLinear
from treelens.signals.probe import is_unmodified

_BERT_CLASSES = ("BertModel", "RobertaModel", "XLMRobertaModel", "CamembertModel")


def is_plain_bert(network: Any) -> bool:
    return (
        type(network).__name__ in _BERT_CLASSES
        and is_unmodified(network)
        and network.config.hidden_act == "gelu"
        and not network.config.is_decoder
    )


class _BertLayer:
    def __init__(self, layer: Any, is_last: bool, make_linear: MakeLinear) -> None:
        def join(*parts: nn.Linear) -> PlainLinear:
            weight = torch.cat([part.weight for part in parts])
            return make_linear(weight, torch.cat([part.bias for part in parts]))

        attention = layer.attention.self
        self.heads: int = attention.num_attention_heads
        self.scale: float = attention.attention_head_size**-0.5
        self.project = join(attention.query, attention.key, attention.value)
        self.project_last = join(attention.query, attention.key) if is_last else self.project
        self.mix = join(layer.attention.output.dense)
        self.mix_norm = layer.attention.output.LayerNorm
        self.expand = join(layer.intermediate.dense)
        self.contract = join(layer.output.dense)
        self.output_norm = layer.output.LayerNorm

    def split_heads(self, states: Tensor, batch: int, is_last: bool = False) -> Tensor:
        """Queries, keys and perhaps values: (2 or 3, batch, heads, pieces, head width)."""
        projected = (self.project_last if is_last else self.project)(states)
        shape = (batch, len(states) // batch, -1, self.heads, states.shape[1] // self.heads)
        return projected.view(shape).permute(2, 0, 3, 1, 4)

    def finish(self, states: Tensor, context: Tensor) -> Tensor:
        states = self.mix_norm(self.mix.add(context.transpose(1, 2).reshape(states.shape), states))
        return self.output_norm(self.contract.add(self.expand.gelu(states), states))


class BertEngine:
    """The network is taken apart, so that its weights are not held twice."""

    def __init__(self, network: Any, make_linear: MakeLinear) -> None:
        self.concurrent: bool = network.device.type == "cpu"
        self._embed = network.embeddings
        originals = network.encoder.layer
        self._layers = []
        while len(originals):
            self._layers.append(_BertLayer(originals[0], len(originals) == 1, make_linear))
            del originals[0]

    def read(
        self,
        ids: Tensor,
        mask: Tensor,
        layers: int,
        on_attention: Callable[[Tensor], None],
        on_state: Callable[[Tensor], None] | None = None,
    ) -> None:
        states = self._embed(input_ids=ids).flatten(0, 1)
        padding = torch.where(mask, 0.0, -torch.inf).to(states.dtype)[:, None, None, :]
        for depth, layer in enumerate(self._layers, 1):
            is_last = depth == layers and not on_state
            parts = layer.split_heads(states, len(ids), is_last).contiguous()
            logits = torch.add(padding, parts[0] @ parts[1].transpose(2, 3), alpha=layer.scale)
            attention = logits.softmax(-1)
            if depth <= layers:
                on_attention(attention)
            if is_last:
                return
            if on_state:
                on_state(states.view(*ids.shape, -1))
            states = layer.finish(states, attention @ parts[2])
        if on_state:
            on_state(states.view(*ids.shape, -1))

    def states(self, ids: Tensor, layers: Sequence[int]) -> Tensor:
        states = self._embed(input_ids=ids).flatten(0, 1)
        total = torch.zeros_like(states, dtype=torch.float32)
        for depth, layer in enumerate(self._layers[: max(layers) + 1]):
            queries, keys, values = layer.split_heads(states, len(ids))
            context = functional.scaled_dot_product_attention(queries, keys, values)
            states = layer.finish(states, context)
            if depth in layers:
                total += states
        return total.view(*ids.shape, -1) / len(layers)
