"""Reducibility (Rosa and Mareček 2019): how far the other words' states move on a deletion."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor
from tqdm import tqdm

from treelens.errors import TreelensError
from treelens.models.batches import run_in_batches
from treelens.models.devices import batch_budget
from treelens.models.model import Model
from treelens.models.pieces import Pieces
from treelens.progress import progress_bar
from treelens.signals.deletions import Span, Task, count_pieces, resolve_layers
from treelens.signals.windows import split_windows

log = logging.getLogger(__name__)

# Whole sentences' states are held for this many words at a time.
_WORDS_AT_ONCE = 20_000

Text = tuple[Pieces, ...]


def score_deletions(
    model: Model, tasks: Sequence[Task], layers: Sequence[int]
) -> list[dict[Span, float]]:
    """For each task, each span's mean Euclidean shift of the remaining words. Low is reducible.

    A sentence beyond the model's window is cut into consecutive parts, and each span is scored
    within its part. A span that crosses two parts, or fills one, gets no score.
    """
    if model.info.causal:
        raise TreelensError(
            f"{model.info.name} is causal, so deleting a word cannot change the words before it, "
            "and reducibility would measure position. Use a masked model, or an encoder."
        )
    layers = resolve_layers(layers, model.info.depth, model.info.name)
    tokenizer = model.tokenizer
    model.engine.warm_up()
    parts = [list(_fitting_parts(model, task)) for task in tasks]
    distinct = list(dict.fromkeys(part for of_task in parts for _, part in of_task if part.spans))
    total = sum(count_pieces(part, tokenizer) for part in distinct)
    deletions = sum(len(part.spans) for part in distinct)
    log.info("to score: %s deletions, at most %s pieces", f"{deletions:,}", f"{total:,}")
    scores: dict[Task, dict[Span, float]] = {}
    with progress_bar("reducibility", total, "pieces") as bar:
        for group in _groups(distinct):
            scores |= _score_group(model, group, layers, bar)
        bar.update(total - bar.n)
    return [
        {
            (offset + start, offset + stop): score
            for offset, part in of_task
            for (start, stop), score in scores.get(part, {}).items()
        }
        for of_task in parts
    ]


def _fitting_parts(model: Model, task: Task) -> Iterator[tuple[int, Task]]:
    tokenizer = model.tokenizer
    counts = list(map(len, tokenizer.fit(tokenizer.encode(task.words))))
    windows = split_windows(counts, tokenizer.room, overlap=False)
    if len(windows) > 1 and len(windows[-1]) == 1:
        # A word alone has no others to move: give it a neighbour.
        last = windows[-1]
        windows[-2:] = [range(windows[-2].start, last.start - 1), range(last.start - 1, last.stop)]
    for window in windows:
        first, end = window.start, window.stop
        spans = [(a - first, b - first) for a, b in task.spans if first <= a and b <= end]
        spans = [span for span in spans if span != (0, len(window))]
        yield first, Task(task.words[first:end], tuple(spans))


def _groups(tasks: Sequence[Task]) -> Iterator[list[Task]]:
    group: list[Task] = []
    words = 0
    for task in tasks:
        group.append(task)
        words += len(task.words) + len(task.spans) // 10
        if words >= _WORDS_AT_ONCE:
            yield group
            group, words = [], 0
    yield group


@torch.inference_mode()
def _score_group(
    model: Model, tasks: Sequence[Task], layers: Sequence[int], bar: tqdm
) -> dict[Task, dict[Span, float]]:
    def encode(words: Sequence[str]) -> Text:
        pieces = model.tokenizer.fit(model.tokenizer.encode(words))
        while not model.tokenizer.fits(pieces):  # a word can split anew at a part's start
            longest = max(range(len(pieces)), key=lambda word: len(pieces[word]))
            pieces[longest] = pieces[longest][:-1]
        return tuple(pieces)

    wholes = [encode(task.words) for task in tasks]
    whole_states = dict(_word_states(model, list(dict.fromkeys(wholes)), layers))
    askers: dict[Text, list[tuple[int, Span]]] = defaultdict(list)
    for number, task in enumerate(tasks):
        for start, stop in task.spans:
            askers[encode(task.words[:start] + task.words[stop:])].append((number, (start, stop)))
    shifts: list[dict[Span, Tensor]] = [{} for _ in tasks]

    def compare(remainder: Text, states: Tensor) -> None:
        for number, (start, stop) in askers[remainder]:
            whole = whole_states[wholes[number]]
            before = torch.cat([whole[:start], whole[stop:]])
            shifts[number][start, stop] = (before - states).norm(dim=1).mean()
        bar.update(len(model.tokenizer.wrap(remainder)))

    for remainder in [text for text in askers if text in whole_states]:
        compare(remainder, whole_states[remainder])
    new = [text for text in askers if text not in whole_states]
    for remainder, states in _word_states(model, new, layers):
        compare(remainder, states)
    scores = {}
    for task, by_span in zip(tasks, shifts, strict=True):
        values = torch.stack([by_span[span] for span in task.spans])
        if not values.isfinite().all():
            raise TreelensError(f"{model.info.name} overflowed at this precision: use float32")
        scores[task] = dict(zip(task.spans, values.tolist(), strict=True))
    return scores


def _word_states(
    model: Model, texts: Sequence[Text], layers: Sequence[int]
) -> Iterator[tuple[Text, Tensor]]:
    """Each text's (words, width) states."""
    budget = batch_budget(model.device, 4 * model.width * (16 + model.info.depth))
    inputs = {text: model.tokenizer.wrap(text) for text in texts}
    by_length = sorted(texts, key=lambda text: -len(inputs[text]))
    lengths = [len(inputs[text]) for text in by_length]

    @torch.inference_mode()
    def run(batch: range) -> list[Tensor]:
        in_batch = by_length[batch.start : batch.stop]
        ids = torch.tensor([inputs[text] for text in in_batch], device=model.device)
        states = model.engine.states(ids, layers)[:, len(model.tokenizer.prefix) :]
        return _means_per_word(states, in_batch)

    concurrent = model.engine.concurrent
    for batch, states in run_in_batches(lengths, budget, run, concurrent=concurrent):
        yield from zip(by_length[batch.start : batch.stop], states, strict=True)


def _means_per_word(states: Tensor, texts: Sequence[Text]) -> list[Tensor]:
    """Each text's (words, width) states. The texts have one count of pieces.

    The sizes are worked out here on the host, so that nothing waits for the device.
    """
    counts = torch.tensor([len(pieces) for text in texts for pieces in text])
    owners = torch.repeat_interleave(counts).to(states.device)
    pieces = states[:, : len(owners) // len(texts)].flatten(0, 1)
    sums = states.new_zeros(len(counts), states.shape[2]).index_add_(0, owners, pieces)
    return list((sums / counts.to(states.device)[:, None]).split(list(map(len, texts))))
