"""One sentence's attention, between words."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treelens.conventions import Floats, Ints

# numpy converts float16 slowly; a table of all 65,536 values is several times faster.
HALF_VALUES = np.arange(2**16, dtype=np.uint16).view(np.float16).astype(np.float32)


def widen(values: Floats, table: Floats = HALF_VALUES) -> Floats:
    """float16 values as float32, or as any function of them that `table` holds."""
    return table.take(values.view(np.uint16), mode="wrap")


class Coverage(NamedTuple):
    """How the model's tokenizer and window took a sentence."""

    words: int
    pieces: int
    unknown: int
    windowed: bool


@dataclass(frozen=True)
class WordAttention:
    """All float16, with heads counted through the layers.

    between: (heads, words, words); row `i` is where word `i` attends, and sums to 1.
    to_special: (heads, words); the share that went to special tokens before rows were rescaled.
    from_first: (heads, words); what each word received from the first special token.
    """

    between: Floats
    to_special: Floats
    from_first: Floats
    causal: bool = False
    windowed: bool = False

    def __len__(self) -> int:
        return self.between.shape[1]

    def two_way(self, heads: Ints | list[int] | slice = slice(None)) -> Floats:
        """These heads' matrices, with a value for both orders of each pair.

        In a causal model only the later word attends, so its attention stands for both orders.
        The sink's share is put back first: rescaled, an idle head would look certain.
        """
        matrices = self.between[heads]
        if not self.causal:
            return matrices
        kept = np.tril(widen(matrices) * (1 - widen(self.to_special[heads]))[:, :, None], -1)
        return (kept + kept.transpose(0, 2, 1)).clip(min=0).astype(np.float16)
