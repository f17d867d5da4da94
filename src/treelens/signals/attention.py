"""Extracting word-level attention in length-sorted batches."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import one_hot

from treelens.conventions import Floats
from treelens.errors import TreelensError
from treelens.progress import progress_bar
from treelens.signals.batches import run_in_batches
from treelens.signals.devices import batch_budget
from treelens.signals.model import Model
from treelens.signals.pieces import Pieces, report_coverage
from treelens.signals.windows import split_windows
from treelens.signals.word_attention import Coverage, WordAttention


class _Pooled(NamedTuple):
    between: Floats
    to_special: Floats
    from_first: Floats


def measure_coverage(model: Model, sentences: Sequence[Sequence[str]]) -> list[Coverage]:
    tokenizer = model.tokenizer
    return [
        Coverage(len(s), sum(map(len, s)), tokenizer.count_unknown(s), not tokenizer.fits(s))
        for s in map(tokenizer.encode, sentences)
    ]


def extract_attention(
    model: Model, sentences: Sequence[Sequence[str]], layers: int | None = None
) -> Iterator[tuple[int, WordAttention]]:
    """Yield (position in `sentences`, attention), longest first, for the first `layers` layers."""
    depth = model.info.layers if layers is None else layers
    if not 1 <= depth <= model.info.layers:
        raise TreelensError(f"{model.info.name} has {model.info.layers} layers, not {depth}")
    coverage = measure_coverage(model, sentences)
    long = [index for index, covered in enumerate(coverage) if covered.windowed]
    report_coverage(sum(c.pieces for c in coverage), sum(c.unknown for c in coverage), len(long))
    order = [index for index, covered in enumerate(coverage) if not covered.windowed]
    order.sort(key=lambda index: -coverage[index].pieces)
    inputs = [model.tokenizer.encode(sentences[index]) for index in order]
    with progress_bar("attention", len(sentences), "sentences") as bar:
        for index in long:
            yield index, _attend_in_windows(model, sentences[index], depth)
            bar.update()
        for index, pooled in zip(order, _attend(model, inputs, depth), strict=True):
            yield index, WordAttention(*pooled, causal=model.info.causal)
            bar.update()


def _attend(model: Model, inputs: Sequence[list[Pieces]], depth: int) -> Iterator[_Pooled]:
    lengths = [len(model.tokenizer.wrap(words)) for words in inputs]
    bytes_per_piece = 4 * (
        4 * depth * model.info.heads * max(lengths, default=1) + 16 * model.width
    )
    budget = batch_budget(model.device, bytes_per_piece)

    def run(batch: range) -> _Pooled:
        return _attend_batch(model, inputs[batch.start : batch.stop], depth)

    batches = run_in_batches(lengths, budget, run, concurrent=model.engine.concurrent)
    for batch, (between, to_special, from_first) in batches:
        for row, index in enumerate(batch):
            n = len(inputs[index])
            yield _Pooled(between[row, :, :n, :n], to_special[row, :, :n], from_first[row, :, :n])


@torch.inference_mode()
def _attend_batch(model: Model, inputs: Sequence[list[Pieces]], depth: int) -> _Pooled:
    tokenizer = model.tokenizer
    wrapped = [tokenizer.wrap(words) for words in inputs]
    no_word = max(map(len, inputs))
    ids = np.full((len(inputs), max(map(len, wrapped))), tokenizer.padding)
    word_of = np.full_like(ids, no_word)
    for row, (words, pieces) in enumerate(zip(inputs, wrapped, strict=True)):
        ids[row, : len(pieces)] = pieces
        owners = np.repeat(np.arange(len(words)), list(map(len, words)))
        word_of[row, len(tokenizer.prefix) : len(tokenizer.prefix) + len(owners)] = owners
    mask = np.arange(ids.shape[1]) < np.array(list(map(len, wrapped)))[:, None]
    ids_, mask_, word_of_ = (torch.as_tensor(a, device=model.device) for a in (ids, mask, word_of))
    attention = model.engine.attention(ids_, mask_, depth).float()
    members = one_hot(word_of_, no_word + 1)[:, :, :no_word].float()
    between, to_special, from_first = _pool(attention, members)
    if not to_special.isfinite().all():
        raise TreelensError(f"{model.info.name} overflowed at this precision: use float32")
    if not tokenizer.prefix:
        from_first = torch.zeros_like(from_first)
    return _Pooled(*(part.half().cpu().numpy() for part in (between, to_special, from_first)))


def _pool(attention: Tensor, members: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Sum over the pieces attended to, rescale without special tokens, average over a word's own.

    attention: (batch, heads, pieces, pieces); members: (batch, pieces, words), 1 for a word's own.
    """
    batch, heads, pieces, _ = attention.shape
    to_words = (attention.flatten(1, 2) @ members).view(batch, heads, pieces, -1)
    from_first = to_words[:, :, 0].clone()
    on_words = to_words.sum(-1)
    to_words /= on_words.clamp(min=torch.finfo(torch.float32).tiny)[..., None]
    averaging = members / members.sum(1, keepdim=True).clamp(min=1)
    between = averaging.transpose(1, 2)[:, None] @ to_words
    return between, (1 - on_words).clamp(min=0) @ averaging, from_first


def _attend_in_windows(model: Model, words: Sequence[str], depth: int) -> WordAttention:
    """Each word's rows, averaged over the overlapping windows that hold it."""
    pieces = model.tokenizer.fit(model.tokenizer.encode(words))
    shape = (depth * model.info.heads, len(words))
    total = _Pooled(*(np.zeros(s, np.float16) for s in ((*shape, len(words)), shape, shape)))
    windows = split_windows(list(map(len, pieces)), model.tokenizer.room, overlap=True)
    seen = np.bincount(np.concatenate(windows)).astype(np.float32)
    for window in windows:
        part = slice(window.start, window.stop)
        (pooled,) = _attend(model, [pieces[part]], depth)
        total.between[:, part, part] += pooled.between / seen[part, None]
        total.to_special[:, part] += pooled.to_special / seen[part]
        total.from_first[:, part] += pooled.from_first / seen[part]
    return WordAttention(*total, causal=model.info.causal, windowed=True)
