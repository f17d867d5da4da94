"""Every single head's DepAcc."""

from typing import Any

import pandas as pd

from treelens.jobs.corpus import Corpus
from treelens.scores.head_table import choose_relations, measure_heads, tally_heads
from treelens.treebank.labels import ANY_RELATION
from treelens.treebank.schemes import Scheme


def map_heads(corpus: Corpus, size: int, scheme: Scheme) -> dict[str, Any]:
    """On the selection data, with relations as ensembles group them: (layers, heads) for each."""
    model = corpus.model
    tally = tally_heads(
        model,
        corpus.sentences[:size],
        enumerate(corpus.features[:size]),
        lambda label: (scheme.relation(label), ANY_RELATION),
    )
    maps: dict[str, dict[str, Any]] = {}
    for relation, direction in tally.keys:
        values = tally.depacc((relation, direction)).reshape(model.layers, model.heads)
        maps.setdefault(relation, {})[direction] = values.round(2).tolist()
    return {"causal": model.causal, "layers": model.attention_layers, "depacc": maps}


def rank_heads(selection: Corpus, test: Corpus, size: int, scheme: Scheme) -> pd.DataFrame:
    """As `treelens heads` does."""
    sentences = selection.sentences[:size]
    return measure_heads(
        selection.model,
        (sentences, enumerate(selection.features[:size])),
        (test.sentences, enumerate(test.features)),
        choose_relations(sentences, scheme),
    )
