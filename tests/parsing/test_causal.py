"""A causal model is scored on what it can see."""

from dataclasses import replace

import numpy as np
import pytest

import treelens
from helpers import PLANTED, SELECTION, planted_attention, sentence
from treelens.parsing.arcs.scorer import Training
from treelens.parsing.methods import ensembles
from treelens.parsing.methods.weighted_carriers import rank_carriers
from treelens.parsing.methods.weighted_fit import fit_weighted
from treelens.scores.depacc import count_depacc, count_positional, join_directions
from treelens.signals.position import positional_attention
from treelens.treebank.schemes import UD


def masked(attention):
    return [
        replace(
            matrices,
            between=np.tril(matrices.between),
            to_special=0 * matrices.to_special,
            causal=True,
        )
        for matrices in attention
    ]


def test_each_direction_has_its_own_arcs_and_baseline():
    gold = [sentence("a b c d e", [0, 1, 5, 5, 1], "root amod amod amod obj")]
    counts = count_positional(gold, gold, causal=True)
    found = {
        d: (counts["amod", d].hits.sum(), counts["amod", d].totals.sum()) for d in ("d2p", "p2d")
    }
    assert found == {"d2p": (1, 1), "p2d": (1, 2)} and ("obj", "p2d") not in counts
    assert join_directions(counts)["amod"].percent == pytest.approx(200 / 3)


def test_a_perfect_head_scores_100_and_a_blind_direction_has_none(sample):
    attention = masked(planted_attention(sample))
    found = ensembles.select_ensembles(Training(PLANTED, attention, sample, ensemble_size=1))
    assert list(found["det"]) == ["p2d"] and found["obj"]["d2p"][:2] == ((1,), 1.0)
    (counts,) = count_depacc([found], attention, sample)
    assert ("det", "d2p") not in counts and counts["obj", "d2p"].percent == 100
    assert join_directions(counts)["all"].totals.sum() == sum(len(gold) - 1 for gold in sample)


def test_no_evidence_means_no_head_and_its_arcs_still_count():
    gold = [sentence("a b c", [3, 3, 0], "det amod root")]
    (planted,) = planted_attention(gold)
    flat = np.ones_like(planted.between)
    flat[4, 1, 2] = 2
    attention = [replace(planted, between=flat)]
    scorer = ensembles.fit(Training(PLANTED, attention, gold)).scorer
    assert scorer.ensembles["det"] == {} and scorer.heads() == {4}
    (counts,) = count_depacc([scorer.ensembles], attention, gold)
    assert (counts["det", "d2p"].percent, join_directions(counts)["amod"].percent) == (0, 50)


def test_the_masked_position_control_knows_nothing_of_later_words():
    short, long = (positional_attention(words, causal=True) for words in (6, 30))
    assert not np.triu(long.between, 1).any() and long.causal
    np.testing.assert_allclose(short.between, long.between[:, :6, :6], atol=1e-3)
    np.testing.assert_allclose(long.between.astype(float).sum(2), 1, atol=5e-3)


def test_carriers_are_particular_to_a_relation_and_can_see_it(sample):
    attention = planted_attention(sample)
    for matrices, gold in zip(attention, sample, strict=True):
        for word in np.flatnonzero(np.array(gold.labels) == "det"):
            matrices.between[5, gold.heads[word] - 1, word] = 0.9
    attention = masked(attention)
    scorer = fit_weighted(Training(PLANTED, attention, sample))
    found = rank_carriers(scorer, attention, sample, UD)
    assert found["det"].arcs == sum(gold.labels.count("det") for gold in sample)
    assert found["det"].ranked[0][0] == (5, "p2d") != found["amod"].ranked[0][0]
    assert {reading.direction for reading, *_ in found["det"].ranked} == {"p2d"}


def test_the_heads_behind_an_arc_can_see_it(tiny, sample):
    parser = treelens.select(SELECTION, tiny("gpt2"), method="weighted", sentences=10)
    ((_, _, attention),) = parser._run(sample[:1], None, False)
    assert {
        reading.direction for reading in parser._parser.scorer.behind(attention, 0, 2, "det")
    } == {"p2d"}
