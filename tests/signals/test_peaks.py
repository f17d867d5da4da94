"""Stores are float16, and DepAcc is that of float32 all the same."""

import numpy as np
import pytest
import torch

import treelens
from helpers import PLANTED, sentence
from treelens.parsing.arcs.scorer import Training
from treelens.parsing.methods.ensembles import select_ensembles
from treelens.signals.pooling import to_half
from treelens.signals.word_attention import WordAttention, peaks_of


def test_rounding_keeps_each_rows_peak_and_each_tie():
    torch.manual_seed(0)
    scales = torch.tensor([1e-4, 1, 8, 30])[:, None, None]
    logits = scales * torch.randn(4, 40, 40) + 25 * (scales > 1) * torch.eye(40)
    logits[0, 0] = 0
    exact = logits.softmax(-1)
    top = exact.masked_fill(torch.eye(40, dtype=torch.bool), -1).topk(2)
    expected = torch.where(top.values[..., 0] > top.values[..., 1], top.indices[..., 0], -1).numpy()
    assert (peaks_of(exact.half().numpy()) != expected).sum() > 40 and expected[0, 0] == -1
    np.testing.assert_array_equal(peaks_of(to_half(exact).numpy()), expected)
    np.testing.assert_allclose(to_half(exact), exact, rtol=2e-3, atol=2e-7)


def test_an_ensemble_sees_the_peak_of_a_head_that_the_sink_swallows():
    gold = sentence("a b c", [0, 1, 1], "root obj obj")
    between = np.tile(np.float16([[1, 0, 0], [0.9, 0.1, 0], [0.6, 0.3, 0.1]]), (6, 1, 1))
    to_special = np.ones((6, 3), np.float16)
    attention = WordAttention(between, to_special, 0 * to_special, causal=True)
    assert select_ensembles(Training(PLANTED, [attention], [gold]))["obj"]["d2p"].depacc == 1


@pytest.mark.end_to_end
def test_a_head_of_pythia_that_attends_almost_wholly_to_its_own_word(ud):
    trees = treelens.read(ud("r2.6", "en_pud-ud-test"))
    selection, test = trees[200:220], trees[:200]
    frame = treelens.heads(selection, "EleutherAI/pythia-70m", test=test, relation="nmod").frame
    (row,) = frame.query("layer == 5 and head == 2 and direction == 'd2p'").itertuples()
    assert (row.arcs, round(row.depacc * row.arcs / 100)) == (195, 82)
