"""The machine's best float32 matrix product, over backends and a transformer's shapes."""

import itertools
from functools import partial

import torch

from common import timed
from treelens.models.linear import PackedLinear, PlainLinear


def best_gflops(width: int) -> float:
    kinds = [PlainLinear, PackedLinear] if torch.backends.mkldnn.is_available() else [PlainLinear]
    shapes = [(width, width), (width, 4 * width), (4 * width, width)]
    rates = []
    for kind, rows, (inner, outer) in itertools.product(kinds, (256, 384, 512, 1024), shapes):
        product = partial(kind(torch.randn(outer, inner), None), torch.randn(rows, inner))
        seconds = sorted(timed(product)[0] for _ in range(21))[10]
        rates.append(2 * rows * inner * outer / seconds / 1e9)
    return max(rates)
