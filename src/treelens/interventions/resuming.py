"""Running a network again from one block on, since those below a change give what they gave."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_map_only

from treelens.models.engine import Engine
from treelens.models.model import Model
from treelens.signals.queries import can_pack

# For each model and block, whether a pass was shown to give the same when it starts there.
_proofs: WeakKeyDictionary[Engine, dict[int, bool]] = WeakKeyDictionary()


class Resumer:
    """Skips a network's first blocks, if it has a plain list of them, as ALBERT has not."""

    def __init__(self, model: Model) -> None:
        self._model = model
        blocks = model.sites.blocks
        self._blocks = blocks if len(blocks) == model.info.depth else []

    def latest_start(self, layer: int) -> int:
        """The last block up to this one at which a pass can start. It may run the model."""
        layer = max(0, min(layer, len(self._blocks) - 1))
        if self._model.engine.is_plain_bert or can_pack(self._model):
            return layer
        proofs = _proofs.setdefault(self._model.engine, {0: True})
        for start in range(layer, 0, -1):
            if start not in proofs:
                proofs[start] = self._gives_the_same_from(start)
            if proofs[start]:
                return start
        return 0

    @contextmanager
    def recording(self) -> Iterator[list[Any]]:
        """Wrap one pass. The list gets each block's output."""
        outputs: list[Any] = []

        def keep(_: nn.Module, __: Any, output: Any) -> None:
            outputs.append(output)

        with ExitStack() as hooks:
            for block in self._blocks:
                hooks.enter_context(block.register_forward_hook(keep))
            yield outputs

    @contextmanager
    def skipping(self, outputs: Sequence[Any], copies: int = 1) -> Iterator[None]:
        """Wrap one pass, whose first blocks do not run, but give copies of these outputs."""
        with ExitStack() as patches:
            for block, output in zip(self._blocks, outputs, strict=False):
                if copies > 1:
                    output = tree_map_only(Tensor, lambda each: torch.cat([each] * copies), output)
                patches.enter_context(with_forward(block, lambda *_, kept=output, **__: kept))
            yield

    @torch.no_grad()
    def _gives_the_same_from(self, start: int) -> bool:
        """Try a start on a short input, since some blocks leave keys and values for later ones."""
        tokenizer, network = self._model.tokenizer, self._model.engine.network
        ids = torch.tensor([tokenizer.wrap(tokenizer.encode(["a", "b"]))])

        def run(given: Tensor) -> Tensor:
            given = given.to(self._model.device)
            return network(input_ids=given, attention_mask=torch.ones_like(given))[0]

        with self.recording() as outputs:
            whole = run(ids)
        run(ids.flip(1))  # whatever the blocks keep on the side is now another input's
        try:
            with self.skipping(outputs[:start]):
                return len(outputs) == len(self._blocks) and torch.allclose(run(ids), whole)
        except Exception:  # each family misses a skipped block in its own way
            return False


@contextmanager
def with_forward(module: nn.Module, forward: Callable[..., Any]) -> Iterator[None]:
    own = vars(module).get("forward")
    module.forward = forward
    try:
        yield
    finally:
        if own is None:
            del module.forward
        else:
            module.forward = own
