"""From pieces to words, one layer at a time."""

import torch
from torch import Tensor
from torch.nn import functional

_TINY = torch.finfo(torch.float32).tiny


def to_half(between: Tensor) -> Tensor:
    """(..., words, words) in float16, with each row's peak at another word still a peak.

    Where rounding would level the peak with a rival, as it does when a word attends almost wholly
    to itself and the rest becomes zero, the peak is raised by the smallest step.
    """
    others = between.clone()
    others.diagonal(dim1=-2, dim2=-1).zero_()
    top, peak = others.max(-1, keepdim=True)
    second = others.scatter_(-1, peak, 0).amax(-1, keepdim=True)
    is_levelled = (top > second) & (top.half() == second.half())
    half = between.half()
    half.view(torch.int16).scatter_add_(-1, peak, is_levelled.to(torch.int16))
    return half


class WordPooler:
    """Gathers a batch's results in float16.

    word_of: (batch, pieces); each piece's word, or `words` for special tokens.
    """

    def __init__(self, word_of: Tensor, words: int, heads: int, width: int) -> None:
        self._members = functional.one_hot(word_of, words + 1)[:, :, :words].float()
        self._averaging = self._members / self._members.sum(1, keepdim=True).clamp(min=1)
        places = (word_of[0] < words).nonzero()
        self._word_pieces = slice(int(places[0]), int(places[-1]) + 1)
        self._width, self._heads_done = width, 0
        half = {"dtype": torch.float16, "device": word_of.device}
        self.between = torch.empty((len(word_of), heads, words, words), **half)  # type: ignore[call-overload]
        self.to_special = self.between.new_empty(self.between.shape[:3])
        self.from_first = self.between.new_empty(self.between.shape[:3])
        self.states: list[Tensor] = []

    def add_attention(self, attention: Tensor) -> None:
        """Sum over the pieces attended to, rescale without special tokens, average a word's own."""
        batch, heads, pieces, _ = attention.shape
        heads_here = slice(self._heads_done, self._heads_done + heads)
        self._heads_done += heads
        attention = attention.to(self._members.device, torch.float32)
        to_words = (attention.flatten(1, 2) @ self._members).view(batch, heads, pieces, -1)
        self.from_first[:, heads_here] = to_words[:, :, 0]
        # Summed over the pieces, whose count a batch shares, so that no sum depends on the batch.
        on_words = attention[..., self._word_pieces].sum(-1)
        to_words /= on_words.clamp(min=_TINY)[..., None]
        self.between[:, heads_here] = to_half(self._averaging.transpose(1, 2)[:, None] @ to_words)
        self.to_special[:, heads_here] = (1 - on_words).clamp(min=0) @ self._averaging

    def add_state(self, state: Tensor) -> None:
        """The mean of a word's pieces, scaled to a mean square of 1.

        The scale differs a thousandfold between layers and models, and can exceed float16's range.
        """
        means = self._averaging.transpose(1, 2) @ state.to(self._members.device, torch.float32)
        means /= means.square().mean(-1, keepdim=True).sqrt().clamp(min=_TINY)
        self.states.append(functional.pad(means, (0, self._width - means.shape[-1])).half())
