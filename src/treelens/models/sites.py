"""Reading or changing what a pass computes: a head's output, an MLP's, or a block's input."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from treelens.errors import TreelensError, Unanswerable
from treelens.models.identity import ModelInfo

# What the families call the projection that mixes the heads, and the last layer of an MLP.
_PROJECTIONS = ("o_proj", "out_proj", "c_proj", "out_lin", "Wo", "o", "dense", "output.dense")
_MLPS = (
    *("mlp.dense_4h_to_h", "ffn.down_proj", "mlp", "feed_forward", "block_sparse_moe"),
    *("output.dense", "ffn_output", "ffn", "fc2"),
)
_REFUSALS = {
    "head": "single heads of {}: it does not lay their outputs side by side before an output "
    "projection that it calls as a module",
    "mlp": "the MLPs of {}: it does not call one in each block under a name that is known",
    "state": "the states of {}: it does not pass one stream of them through a list of blocks",
}

# From a layer's number and its (batch, pieces, parts, width) values, to new values or None.
# The parts are the heads. An MLP's output and a state have one part.
Visit = Callable[[int, Tensor], Tensor | None]


class Sites:
    """The three sites of a network: `head`, `mlp` and `state`."""

    def __init__(
        self, network: Any, sources: dict[nn.Module, int], info: ModelInfo, sample: Tensor
    ) -> None:
        self._network, self._sources, self._info, self._sample = network, sources, info, sample
        self._owners = {child: owner for owner in network.modules() for child in owner.children()}
        self._heads_are_sound: bool | None = None

    @contextmanager
    def visiting(self, visits: Mapping[str, Visit], skipped: int = 0) -> Iterator[None]:
        """In each pass within this block, every site's visit is called once for each layer.

        Gradients flow through what a visit returns. The passes must run one at a time.
        `skipped` counts the first layers that a `Resumer` leaves out. Call `check_heads` before
        heads are changed.
        """
        with ExitStack() as hooks:
            for site, visit in visits.items():
                hooks.enter_context(self._hooked(site, visit, skipped))
            yield

    @contextmanager
    def keeping_attention(self) -> Iterator[list[Tensor]]:
        """The list gets each layer's attention, still joined to the graph of its pass."""
        kept: list[Tensor] = []

        def keep(module: nn.Module, _: Any, output: tuple[Tensor, ...]) -> None:
            kept.append(output[self._sources[module]])

        with ExitStack() as hooks:
            for module in self._sources:
                hooks.enter_context(module.register_forward_hook(keep, prepend=True))
            yield kept

    @contextmanager
    def _hooked(self, site: str, visit: Visit, skipped: int = 0) -> Iterator[None]:
        info = self._info
        layers = info.attention_layers if site == "head" else list(range(info.depth))
        parts = info.heads if site == "head" else 1
        # The layers that this pass has yet to run. ALBERT runs one module as every layer.
        pending: list[int] = []
        shape: list[int] = []

        def start_pass(_: nn.Module, arguments: Any, keywords: dict[str, Any]) -> None:
            # A skipped block is still handed its input.
            pending[:] = layers if site == "state" else layers[skipped:]
            shape[:] = (arguments[0] if arguments else keywords["input_ids"]).shape[:2]

        def visited(values: Tensor) -> Tensor:
            # Some MLPs see the batch and its pieces as one axis.
            fits = list(values.shape[:-1]) in (shape, [math.prod(shape)])
            if not pending or not fits or values.shape[-1] % parts:
                raise self._refusal(site)
            changed = visit(pending.pop(0), values.reshape(*shape, parts, -1))
            return values if changed is None else changed.reshape(values.shape)

        def change_input(_: nn.Module, arguments: Any, keywords: dict[str, Any]) -> Any:
            if arguments:
                return (visited(arguments[0]), *arguments[1:]), keywords
            return (), keywords | {"hidden_states": visited(keywords["hidden_states"])}

        def change_output(_: nn.Module, __: Any, output: Any) -> Any:
            is_tuple = isinstance(output, tuple)
            return (visited(output[0]), *output[1:]) if is_tuple else visited(output)

        def end_pass(*_: Any) -> None:
            if pending:
                raise self._refusal(site)

        # Some heads call the decoder inside the network, and pass the network itself by.
        stack = getattr(self._network, "decoder", self._network)
        with ExitStack() as hooks:
            hooks.enter_context(stack.register_forward_pre_hook(start_pass, with_kwargs=True))
            hooks.enter_context(stack.register_forward_hook(end_pass))
            for module in self._modules(site):
                if site == "mlp":
                    hook = module.register_forward_hook(change_output)
                else:
                    hook = module.register_forward_pre_hook(change_input, with_kwargs=True)
                hooks.enter_context(hook)
            yield

    def _modules(self, site: str) -> list[nn.Module]:
        if site == "head":
            # Most families have the projection inside the attention's module, and BERT beside it.
            modules = [
                _first_named(source, _PROJECTIONS)
                or _first_named(self._owners[source], _PROJECTIONS)
                for source in self._sources
            ]
        else:
            blocks = self._blocks()
            modules = [block if site == "state" else _first_named(block, _MLPS) for block in blocks]
        if not modules or None in modules:
            raise self._refusal(site)
        return [module for module in modules if module is not None]

    def _blocks(self) -> list[nn.Module]:
        """The members of the nearest list around each attention, also those that have none."""
        blocks: list[nn.Module] = []
        for source in self._sources:
            around: Any = source
            while around is not None and not isinstance(around, nn.ModuleList):
                around = self._owners.get(around)
            blocks += around or ()
        return list(dict.fromkeys(blocks))

    def check_heads(self) -> None:
        """Refuse a model unless each head's slice depends on that head's attention alone."""
        if not self.heads_are_sound():
            raise self._refusal("head")

    def heads_are_sound(self) -> bool:
        if self._heads_are_sound is None:
            try:
                self._heads_are_sound = self._heads_lie_side_by_side()
            except Unanswerable:
                self._heads_are_sound = False
        return self._heads_are_sound

    def _heads_lie_side_by_side(self) -> bool:
        outputs: list[Tensor] = []

        def need_gradient(_: nn.Module, __: Any, output: Tensor) -> Tensor:
            return output.detach().requires_grad_().clone()

        with (
            torch.inference_mode(False),
            torch.enable_grad(),
            self._network.get_input_embeddings().register_forward_hook(need_gradient),
            self.keeping_attention() as attentions,
            self._hooked("head", lambda _, values: outputs.append(values)),
        ):
            ids = self._sample.clone()
            mask = torch.ones_like(ids)
            self._network(input_ids=ids, attention_mask=mask, output_attentions=True)
            return bool(outputs) and all(map(_follows_its_attention, outputs, attentions))

    def _refusal(self, site: str) -> TreelensError:
        return Unanswerable(f"treelens cannot change {_REFUSALS[site].format(self._info.name)}")


def _first_named(module: nn.Module, names: Sequence[str]) -> nn.Module | None:
    inside = dict(module.named_modules())
    return next((inside[name] for name in names if name in inside), None)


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
