"""Running a network again from one layer on, since those below a change give what they gave."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_map_only


class Resumer:
    """It skips nothing where the network has no plain list of blocks, as ALBERT has none."""

    def __init__(self, network: Any, sources: dict[nn.Module, int], may_share: bool) -> None:
        lists = (module for module in network.modules() if isinstance(module, nn.ModuleList))
        fitting = (
            list(blocks)
            for blocks in lists
            if len(blocks) == len(sources) == getattr(network.config, "num_hidden_layers", None)
            and all(
                source in block.modules() for source, block in zip(sources, blocks, strict=True)
            )
        )
        # In some decoders a block also leaves keys and values for later ones.
        self._blocks: list[nn.Module] = [] if may_share else next(fitting, [])
        self._outputs: list[Any] = []

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Around one pass."""
        self._outputs = []
        with ExitStack() as hooks:
            for block in self._blocks:
                keep = block.register_forward_hook(
                    lambda _, __, output: self._outputs.append(output)
                )
                hooks.enter_context(keep)
            yield

    @contextmanager
    def resuming(self, layer: int, copies: int = 1) -> Iterator[int]:
        """Around a pass over so many copies of the recorded input.

        It gives the count of skipped layers.
        """
        skipped = self._blocks[:layer] if len(self._outputs) == len(self._blocks) else []
        with ExitStack() as patches:
            for block, output in zip(skipped, self._outputs, strict=False):
                if copies > 1:
                    output = tree_map_only(Tensor, lambda each: torch.cat([each] * copies), output)
                patches.enter_context(
                    patch.object(block, "forward", lambda *_, kept=output, **__: kept)
                )
            yield len(skipped)
