"""Linear layers with oneDNN's pre-packed weights, where those are available and faster."""

import time
from functools import cache

import torch
from torch import Tensor, nn
from torch.nn import functional

from treelens.signals.devices import CPU_BATCH_PIECES

# Packing must win clearly, so that timing noise does not change the path between runs.
_REQUIRED_GAIN = 1.4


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
        return self(inputs).add_(residual)


class PackedLinear(PlainLinear):
    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        packed = torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), CPU_BATCH_PIECES)
        super().__init__(packed, bias)

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(inputs, self.weight, self.bias, "none", [], "")

    def gelu(self, inputs: Tensor) -> Tensor:
        fused = torch.ops.mkldnn._linear_pointwise
        return fused(inputs, self.weight, self.bias, "gelu", [], "none")

    def add(self, inputs: Tensor, residual: Tensor) -> Tensor:
        fused = torch.ops.mkldnn._linear_pointwise.binary
        return fused(inputs, residual, self.weight, self.bias, "add")


def fastest_linear(weight: Tensor, bias: Tensor | None) -> PlainLinear:
    packed = weight.device.type == "cpu" and packing_pays(weight.dtype)
    return (PackedLinear if packed else PlainLinear)(
        weight.detach(), None if bias is None else bias.detach().clone()
    )


@cache
def packing_pays(dtype: torch.dtype) -> bool:
    inputs = torch.ones(CPU_BATCH_PIECES, 768, dtype=dtype)
    weight = torch.ones(768, 768, dtype=dtype)
    try:
        packed = PackedLinear(weight, None)
        packed.add(packed.gelu(inputs), inputs)
    except (AttributeError, RuntimeError):  # private operators, absent from some builds
        return False
    plain = PlainLinear(weight, None)
    # In turns, so that another process slows both alike.
    rounds = [(_seconds(plain, inputs), _seconds(packed, inputs)) for _ in range(10)]
    plain_time, packed_time = map(min, zip(*rounds, strict=True))
    return plain_time > _REQUIRED_GAIN * packed_time


def _seconds(layer: PlainLinear, inputs: Tensor) -> float:
    start = time.perf_counter()
    layer(inputs)
    return time.perf_counter() - start
