"""Trees from each layer alone: from its states, and from its heads."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from treelens.arcs.scorer import Training
from treelens.jobs.corpus import Corpus
from treelens.jobs.evaluation import tree_columns, tree_rows
from treelens.methods.state_fitting import EMBEDDINGS
from treelens.parsers.selection import select_parser
from treelens.registry import find_method
from treelens.scores.rows import Row
from treelens.signals.features import OnDemand, part_of
from treelens.signals.word_attention import WordAttention
from treelens.treebank.schemes import Scheme


def layer_rows(
    selection: Corpus, test: Corpus, size: int, probes: Sequence[str], scheme: Scheme, settings: Row
) -> Iterator[Row]:
    """Both corpora hold attention and states."""
    model = selection.model
    shared = tree_columns(test, scheme, "layers") | {"root": "free", "size": size} | settings

    def rows(method: str, layer: int | str, fit_on: Corpus, score_on: Corpus) -> list[Row]:
        training = Training(
            fit_on.model, fit_on.features[:size], fit_on.sentences[:size], scheme, layer=layer
        )
        parser = select_parser(find_method(method), training)
        parser = replace(parser, about=parser.about | {"layer": layer})
        return tree_rows(
            test.sentences, list(score_on.parse(parser)), parser, shared | {"method": method}
        )

    states = [own._replace(features=part_of(own.features, 1)) for own in (selection, test)]
    layers: list[int | str] = [EMBEDDINGS, *range(model.depth)]
    for method in probes:
        for layer in layers:
            yield from rows(method, layer, *states)
    for place, layer in enumerate(model.attention_layers):
        yield from rows("tree", layer, *(_one_layer(own, place) for own in (selection, test)))


def _one_layer(corpus: Corpus, place: int) -> Corpus:
    heads = slice(place * corpus.model.heads, (place + 1) * corpus.model.heads)
    features = OnDemand(partial(_some_heads, corpus, heads), range(len(corpus.sentences)))
    return corpus._replace(features=features, model=replace(corpus.model, layers=1, blocks=None))


def _some_heads(corpus: Corpus, heads: slice, number: int) -> WordAttention:
    own = corpus.features[number][0]
    return replace(
        own,
        between=own.between[heads],
        to_special=own.to_special[heads],
        from_first=own.from_first[heads],
    )
