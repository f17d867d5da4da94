"""Linear layers for a CPU: plain, with oneDNN's packed weights, or in int8."""

from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from treelens.errors import TreelensError
from treelens.models.devices import CPU_BATCH_PIECES, cpu_has_bfloat16


class PlainLinear(nn.Module):
    """A linear layer that can apply GELU, or add a residual, in the same call."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self.weight, self.bias = weight, bias

    def forward(self, inputs: Tensor) -> Tensor:
        return functional.linear(inputs, self.weight, self.bias)

    def gelu(self, inputs: Tensor) -> Tensor:
        return functional.gelu(self(inputs))

    def add(self, inputs: Tensor, residual: Tensor) -> Tensor:
        return self(inputs) + residual


def _packed(weight: Tensor) -> Tensor:
    return torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), CPU_BATCH_PIECES)


def _packed_product(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")


class _PackedProduct(torch.autograd.Function):
    """oneDNN's product has no gradient of its own."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, layer: "PackedLinear") -> Tensor:
        context.layer = layer
        return _packed_product(inputs, layer.weight, layer.bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return context.layer.pull_back(gradient), None


class PackedLinear(PlainLinear):
    """`plain` is the weight for gradients. Where it was let go, the first gradient unpacks it."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__(_packed(weight), bias)
        self.plain: Tensor | None = weight

    def forward(self, inputs: Tensor) -> Tensor:
        if inputs.requires_grad:
            # With more axes it would give a view, which a model could not then change in place.
            outputs = _PackedProduct.apply(inputs.reshape(-1, inputs.shape[-1]), self)
            return outputs.unflatten(0, inputs.shape[:-1]) if inputs.ndim > 1 else outputs[0]
        return _packed_product(inputs, self.weight, self.bias)

    def pull_back(self, gradient: Tensor) -> Tensor:
        if self.plain is None:
            self.plain = self.weight.to_dense()
        return gradient @ self.plain

    def gelu(self, inputs: Tensor) -> Tensor:
        if inputs.requires_grad:
            return super().gelu(inputs)
        fused = torch.ops.mkldnn._linear_pointwise
        return fused(inputs, self.weight, self.bias, "gelu", [], "none")

    def add(self, inputs: Tensor, residual: Tensor) -> Tensor:
        if inputs.requires_grad or residual.requires_grad:
            return super().add(inputs, residual)
        fused = torch.ops.mkldnn._linear_pointwise.binary
        return fused(inputs, residual, self.weight, self.bias, "add")


class UnpackedLinear(PlainLinear):
    """oneDNN's product on the weight as it is. With few rows it is up to twice as fast as MKL's."""

    def forward(self, inputs: Tensor) -> Tensor:
        if inputs.requires_grad or inputs.dtype != torch.float32 or not can_pack(inputs.dtype):
            return super().forward(inputs)
        return _packed_product(inputs, self.weight, self.bias)


class _WideProduct(torch.autograd.Function):
    """A product in float32 that keeps only the narrow weight for the backward pass."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        context.weight = weight
        wide_bias = None if bias is None else bias.float()
        return functional.linear(inputs.float(), weight.float(), wide_bias).to(inputs.dtype)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return (gradient.float() @ context.weight.float()).to(gradient.dtype), None, None


class WidenedLinear(PlainLinear):
    """Weights in bfloat16, multiplied in float32: far faster on a CPU that lacks the type."""

    def forward(self, inputs: Tensor) -> Tensor:
        return _WideProduct.apply(inputs, self.weight, self.bias)


def needs_widening(dtype: torch.dtype) -> bool:
    return dtype == torch.bfloat16 and not cpu_has_bfloat16()


class Int8Linear(PlainLinear):
    """Each input row is scaled on its own, so that a result does not depend on its batch."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        # Seven bits: without VNNI, a CPU adds pairs of products in 16 bits, and would saturate.
        scales = weight.abs().amax(1).clamp(min=1e-12) / 63
        rounded = (weight / scales[:, None]).round().to(torch.int8).contiguous()
        try:
            packed = torch.ops.onednn.qlinear_prepack(rounded, [CPU_BATCH_PIECES, weight.shape[1]])
        except (AttributeError, RuntimeError):
            raise TreelensError("this build of torch has no int8 products: use float32") from None
        super().__init__(packed, None if bias is None else bias.detach().clone())
        self.scales, self.zeros = scales, torch.zeros(len(scales), dtype=torch.long)

    def forward(self, inputs: Tensor) -> Tensor:
        if inputs.requires_grad:
            raise TreelensError("int8 has no gradients: use float32 or bfloat16")
        steps = torch.maximum(inputs.amax(-1, True), -inputs.amin(-1, True)).clamp(min=1e-12) / 127
        rounded = (inputs / steps).add_(128.5).to(torch.uint8).contiguous()
        weight = (self.weight, self.scales, self.zeros)
        outputs = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, 128, *weight, None, 1.0, 0, torch.float32, "none", [], ""
        )
        if self.bias is None:
            return outputs.mul_(steps)
        return torch.addcmul(self.bias, outputs, steps, out=outputs)


MakeLinear = Callable[[Tensor, Tensor | None], PlainLinear]


def fastest_linear(weight: Tensor, bias: Tensor | None) -> PlainLinear:
    layer = PackedLinear if can_pack(weight.dtype) and weight.numel() else PlainLinear
    layer = WidenedLinear if needs_widening(weight.dtype) else layer
    return layer(weight.detach(), None if bias is None else bias.detach().clone())


@cache
def can_pack(dtype: torch.dtype) -> bool:
    ones = torch.ones(8, 8, dtype=dtype)
    try:
        packed = PackedLinear(ones, None)
        packed.add(packed.gelu(ones), ones)
    except (AttributeError, RuntimeError):  # private operators, absent from some builds
        return False
    return torch.backends.cpu.get_cpu_capability().startswith("AVX")
