import json
from dataclasses import replace

import numpy as np
import pytest

import treelens
from helpers import (
    EVALUATION,
    PLANTED,
    call,
    is_tree,
    planted_attention,
    planted_corpus,
    select_planted,
    sentence,
)
from treelens.errors import TreelensError
from treelens.parsing.arcs import roots
from treelens.parsing.arcs.depacc import FlatAttention, arcs_by_relation
from treelens.parsing.arcs.scorer import Training
from treelens.parsing.methods import tree_search, weighted_fit, weighted_scorer
from treelens.parsing.methods.ensembles import Ensemble, EnsembleScorer, select_ensembles
from treelens.parsing.methods.unlabelled import select_single_head
from treelens.parsing.methods.weighted_fit import FitSettings, Objective
from treelens.parsing.methods.weighted_scorer import pair_features
from treelens.parsing.methods.weighted_start import agreement
from treelens.parsing.selection import select_parser
from treelens.parsing.storage import load_parser, preset_names, save_parser
from treelens.registry import find_method
from treelens.scores.depacc import count_depacc, count_positional
from treelens.scores.evaluation import score_trees
from treelens.signals.word_attention import WordAttention
from treelens.treebank.labels import relation_of

METHODS = ["ensembles", "rooted", "tree", "weighted"]


def noise(sentences, heads):
    generator = np.random.default_rng(0)
    shapes = [(heads, len(s), len(s)) for s in sentences]
    return [
        WordAttention(generator.random(shape).astype(np.float16), None, None) for shape in shapes
    ]


def plain_depacc(attention, sentences, heads, relation, direction):
    hits = []
    for matrices, s in zip(attention, sentences, strict=True):
        mean = matrices.between[list(heads)].astype(float).mean(0)
        for word, (head, label) in enumerate(zip(s.heads, s.labels, strict=True)):
            if head and relation_of(label) == relation:
                row, column = (word, head - 1) if direction == "d2p" else (head - 1, word)
                rivals = [mean[row, j] for j in range(len(s)) if j not in (row, column)]
                hits.append(all(mean[row, column] > rival for rival in rivals))
    return np.mean(hits)


@pytest.mark.parametrize("direction", ["d2p", "p2d"])
def test_selection_equals_a_plain_loop(sample, direction):
    attention = noise(sample, 30)

    def accuracy(heads):
        return plain_depacc(attention, sample, heads, "det", direction)

    first, *others = sorted(range(30), key=lambda head: -accuracy([head]))[:25]
    members = [first]
    for new in others:
        swaps = [[new if m == out else m for m in members] for out in members]
        best = max([[*members, new]] if len(members) < 3 else swaps, key=accuracy)
        members = best if accuracy(best) > accuracy(members) else members
    found = select_ensembles(Training(PLANTED, attention, sample, ensemble_size=3), ["det"])
    assert found["det"][direction] == (tuple(members), pytest.approx(accuracy(members)), 1)
    (counts,) = count_depacc([found], attention, sample)
    assert counts["det", direction].percent == pytest.approx(100 * accuracy(members))


def test_self_attention_is_ignored_and_a_tie_is_a_miss():
    gold = sentence("a b c", [3, 3, 0], "det amod root")
    matrix = np.array([[[0.9, 0.02, 0.08], [0.5, 0, 0.5], [0, 0, 1]]], np.float16)
    contests = FlatAttention([WordAttention(matrix, None, None)]).contests(
        arcs_by_relation([gold])["all"], "d2p"
    )
    assert contests.hits_of_each_head().tolist() == [[True, False]]


def test_the_positional_baseline_counts_where_it_is_told():
    near, far = (
        sentence("a b c", [2, 0, 2], "det root obj"),
        sentence("a b c", [3, 3, 0], "det amod root"),
    )
    counts = count_positional([near], [far, far, near])
    assert {key[0]: round(found.percent) for key, found in counts.items()} == {
        "det": 33,
        "obj": 100,
        "all": 50,
    }


def test_an_arc_scores_the_weighted_geometric_mean():
    between = np.array([[[0.5, 0.5], [0.25, 0.75]], [[0, 1], [0.125, 0.875]]], np.float16)
    scorer = EnsembleScorer(
        {"det": {"d2p": Ensemble((0,), 0.8), "p2d": Ensemble((1,), 0.4)}}, ("det",)
    )
    scores = scorer.score(WordAttention(between, None, None)).scores
    assert scores[0, 1] == pytest.approx(0.5 ** (32 / 33) * 0.125 ** (1 / 33))
    assert scores[1, 0] == pytest.approx(0.25 ** (32 / 33) * 0.999 ** (1 / 33))


