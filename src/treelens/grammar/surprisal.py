"""The surprisal of stretches of text, such as words: that of their pieces, added up."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from treelens.conventions import Floats, Ints
from treelens.errors import TreelensError
from treelens.grammar.terms import Encoded, encode, terms_of
from treelens.store.cache import Arrays, cached

if TYPE_CHECKING:
    from treelens.models.model import Model

_SENTENCES_AT_ONCE = 500


class Surprisals(pd.DataFrame):
    """A frame with a row for each word. Like every result it has a `frame`, which is itself."""

    @property
    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self)


def word_surprisals(model: "Model", sentences: Sequence[Sequence[str]], pll: str) -> Surprisals:
    texts = [
        (" ".join(words), [end - 1 for end in accumulate(len(word) + 1 for word in words)])
        for words in sentences
    ]
    rows = []
    for first in range(0, len(texts), _SENTENCES_AT_ONCE):
        found = span_surprisals(model, texts[first : first + _SENTENCES_AT_ONCE], pll)
        for number, (sums, pieces) in enumerate(found, first):
            columns = zip(sentences[number], sums.tolist(), pieces.tolist(), strict=True)
            rows += [(number, position, *cells) for position, cells in enumerate(columns)]
    frame = pd.DataFrame(rows, columns=["sentence", "position", "word", "surprisal", "pieces"])
    convention = {"start": model.info.start} if model.info.causal else {"pll": pll}
    return Surprisals(frame.assign(model=model.info.name, **convention))


def span_surprisals(
    model: "Model", texts: Sequence[tuple[str, Sequence[int]]], pll: str
) -> list[tuple[Floats, Ints]]:
    """Each text comes with the ends of its spans, and gets their nats and their counts of pieces.

    A first piece that nothing predicts counts nothing in a span of several words. A single word
    that holds it has no surprisal, and gets NaN.
    """
    from treelens.grammar.probabilities import cache_prefix, log_probabilities

    if not model.tokenizer.wrapped.is_fast:
        raise TreelensError(f"the tokenizer of {model.info.name} cannot say where its pieces stand")
    sentences = [encode(model, text) for text, _ in texts]
    for sentence in sentences:
        if len(sentence.ids) > model.tokenizer.window:
            raise TreelensError(
                f"{sentence.text[:40]!r}... has {len(sentence.ids):,} pieces, and the model takes "
                f"{model.tokenizer.window}: split it"
            )
    terms = [terms_of(model, sentence, pll) for sentence in sentences]
    groups = [list(by_place.values()) for by_place in terms]

    def compute(missing: list[int]) -> Iterator[tuple[int, Arrays]]:
        found = log_probabilities(model, [groups[number] for number in missing])
        return ((place, [values]) for place, values in found)

    logs = dict(cached(cache_prefix(model), len(groups), groups.__getitem__, compute))
    return [
        _add_up(sentence, ends, dict(zip(terms[number], logs[number][0], strict=True)))
        for number, (sentence, (_, ends)) in enumerate(zip(sentences, texts, strict=True))
    ]


def _add_up(sentence: Encoded, ends: Sequence[int], logs: dict[int, float]) -> tuple[Floats, Ints]:
    sums, pieces = np.zeros(len(ends)), np.zeros(len(ends), int)
    for place, (start, end) in sentence.spans.items():
        # A piece that is only a space belongs to the word after it.
        last = end if sentence.text[start:end].strip() else end + 1
        span = min(int(np.searchsorted(ends, last)), len(ends) - 1)
        is_one_word = " " not in sentence.text[: ends[span]]
        sums[span] -= logs.get(place, np.nan if is_one_word else 0)
        pieces[span] += 1
    return sums, pieces
