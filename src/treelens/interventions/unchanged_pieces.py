"""Sparing a plain BERT the pieces that a change has not yet reached.

A change at one piece reaches the others only in the next block's attention. Until then each step
works on every piece alone, and gives what it gave under the change before.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from treelens.interventions.resuming import with_forward
from treelens.models.fast_layers import is_hooked


@contextmanager
def sparing_unchanged_pieces(network: Any, start: int) -> Iterator[None]:
    """Wrap several passes over one batch, which all begin at the block `start`."""
    blocks = network.encoder.layer[start : start + 2]
    attentions = [block.attention.self for block in blocks]
    steps = [step for each in attentions for step in (each.query, each.key, each.value)]
    steps += [blocks[0].attention.output.dense, blocks[0].intermediate, blocks[0].output]
    with ExitStack() as patches:
        for step in steps:
            patches.enter_context(with_forward(step, _Remembering(step)))
        yield


class _Remembering:
    """A step that runs only on the pieces whose input differs from that of its last call."""

    def __init__(self, step: nn.Module) -> None:
        self._forward = step.forward
        self._parts = [part for part in step.modules() if part is not step]
        self._inputs: tuple[Tensor, ...] = ()
        self._output = torch.empty(0)

    def __call__(self, *inputs: Tensor) -> Tensor:
        # A hook inside the step must see every piece, and may change what the step gives.
        if any(map(is_hooked, self._parts)):
            return self._forward(*inputs)
        if [each.shape for each in inputs] == [each.shape for each in self._inputs]:
            self._output = self._updated(inputs)
        else:
            self._output = self._forward(*inputs)
        self._inputs = inputs
        return self._output

    def _updated(self, inputs: tuple[Tensor, ...]) -> Tensor:
        differing = [(new != old).any(-1) for new, old in zip(inputs, self._inputs, strict=True)]
        changed = torch.stack(differing).any(0)
        output = self._output.clone()
        if changed.any():
            output[changed] = self._forward(*(each[changed] for each in inputs))
        return output
