"""Files of each released format version. They are never written again: they must keep opening."""

from pathlib import Path

import pytest

from treelens.errors import TreelensError
from treelens.jobs.corpus import open_corpus
from treelens.parsers.storage import load_parser
from treelens.signals.span_store import read_span_scores

V1 = Path(__file__).parent / "stored/v1"


@pytest.mark.parametrize("method", ["ensembles", "rooted", "tree", "weighted"])
def test_a_stored_parser_and_store_give_the_trees_they_gave(method):
    corpus = open_corpus(V1 / f"{method}.conllu", [V1 / "text.attention"])
    parser = load_parser(V1 / f"{method}.json")
    for now, then in zip(corpus.parse(parser), corpus.sentences, strict=True):
        assert (now.heads, now.labels) == (then.heads, then.labels)
        confidences = ([float(c or 0) for c in own.misc("Confidence")] for own in (now, then))
        assert next(confidences) == pytest.approx(next(confidences), abs=0.002)


def test_stored_reducibility_opens_for_its_own_text_only():
    stored = read_span_scores([V1 / "reducibility.json"], "digest")
    assert (stored.layers, stored.scores) == ([1], {3: {(0, 1): 1.5, (1, 2): 2.25}})
    with pytest.raises(TreelensError, match="other text"):
        read_span_scores([V1 / "reducibility.json"], "another")
