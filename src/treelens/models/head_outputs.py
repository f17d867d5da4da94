"""Reading or changing each head's output, before its block's output projection mixes them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from treelens.errors import TreelensError, Unanswerable
from treelens.models.identity import Head, ModelInfo

# What the families call that projection.
_PROJECTIONS = ("o_proj", "out_proj", "c_proj", "out_lin", "Wo", "o", "dense", "output.dense")

# From a layer's number and its (batch, pieces, heads, head width) outputs, to new outputs or None.
Visit = Callable[[int, Tensor], Tensor | None]


class HeadOutputs:
    def __init__(
        self, network: Any, sources: dict[nn.Module, int], info: ModelInfo, sample: Tensor
    ) -> None:
        self._network, self._sources, self._info, self._sample = network, sources, info, sample
        self._is_sound: bool | None = None

    @contextmanager
    def __call__(self, visit: Visit, skipped: int = 0) -> Iterator[None]:
        """Each pass of the model in this block calls `visit` once for each layer.

        Gradients flow through what it returns. The passes must run one at a time.
        skipped: how many of the first layers a `Resumer` leaves out
        """
        self.check()
        with self._hooked(visit, skipped):
            yield

    @contextmanager
    def _hooked(self, visit: Visit, skipped: int = 0) -> Iterator[None]:
        # The layers that this pass has yet to run. ALBERT runs one module as every layer.
        pending: list[int] = []

        def start_pass(*_: Any) -> None:
            pending[:] = self._info.attention_layers[skipped:]

        def project(_: nn.Module, inputs: tuple[Tensor, ...]) -> tuple[Tensor, ...] | None:
            if not pending or inputs[0].shape[-1] % self._info.heads:
                raise self._refusal()
            changed = visit(pending.pop(0), inputs[0].unflatten(-1, (self._info.heads, -1)))
            return None if changed is None else (changed.flatten(-2), *inputs[1:])

        def end_pass(*_: Any) -> None:
            if pending:
                raise self._refusal()

        # Some heads call the decoder inside the network, and pass the network itself by.
        stack = getattr(self._network, "decoder", self._network)
        with ExitStack() as hooks:
            hooks.enter_context(stack.register_forward_pre_hook(start_pass))
            hooks.enter_context(stack.register_forward_hook(end_pass))
            for module in self._projections():
                hooks.enter_context(module.register_forward_pre_hook(project))
            yield

    def _projections(self) -> list[nn.Module]:
        """Most families have it inside the attention's module, and BERT's beside it."""
        owners = {child: owner for owner in self._network.modules() for child in owner.children()}
        found = []
        for source in self._sources:
            nearby = [dict(module.named_modules()) for module in (source, owners[source])]
            named = (inside[name] for inside in nearby for name in _PROJECTIONS if name in inside)
            found.append(next(named, None))
        if not found or None in found:
            raise self._refusal()
        return list(filter(None, found))

    def check(self) -> None:
        """Refuse a model unless each head's slice depends on that head's attention alone."""
        if not self.is_sound():
            raise self._refusal()

    def is_sound(self) -> bool:
        if self._is_sound is None:
            try:
                self._is_sound = self._heads_lie_side_by_side()
            except Unanswerable:
                self._is_sound = False
        return self._is_sound

    def _heads_lie_side_by_side(self) -> bool:
        attentions: list[Tensor] = []
        outputs: list[Tensor] = []

        def keep_attention(module: nn.Module, _: Any, output: tuple[Tensor, ...]) -> None:
            attentions.append(output[self._sources[module]])

        def need_gradient(_: nn.Module, __: Any, output: Tensor) -> Tensor:
            return output.detach().requires_grad_().clone()

        with ExitStack() as hooks, torch.inference_mode(False), torch.enable_grad():
            embeddings = self._network.get_input_embeddings()
            hooks.enter_context(embeddings.register_forward_hook(need_gradient))
            for module in self._sources:
                hooks.enter_context(module.register_forward_hook(keep_attention))
            ids = self._sample.clone()
            with self._hooked(lambda _, layer_outputs: outputs.append(layer_outputs)):
                mask = torch.ones_like(ids)
                self._network(input_ids=ids, attention_mask=mask, output_attentions=True)
            return bool(outputs) and all(map(_follows_its_attention, outputs, attentions))

    def _refusal(self) -> TreelensError:
        return Unanswerable(
            f"treelens cannot change single heads of {self._info.name}: it does not lay their "
            "outputs side by side before an output projection that it calls as a module"
        )


def _follows_its_attention(outputs: Tensor, attention: Tensor) -> bool:
    """A head whose values are all zero, as a pruned one's may be, follows no attention at all."""
    if not (outputs.requires_grad and attention.requires_grad):
        return False
    for head, output in enumerate(outputs.unbind(2)):
        total = (output * output.detach().sign()).sum()
        (gradient,) = torch.autograd.grad(total, attention, retain_graph=True, allow_unused=True)
        if gradient is None:
            return False
        followed = gradient[0].flatten(1).any(1).nonzero().flatten().tolist()
        if followed != ([head] if output.any() else []):
            return False
    return True


def replacing(heads: Sequence[Head], values: Tensor | None = None) -> Visit:
    """A visit that replaces these heads' outputs at every position.

    values: (blocks, heads, head width); zero if not given
    """

    def visit(layer: int, outputs: Tensor) -> Tensor | None:
        numbers = [head for heads_layer, head in heads if heads_layer == layer]
        if not numbers:
            return None
        changed = outputs.clone()
        width = outputs.shape[-1]
        changed[:, :, numbers] = 0 if values is None else values[layer, numbers, :width].to(outputs)
        return changed

    return visit
