"""Running a network for its attention or its states, and for nothing else."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, Protocol

import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

from treelens.errors import TreelensError
from treelens.signals.bert_engine import BertEngine, is_plain_bert
from treelens.signals.linear import Int8Linear, MakeLinear, fastest_linear
from treelens.signals.probe import Shape, is_unmodified

# Their forward pass changes nothing in the network. Others may, as ESM does in its rotary cache.
STATELESS_FAMILIES = ("gemma2", "gpt2", "gpt_neox", "llama", "mistral", "olmo2", "qwen2", "qwen3")

Outputs = tuple[Any, ...]
# The hooks serve every thread, so each pass leaves its own reader here.
_reader: ContextVar[Callable[[nn.Module, Outputs], Outputs] | None] = ContextVar(
    "reader", default=None
)


class Engine(Protocol):
    # Whether two threads may run it at once, on a CPU.
    concurrent: bool

    def read(
        self,
        ids: Tensor,
        mask: Tensor,
        layers: int,
        on_attention: Callable[[Tensor], None],
        on_state: Callable[[Tensor], None] | None = None,
    ) -> None:
        """One pass, which hands over each result as it is made, and keeps none.

        on_attention gets (batch, heads, pieces, pieces), for the first `layers` that have it.
        on_state gets (batch, pieces, width), for the embeddings and then for every block.
        """

    def states(self, ids: Tensor, layers: Sequence[int]) -> Tensor:
        """The mean of these layers' outputs, for unpadded input: (batch, pieces, width)."""


def build_engine(network: Any, shape: Shape, int8: bool = False) -> Engine:
    """It changes the network, which must therefore be treelens's own."""
    make_linear: MakeLinear = Int8Linear if int8 else fastest_linear
    if is_plain_bert(network):
        shape.sources.clear()  # they would keep the original weights alive
        return BertEngine(network, make_linear)
    speed_up_linear_layers(network, make_linear)
    is_stateless = network.config.model_type in STATELESS_FAMILIES and is_unmodified(network)
    return GeneralEngine(network, shape.sources, concurrent=is_stateless and _on_cpu(network))


class _Enough(Exception):
    """Stops a forward pass once the layers that are read have run."""


def _pass_to_reader(module: nn.Module, _: Any, output: Outputs) -> Outputs | None:
    reader = _reader.get()
    return reader(module, output) if reader else None


class GeneralEngine:
    """Any architecture, through its own forward pass. It leaves hooks on the network."""

    def __init__(
        self, network: Any, sources: dict[nn.Module, int], concurrent: bool = False
    ) -> None:
        self._network, self._sources, self.concurrent = network, sources, concurrent
        for module in sources:
            module.register_forward_hook(_pass_to_reader, prepend=True)

    def read(
        self,
        ids: Tensor,
        mask: Tensor,
        layers: int,
        on_attention: Callable[[Tensor], None],
        on_state: Callable[[Tensor], None] | None = None,
    ) -> None:
        seen = 0

        def hand_over(module: nn.Module, output: Outputs) -> Outputs:
            nonlocal seen
            place, seen = self._sources[module], seen + 1
            if seen <= layers:
                on_attention(output[place])
            if seen == layers and not on_state:
                raise _Enough
            # The network would keep each layer's attention until the end of its pass.
            return (*output[:place], output[place].new_empty(0), *output[place + 1 :])

        token = _reader.set(hand_over)
        try:
            with suppress(_Enough):
                output = self._network(
                    input_ids=ids,
                    attention_mask=mask.long(),
                    output_attentions=True,
                    output_hidden_states=on_state is not None,
                )
                if not self._sources:
                    for attention in [a for a in output.attentions if a is not None][:layers]:
                        on_attention(attention)
                if on_state:
                    for state in output.hidden_states:
                        on_state(state)
        finally:
            _reader.reset(token)

    def states(self, ids: Tensor, layers: Sequence[int]) -> Tensor:
        mask = torch.ones_like(ids)
        output = self._network(input_ids=ids, attention_mask=mask, output_hidden_states=True)
        outputs = [output.hidden_states[1 + layer].to(ids.device).float() for layer in layers]
        if len({own.shape for own in outputs}) > 1:
            raise TreelensError(
                f"layers {', '.join(map(str, layers))} of this model differ in width, so they have "
                "no mean: choose others"
            )
        return torch.stack(outputs).mean(0)


def speed_up_linear_layers(network: Any, make_linear: MakeLinear) -> None:
    # A packed copy doubles the weights' memory, which only a small model can afford.
    is_large = network.num_parameters(exclude_embeddings=True) > 2e8
    if not _on_cpu(network) or (is_large and make_linear is fastest_linear):
        return
    for module in network.modules():
        # Only `forward` is replaced, since some architectures read their layers' weights.
        # The exact types: an adapter's layer is also called Linear, and shows the base's weight.
        if type(module) in (nn.Linear, Conv1D):
            weight = module.weight.T if type(module) is Conv1D else module.weight
            module.forward = make_linear(weight, module.bias).forward


def _on_cpu(network: Any) -> bool:
    return all(weight.device.type == "cpu" for weight in network.parameters())
