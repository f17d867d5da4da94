import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from udtools import udeval

from helpers import sentence, trees
from treelens.analyses.reducibility.word_findings import count_findings
from treelens.errors import TreelensError
from treelens.parsing.decoding.chains import chain
from treelens.scores.attachment import count_attachments
from treelens.scores.evaluation import counts_gap, score_trees
from treelens.stats.bootstrap import interval, replicates
from treelens.stats.counts import Counts
from treelens.treebank.reader import read_treebank
from treelens.treebank.sampling import choose_sentences
from treelens.treebank.writer import format_sentences

LABELS = st.lists(st.sampled_from(["obj", "nmod", "nmod:poss"]), min_size=5, max_size=5).map(
    " ".join
)
TREEBANK = st.lists(
    st.builds(sentence, st.just("a b c d e"), trees(5), LABELS), min_size=3, max_size=3
)


@given(TREEBANK, TREEBANK)
def test_uas_and_las_equal_the_official_scorer(gold, predicted):
    files = (io.StringIO("".join(format_sentences(side))) for side in (gold, predicted))
    official = udeval.evaluate(*(udeval.load_conllu(file, "f", {}) for file in files))
    ours = score_trees(gold, predicted)
    assert (ours.uas, ours.las) == pytest.approx(
        (100 * official["UAS"].f1, 100 * official["LAS"].f1)
    )


def test_the_other_scores():
    gold = [sentence("a b c", [2, 0, 2], "det root nmod:poss"), sentence("x", [0])]
    predicted = [sentence("a b c", [0, 1, 2], "root dep nmod"), sentence("x", [0])]
    found = {name: counts.percent for name, counts in count_attachments(gold, predicted).items()}
    assert found == {"uas": 50, "las": 50, "las_strict": 25, "uuas": 100, "root": 50}


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        ([sentence("a x", [0, 1])], "sentence 1, word 2: gold has 'b' and the prediction has 'x'"),
        ([sentence("a", [0])], "word 2: gold has 'b' and the prediction has the end"),
        ([sentence("a b", [0, 1])] * 2, "from sentence 2 on"),
    ],
)
def test_differing_words_are_refused(predicted, message):
    with pytest.raises(TreelensError, match=message):
        score_trees([sentence("a b", [0, 1])], predicted)


def test_the_interval_agrees_with_the_binomial_one():
    hits = (np.arange(1000) < 400).astype(int)
    low, high = interval(replicates(Counts(hits, np.ones(1000, int))))
    half = 196 * np.sqrt(0.4 * 0.6 / 1000)
    assert (low, high) == pytest.approx((40 - half, 40 + half), abs=0.3)


def test_the_paired_test_sees_a_small_steady_gain_and_no_other():
    hits, totals = np.random.default_rng(0).integers(0, 20, 200), np.full(200, 20)
    base = Counts(hits, totals)
    assert counts_gap(Counts(hits + (np.arange(200) < 20), totals), base).p < 0.01
    assert counts_gap(Counts(hits[::-1], totals), base).p > 0.5


def test_reducibility_findings():
    found = count_findings([sentence("a b c .", [2, 0, 2, 2])], [[1, 6, 2, 7]])
    assert {name: round(counts.percent) for name, counts in found.items()} == {
        **{"leaves": 75, "leaves_baseline": 75, "direction": 67, "direction_baseline": 33},
        **{"root": 0, "root_without_punct": 100, "root_baseline": 25},
    }


def test_choosing_sentences(sample, caplog):
    assert choose_sentences(sample, 3, None) == [0, 1, 2]
    assert (
        choose_sentences(sample, 5, 1)
        == choose_sentences(sample, 5, 1)
        != choose_sentences(sample, 5, 2)
    )
    assert choose_sentences([sentence("a")] * 9 + [sentence("a b")], 1, 0) == [9]
    assert len(choose_sentences(sample, 500, 0)) == 60 and "there are 60" in caplog.text


def test_chains_on_english_pud(ud):
    gold = read_treebank(ud("r2.6", "en_pud-ud-test"))

    def uas(side, **options):
        chains = [s.with_tree(chain(len(s), side, s.heads.index(0), **options)) for s in gold]
        return round(score_trees(gold, chains).uas, 1)

    assert (uas("left"), uas("right"), uas("right", end_on_root=True)) == (10.7, 35.1, 39.7)
