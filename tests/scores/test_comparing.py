"""`evaluate` and `compare`."""

import io
import json
import random

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from udtools import udeval

import treelens
from helpers import EVALUATION, SELECTION, as_sud, call, sentence, trees
from treelens.report.score import Score, mean_over_seeds
from treelens.scores.evaluation import paired_difference
from treelens.stats.counts import Counts
from treelens.treebank.sentence import Sentence
from treelens.treebank.writer import format_sentences

GOLD = sentence("a b , c d .", [2, 0, 2, 5, 2, 2], "nsubj root punct det obj punct")
GUESS = sentence("a b , c d .", [2, 0, 4, 2, 4, 2], "obj root punct obj det punct")


def test_by_label_by_length_and_without_punctuation():
    groups = treelens.evaluate(GOLD, GUESS, by="label").groups
    assert [groups["punct"][key] for key in ("precision", "recall", "f1", "count")] == [
        50,
        50,
        50,
        2,
    ]
    assert (groups["obj"]["predicted"], groups["obj"]["f1"], groups["nsubj"]["recall"]) == (2, 0, 0)
    by_length = treelens.evaluate(GOLD, GUESS, by="length").groups
    assert {name: (group["count"], group["correct"]) for name, group in by_length.items()} == {
        **{"root": (1, 1), "1": (3, 1), "2": (0, 0), "3": (1, 0), "4": (1, 1)}
    }
    scores = treelens.evaluate(GOLD, GUESS, no_punct=True)
    assert (scores.words, scores.uas, scores.uuas) == (4, 50, pytest.approx(200 / 3))


@given(trees(6), trees(6))
def test_uuas_without_punctuation_equals_networkx(truth, guess):
    pair = [sentence("a b , c d .", heads, "x x punct x x punct") for heads in (truth, guess)]
    graphs = [treelens.Tree(tree.rows).to_networkx() for tree in pair]
    assert all(map(nx.is_arborescence, graphs)) and graphs[0].graph["root"] == truth.index(0) + 1
    wanted, found = (graph.to_undirected().subgraph([1, 2, 4, 5]) for graph in graphs)
    shared = nx.intersection(wanted, found).size()
    expected = 100 * shared / wanted.size() if wanted.size() else np.nan
    assert treelens.evaluate(*pair, no_punct=True).uuas == pytest.approx(expected, nan_ok=True)


@st.composite
def some_words_of(draw, text):
    sentences = []
    while text:
        words = []
        for _ in range(draw(st.integers(1, 4))):
            cut = draw(st.integers(1, 2))
            words, text = [*words, text[:cut]] if text else words, text[cut:]
        rows = []
        if has_range := draw(st.booleans()):
            rows, words = [f"1-2\t{words[0]}" + "\t_" * 8], [words[0][0], "e", *words[1:]]
        labels = draw(
            st.lists(st.sampled_from(["obj", "det"]), min_size=len(words), max_size=len(words))
        )
        parsed = Sentence.from_words(words).with_tree(draw(trees(len(words))), labels)
        sentences.append(Sentence((*rows, *parsed.rows)) if has_range else parsed)
    return sentences


@given(some_words_of("abcabdefab"), some_words_of("abcabdefab"))
def test_other_words_are_scored_as_the_official_scorer_does(gold, predicted):
    if [tree.words for tree in gold] == [tree.words for tree in predicted]:
        return
    files = (io.StringIO("".join(format_sentences(side))) for side in (gold, predicted))
    official = udeval.evaluate(*(udeval.load_conllu(file, "f", {}) for file in files))
    ours = treelens.evaluate(gold, predicted)
    expected = [100 * official[name].f1 for name in ("UAS", "LAS", "Words")]
    assert ours.aligned and [ours.uas, ours.las, ours.word_f1] == pytest.approx(expected)