def test_a_causal_arc_is_read_from_the_later_word():
    between = np.array([[[1, 0], [0.5, 0.5]], [[1, 0], [0.25, 0.75]]], np.float16)
    attention = WordAttention(between, np.full((2, 2), 0.5, np.float16), None, causal=True)
    scorer = EnsembleScorer(
        {"det": {"d2p": Ensemble((0,), 0.5), "p2d": Ensemble((1,), 0.5)}}, ("det",)
    )
    assert scorer.score(attention).scores / 0.5**0.2 == pytest.approx(
        np.array([[0, 0.125], [0.25, 0]])
    )


@pytest.mark.parametrize("method", METHODS)
def test_each_method_finds_planted_heads_and_survives_saving(method, sample, tmp_path):
    attention = planted_attention(sample)
    parser = select_planted(method, attention[:40], sample[:40])
    save_parser(tmp_path / "p.json", parser)
    trees, again = (
        [
            either.build_tree(s, a, gold_root=method == "ensembles")
            for s, a in zip(sample[40:], attention[40:], strict=True)
        ]
        for either in (parser, load_parser(tmp_path / "p.json"))
    )
    assert trees == again and all(is_tree(tree.heads) for tree in trees)
    scores = score_trees(sample[40:], trees)
    assert scores.uas > 90 and scores.root > 90
    assert (trees[0].misc("Confidence")[0] is not None) == (method == "weighted")
    assert method != "tree" or parser.scorer.parameters() <= 100


@pytest.mark.parametrize("method", METHODS)
def test_one_small_sentence_is_enough(method):
    sentences = [sentence("Thanks !", [0, 1], "root punct"), sentence("Yes", [0])]
    attention = planted_attention(sentences)
    parser = select_planted(method, attention, sentences)
    assert all(
        is_tree(parser.build_tree(*pair).heads) for pair in zip(sentences, attention, strict=True)
    )
    with pytest.raises(TreelensError, match="no arc"):
        select_planted(method, attention[1:], sentences[1:])


def test_a_missing_label_is_left_out_and_reported(sample):
    attention = planted_attention(sample)
    parser = select_planted("ensembles", attention[:1], sample[:1])
    (counts,) = count_depacc([parser.scorer.ensembles], attention, sample)
    assert "obj" in parser.about["missing_labels"]
    assert ("obj", "d2p") not in counts and ("det", "d2p") in counts


@pytest.mark.parametrize(("direction", "head"), [("d2p", 1), ("p2d", 2)])
def test_the_best_single_head(sample, direction, head):
    assert select_single_head(planted_attention(sample), sample, direction).heads() == {head}


def test_the_gradient_equals_finite_differences(sample):
    attention = planted_attention(sample[:3])
    objective = Objective(Training(PLANTED, attention, sample[:3]), FitSettings())
    generator = np.random.default_rng(0)
    table = generator.normal(0, 0.05, objective.shape)

    def loss(table):
        total = 0
        for number, gold in enumerate(sample[:3]):
            logs = pair_features(attention[number])
            scores, labels = objective.weights(table).predict(logs, objective.features[number])
            for word, (head, label) in enumerate(
                zip(gold.heads, objective.gold_labels[number], strict=True)
            ):
                total -= (
                    scores[word, head - 1] + np.log(labels[label, word, head - 1])
                    if head
                    else scores[word, word]
                )
        return total

    gradient = objective.gradient(table, [0, 1, 2])
    for _ in range(5):
        step = generator.normal(0, 1e-5, objective.shape)
        assert (loss(table + step) - loss(table - step)) / 2 == pytest.approx(
            (gradient * step).sum(), rel=2e-3
        )


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:200], "truncated"),
        (lambda text: "[1, 2]", "not a treelens parser"),
        (
            lambda text: json.dumps(json.loads(text) | {"version": 99}),
            "newer parser format version 99",
        ),
        (lambda text: json.dumps(json.loads(text) | {"scorer": {}}), "damaged"),
        (lambda text: text.replace('"layers": 2', '"layers": 0'), "count of layers"),
    ],
)
def test_a_bad_parser_file_is_refused_by_name(sample, tmp_path, damage, message):
    path = tmp_path / "mine.json"
    save_parser(path, select_planted("ensembles", planted_attention(sample), sample))
    path.write_text(damage(path.read_text()))
    with pytest.raises(TreelensError, match=f"mine.json.*{message}"):
        load_parser(path)


