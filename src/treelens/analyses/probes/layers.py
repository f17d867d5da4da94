"""Trees from each layer alone: from its states, and from its heads."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from treelens.parsing.methods.state_fitting import EMBEDDINGS
from treelens.parsing.selection import select_parser
from treelens.registry import find_method
from treelens.scores.rows import Row
from treelens.scores.tree_rows import tree_columns, tree_rows
from treelens.signals.word_attention import WordAttention
from treelens.store.corpus import Corpus
from treelens.store.lazy import mapped, part_of
from treelens.treebank.schemes import Scheme


def score_layers(
    selection: Corpus, test: Corpus, scheme: Scheme, probe: str, size: int
) -> Iterator[Row]:
    """Both corpora hold attention and states."""
    shared = tree_columns(test, scheme, "layers") | Row(root="free", size=size)

    def rows(method: str, layer: Any, fit_on: Corpus, score_on: Corpus) -> list[Row]:
        parser = select_parser(find_method(method), fit_on, scheme, layer=layer)
        parser = replace(parser, about=parser.about | {"layer": layer})
        trees = parser.parse_corpus(score_on)
        return tree_rows(test.sentences, trees, parser, shared | Row(method=method))

    states = [side._replace(features=part_of(side.features, 1)) for side in (selection, test)]
    for layer in [EMBEDDINGS, *range(test.model.depth)]:
        yield from rows(probe, layer, *states)
    for place, layer in enumerate(test.model.attention_layers):
        yield from rows("tree", layer, _one_layer(selection, place), _one_layer(test, place))


def _one_layer(corpus: Corpus, place: int) -> Corpus:
    heads = slice(place * corpus.model.heads, (place + 1) * corpus.model.heads)

    def cut(whole: WordAttention) -> WordAttention:
        parts = (whole.between, whole.to_special, whole.from_first)
        return WordAttention(parts[0][heads], parts[1][heads], parts[2][heads], whole.causal)

    features = mapped(cut, part_of(corpus.features, 0))
    return corpus._replace(features=features, model=replace(corpus.model, layers=1, blocks=None))
