"""Running a network for its attention or its states, and for nothing else."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Protocol

import torch
from torch import Tensor, nn
from torch.nn import functional

from treelens.errors import TreelensError
from treelens.signals.linear import Int8Linear, MakeLinear, PlainLinear, fastest_linear

_BERT_CLASSES = ("BertModel", "RobertaModel", "XLMRobertaModel", "CamembertModel")


class Engine(Protocol):
    # Whether two threads may run it at once, on a CPU.
    concurrent: bool

    def attention(self, ids: Tensor, mask: Tensor, layers: int) -> Tensor:
        """The first `layers` layers' attention: (batch, layers × heads, pieces, pieces)."""

    def states(self, ids: Tensor, layers: Sequence[int]) -> Tensor:
        """The mean of these layers' outputs, for unpadded input: (batch, pieces, width)."""


def build_engine(network: Any, int8: bool = False) -> Engine:
    """The network is taken apart, so that its weights are not held twice."""
    config = network.config
    is_plain_bert = (
        type(network).__name__ in _BERT_CLASSES
        and type(network).__module__.startswith("transformers.models.")
        and config.hidden_act == "gelu"
        and not config.is_decoder
    )
    engine = BertEngine if is_plain_bert else GeneralEngine
    return engine(network, Int8Linear if int8 else fastest_linear)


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
    """BERT's and RoBERTa's layers, with fused operations, stopped where the last reader stops."""

    def __init__(self, network: Any, make_linear: MakeLinear) -> None:
        self.concurrent: bool = network.device.type == "cpu"
        self._embed = network.embeddings
        originals = network.encoder.layer
        self._layers = []
        while len(originals):
            self._layers.append(_BertLayer(originals[0], len(originals) == 1, make_linear))
            del originals[0]

    def attention(self, ids: Tensor, mask: Tensor, layers: int) -> Tensor:
        states = self._embed(input_ids=ids).flatten(0, 1)
        padding = torch.where(mask, 0.0, -torch.inf).to(states.dtype)[:, None, None, :]
        found = []
        for depth, layer in enumerate(self._layers[:layers], 1):
            parts = layer.split_heads(states, len(ids), is_last=depth == layers).contiguous()
            logits = torch.add(padding, parts[0] @ parts[1].transpose(2, 3), alpha=layer.scale)
            found.append(logits.softmax(-1))
            if depth < layers:
                states = layer.finish(states, found[-1] @ parts[2])
        return torch.cat(found, dim=1)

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


class _Enough(Exception):
    """Stops a forward pass once the layers that are read have run."""


class GeneralEngine:
    """Any architecture, through its own forward pass."""

    def __init__(self, network: Any, make_linear: MakeLinear) -> None:
        self.concurrent = False  # hooks and caches are shared between calls
        self._network = network
        _speed_up_linear_layers(network, make_linear)
        self._sources = self._find_attention_sources()

    def attention(self, ids: Tensor, mask: Tensor, layers: int) -> Tensor:
        if not self._sources:
            output = self._network(
                input_ids=ids, attention_mask=mask.long(), output_attentions=True
            )
            return torch.cat(output.attentions[:layers], dim=1)
        found: list[Tensor] = []

        def keep(module: nn.Module, _: Any, output: Any) -> None:
            found.append(output[self._sources[module]])
            if len(found) == layers:
                raise _Enough

        hooks = [module.register_forward_hook(keep) for module in self._sources]
        try:
            with suppress(_Enough):
                self._network(input_ids=ids, attention_mask=mask.long(), output_attentions=True)
        finally:
            for hook in hooks:
                hook.remove()
        return torch.cat(found, dim=1)

    def states(self, ids: Tensor, layers: Sequence[int]) -> Tensor:
        mask = torch.ones_like(ids)
        output = self._network(input_ids=ids, attention_mask=mask, output_hidden_states=True)
        outputs = [output.hidden_states[1 + layer].float() for layer in layers]
        if len({own.shape for own in outputs}) > 1:
            raise TreelensError(
                f"layers {', '.join(map(str, layers))} of this model differ in width, so they have "
                "no mean: choose others"
            )
        return torch.stack(outputs).mean(0)

    def _find_attention_sources(self) -> dict[nn.Module, int]:
        """The innermost modules that return the attention, each with its place in their output.

        Empty if some layer's attention cannot be traced; the whole network then runs.
        """
        returned: list[tuple[nn.Module, tuple[Any, ...]]] = []

        def record(module: nn.Module, _: Any, output: Any) -> None:
            if isinstance(output, tuple):
                returned.append((module, output))

        hooks = [module.register_forward_hook(record) for module in self._network.modules()]
        ids = torch.ones(1, 3, dtype=torch.long, device=self._network.device)
        attentions = self._network(input_ids=ids, output_attentions=True).attentions
        for hook in hooks:
            hook.remove()
        sources = {}
        for attention in attentions:
            places = [(m, i) for m, out in returned for i, x in enumerate(out) if x is attention]
            if not places:
                return {}
            sources[places[0][0]] = places[0][1]
        return sources


def _speed_up_linear_layers(network: Any, make_linear: MakeLinear) -> None:
    # A packed copy doubles the weights' memory, which only a small model can afford.
    is_large = network.num_parameters(exclude_embeddings=True) > 2e8
    if network.device.type != "cpu" or (is_large and make_linear is fastest_linear):
        return
    for module in network.modules():
        # Only `forward` is replaced, since some architectures read their layers' weights.
        if (kind := type(module).__name__) in ("Linear", "Conv1D"):
            weight = module.weight if kind == "Linear" else module.weight.T
            module.forward = make_linear(weight, module.bias).forward