def test_each_preset_records_its_model_data_and_score():
    assert {*["en", "de", "fr", "cs", "fi", "id", "tr", "ko", "ja", "multilingual"]} == {
        *preset_names()
    }
    for name in preset_names():
        preset = load_parser(name)
        assert preset.method == "weighted" and len(preset.model.revision) == 40
        assert all(
            file["licence"].startswith("CC BY") and "pud" not in file["file"]
            for file in preset.about["data"]
        )
        assert {score["sentences"] for score in preset.about["scores"].values()} == {1000}


def test_a_long_sentence_is_scored_in_parts_as_a_whole(sample, monkeypatch):
    scorer = select_planted("weighted", planted_attention(sample), sample).scorer
    (attention,) = planted_attention([sentence(" ".join("a" * 70), list(range(70)))])
    whole = scorer.score(attention)
    for module in (weighted_scorer, roots):
        monkeypatch.setattr(module, "LONG_SENTENCE", 10)
    np.testing.assert_allclose(scorer.score(attention).scores, whole.scores, atol=1e-4)
    assert (scorer.score(attention).labels == whole.labels).mean() > 0.999


def test_the_tree_search_is_the_same_without_its_kept_logs(sample, monkeypatch):
    attention = planted_attention(sample, heads=20)
    kept = tree_search.search_heads(Training(PLANTED, attention, sample))
    monkeypatch.setattr(tree_search, "KEPT_VALUES", 0)
    assert tree_search.search_heads(Training(PLANTED, attention, sample)) == kept


def test_the_weighted_fit_is_the_same_without_its_kept_logs(sample, monkeypatch):
    training = Training(PLANTED, planted_attention(sample), sample)
    kept = weighted_fit.fit_weighted(training).to_json(PLANTED)
    monkeypatch.setattr(weighted_fit, "KEPT_VALUES", 0)
    assert weighted_fit.fit_weighted(training).to_json(PLANTED) == kept


def test_a_start_keeps_its_labels_and_gives_way_when_it_is_wrong(sample):
    attention = planted_attention(sample)
    start = select_planted("weighted", attention[:40], sample[:40])

    def moved(features, numbers):
        few = planted_corpus(sample, features).of_sentences(numbers)
        parser = select_parser(find_method("weighted"), few, start=start)
        trees = list(map(parser.build_tree, sample[45:], features[45:]))
        return parser, score_trees(sample[45:], trees), agreement(start.scorer, few)

    parser, scores, trust = moved(attention, [40])
    alone = select_planted("weighted", attention[40:41], sample[40:41])
    assert set(parser.scorer.labels) >= set(start.scorer.labels) > set(alone.scorer.labels)
    assert (
        trust == 1
        and scores.las
        > 15
        + score_trees(sample[45:], list(map(alone.build_tree, sample[45:], attention[45:]))).las
    )
    other_heads = [
        replace(matrices, between=np.roll(matrices.between, 3, 0)) for matrices in attention
    ]
    _, scores, trust = moved(other_heads, range(20))
    assert trust < 0.3 and scores.uas > 90


def test_select_from_takes_the_parsers_model(tiny, sample, tmp_path):
    treelens.select(sample[:20], tiny("bert"), method="weighted").save(start := tmp_path / "s.json")
    call("select", EVALUATION, "--from", start, "--sentences", 5, "-o", tmp_path / "p.json")
    assert load_parser(tmp_path / "p.json").model == load_parser(start).model
    for options, message in (
        ({"model": tiny("bert", 1)}, "other weights"),
        ({"method": "tree"}, "only the method"),
    ):
        with pytest.raises(TreelensError, match=message):
            treelens.select(sample, start_from=start, **options)


def test_a_start_stays_where_the_new_sentences_only_mislead(sample, tmp_path):
    weighted = find_method("weighted")
    start = select_parser(weighted, planted_corpus(sample[:40]))
    known = planted_corpus(sample[40:])
    renamed = [
        s.with_tree(s.heads, [{"det": "mark"}.get(x, x) for x in s.labels]) for s in known.sentences
    ]
    moved = select_parser(weighted, known._replace(sentences=renamed), start=start)
    assert moved.about["pull"]["parents"] == 1 and moved.about["pull"]["labels"] < 1
    save_parser(tmp_path / "p.json", moved)
    before, after = (
        p.parse_corpus(planted_corpus(sample[:20]))
        for p in (start, load_parser(tmp_path / "p.json"))
    )
    assert [tree.heads for tree in before] == [tree.heads for tree in after]
    assert (
        sum(t.labels.count("det") for t in after) < sum(t.labels.count("det") for t in before) / 2
    )
    assert select_parser(weighted, known.first(1), start=start).scorer is start.scorer