def test_suds_labels_are_compared_whole(sample):
    gold = as_sud(sample)
    swapped = [
        s.with_tree(s.heads, [x.replace("comp:obj", "comp:aux") for x in s.labels]) for s in gold
    ]
    changed = sum(tree.labels.count("comp:obj") for tree in gold)
    scores = treelens.evaluate(gold, swapped)
    assert (scores.scheme, scores.las) == ("sud", pytest.approx(100 - 100 * changed / scores.words))
    assert treelens.evaluate(gold, swapped, scheme="ud").las == 100


def test_ensembles_cover_suds_own_relations(tiny, sample, tmp_path):
    path = tmp_path / "sud.conllu"
    declaration = "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC\n"
    path.write_text(declaration + "".join(format_sentences(as_sud(sample))))
    assert "SUD" in call("check", path)
    call(
        "select", path, "--model", tiny("bert"), "--method", "ensembles", "-o", tmp_path / "p.json"
    )
    stored = json.loads((tmp_path / "p.json").read_text())
    assert {"comp:obj", "comp:aux", "subj", "mod"} <= set(stored["scorer"]["pooled"])
    parsed = call("parse", path, "--parser", tmp_path / "p.json")
    assert parsed.startswith(declaration) and parsed.count("global.columns") == 1


def test_a_file_against_itself(tmp_path):
    call("convert", EVALUATION, "-o", other := tmp_path / "other.conllu")
    same = json.loads(call("compare", EVALUATION, other, other, "--json"))
    for gaps in (same["uas"], same["las"], *same["groups"].values()):
        assert [gaps[key] for key in ("difference", "low", "high", "p")] == [0, 0, 0, 1]
    better = json.loads(call("compare", EVALUATION, EVALUATION, other, "--json"))["uas"]
    assert better["a"] == 100 and better["b"] == same["uas"]["a"]
    assert better["low"] < better["difference"] == 100 - better["b"] < better["high"]
    assert "nsubj" in call("compare", EVALUATION, EVALUATION, other)
    with pytest.raises(treelens.TreelensError, match="the texts differ"):
        treelens.compare(EVALUATION, other, SELECTION)


@pytest.mark.parametrize(("gain", "rates"), [(0, (0.02, 0.08)), (0.08, (0.8, 1))])
def test_equally_good_parsers_seldom_differ_and_a_better_one_does(gain, rates):
    generator = np.random.default_rng(0)
    alarms = []
    for _ in range(300 if gain == 0 else 40):
        totals, ease = generator.integers(3, 30, 60), generator.uniform(0.3, 0.9, 60)
        found = paired_difference(
            *(Counts(generator.binomial(totals, ease + g), totals) for g in (gain, 0))
        )
        alarms.append((found.p < 0.05, not found.low <= 0 <= found.high))
    assert all(rates[0] <= rate <= rates[1] for rate in np.mean(alarms, 0))


def test_one_sentence_is_no_proof():
    assert treelens.compare(GOLD, GOLD, GUESS).uas.p == 1


def test_the_interval_of_a_mean_takes_in_its_seeds():
    def bounds(values):
        noise = np.random.default_rng(0).normal(0, 0.01, 1000)
        return mean_over_seeds([Score(value, [], value + noise) for value in values]).bounds

    low, high = bounds([39.0, 24.7])
    assert low < 24.7 and high > 39.0
    # Student's t with four degrees of freedom.
    assert bounds([48, 49, 50, 51, 52]) == pytest.approx((50 - 1.963, 50 + 1.963), abs=0.05)


def test_overlap_follows_the_trees_to_their_score(tiny, sample, tmp_path, caplog):
    treelens.select(sample[:30], tiny("bert"), method="ensembles").save(tmp_path / "p.json")
    chosen = random.Random(0).sample(sample[20:], 40)
    treelens.write(gold := tmp_path / "gold.conllu", chosen)
    call("parse", gold, "--parser", tmp_path / "p.json", "-o", tmp_path / "out.conllu")
    assert "10 of 40 test sentences are also in the selection data" in caplog.text
    assert "needs --gold-root" in caplog.text and "--method weighted" in caplog.text
    assert "10 sentences were also in the selection" in call(
        "evaluate", gold, tmp_path / "out.conllu"
    )
