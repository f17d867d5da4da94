from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
import pytest

import treelens
from helpers import EVALUATION, PLANTED, SELECTION, as_sud, call, planted_attention
from treelens.head_ranking.ranking import best_heads, choose_relations, rank_and_score
from treelens.head_ranking.table_file import read_head_table
from treelens.stats.bootstrap import interval, replicates
from treelens.stats.counts import Counts
from treelens.treebank.schemes import UD


def plain_arcs(sentences, relation, direction, causal):
    for number, gold in enumerate(sentences):
        for word, (parent, label) in enumerate(zip(gold.heads, gold.labels, strict=True)):
            row, column = (word, parent - 1) if direction == "d2p" else (parent - 1, word)
            if parent and label.split(":")[0] == relation and (row > column or not causal):
                yield number, row, column


@pytest.mark.parametrize("family", ["bert", "gpt2"])
def test_every_row_equals_a_plain_loop(tiny, sample, family):
    selection, test, causal = sample[:12], sample[12:30], family == "gpt2"
    frame = treelens.heads(selection, tiny(family), test=test).frame
    attention = [treelens.attention(tree, tiny(family)) for tree in test]
    assert set(frame["relation"]) == {
        label.split(":")[0] for s in selection for label in s.labels
    } - {"root"}
    for row in frame.query("arcs > 0").sample(60, random_state=0).itertuples():
        hits, arcs = (
            np.zeros(len(test), int),
            list(plain_arcs(test, row.relation, row.direction, causal)),
        )
        for number, reader, target in arcs:
            weights = attention[number][row.layer, row.head, reader]
            hits[number] += weights[target] > np.delete(weights, [reader, target]).max()
        offsets = Counter(
            b - a for _, a, b in plain_arcs(selection, row.relation, row.direction, causal)
        )
        offset = offsets.most_common(1)[0][0]
        assert (row.arcs, row.depacc) == (len(arcs), pytest.approx(100 * hits.sum() / len(arcs)))
        assert row.baseline == pytest.approx(100 * np.mean([b - a == offset for _, a, b in arcs]))
        low, high = interval(
            replicates(Counts(hits, np.bincount([arc[0] for arc in arcs], minlength=len(test))))
        )
        assert row.low <= low + 1e-6 and row.high >= high - 1e-6 and row.low < row.high


def test_heads_are_ranked_on_the_selection_and_judged_against_position(sample):
    attention = planted_attention(sample)
    for matrices in attention[:30]:
        matrices.between[0] = matrices.between[
            1
        ]  # as good on the selection, and first, but no good later
    sides = [(sample[part], enumerate(attention[part])) for part in (slice(30), slice(30, 60))]
    best = best_heads(rank_and_score(PLANTED, *sides, choose_relations(sample, UD)), top=2)
    first, second = best.query("relation == 'obl' and direction == 'd2p'").itertuples()
    assert (first.head, first.beats_position, second.head, second.beats_position) == (
        0,
        False,
        1,
        True,
    )
    assert first.depacc < 50 and second.depacc == 100


def test_the_command(tiny, tmp_path):
    table, picture = tmp_path / "heads.tsv.gz", tmp_path / "heads.png"
    options = ["--relation", "nmod:poss", "--relation", "det", "-o", table, "--plot", picture]
    text = call("heads", SELECTION, "--model", tiny("gpt2"), "--sentences", 50, *options)
    assert "Ranked on 40 sentences" in text and "on 10 sentences" in text and "held out" in text
    assert "causal" in text and "no better than position" in text
    frame = pd.read_csv(table, sep="\t")
    columns = "relation direction layer head arcs selection_depacc depacc low high baseline"
    assert list(frame.columns[:10]) == columns.split()
    assert frame.groupby(["relation", "direction"]).size().to_dict() == {
        ("det", "p2d"): 8,
        ("nmod:poss", "p2d"): 8,
    }
    assert picture.read_bytes().startswith(b"\x89PNG")


def test_overlap_sud_and_the_notebook(tiny, sample):
    found = treelens.heads(
        as_sud(sample[:20]), tiny("bert"), test=as_sud(sample[15:25]), relation="comp:obj"
    )
    assert "5 selection sentences are left out" in " ".join(str(found).split())
    assert set(found.frame["selection_sentences"]) == {15} and set(found.frame["sentences"]) == {10}
    assert "<td>comp:obj</td>" in found._repr_html_() and "data:image/png" in found._repr_html_()


@pytest.mark.parametrize(
    ("family", "options", "message"),
    [
        ("bert", {"relation": "subject"}, "no relation 'subject'.*nsubj"),
        ("mamba", {}, "has no attention"),
        ("bert", {"test": as_sud(treelens.read(EVALUATION))}, "UD's labels"),
    ],
)
def test_bad_input(tiny, family, options, message):
    with pytest.raises(treelens.TreelensError, match=message):
        treelens.heads(SELECTION, tiny(family), **options)


@pytest.mark.end_to_end
def test_the_heads_of_distilgpt2(ud):
    selection, test = ud("r2.6", "en_ewt-ud-dev"), ud("r2.6", "en_pud-ud-test")
    best = treelens.heads(selection, "distilbert/distilgpt2", test=test, sentences=300).best()
    best = best.set_index(["relation", "direction"])[
        ["layer", "head", "arcs", "depacc", "baseline"]
    ]
    assert list(best.loc["obj", "d2p"]) == pytest.approx([2, 0, 273, 91.6, 37.0], abs=0.5)
    assert list(best.loc["nsubj", "p2d"]) == pytest.approx([2, 3, 516, 78.5, 37.0], abs=0.5)
    assert list(best.loc["amod", "p2d"]) == pytest.approx([2, 11, 339, 79.9, 79.9], abs=0.5)


@pytest.mark.parametrize("family", ["bert", "gpt2"])
def test_the_tag_baseline_and_its_hard_arcs_equal_a_plain_loop(tiny, sample, family):
    selection, test, causal = sample[:30], sample[30:], family == "gpt2"
    frame = treelens.heads(selection, tiny(family), test=test).frame
    attention = [treelens.attention(tree, tiny(family)) for tree in test]

    def rule(tree, reader, target):
        tags = ["NOUN" if tag in ("PROPN", "PRON") else tag for tag in tree.upos]
        stretch = tags[reader + 1 : target + 1] if target > reader else tags[target:reader]
        return tags[target], target > reader, stretch.count(tags[target])

    def rules(tree, reader, target):
        return ("this way", *rule(tree, reader, target)), ("back", *rule(tree, target, reader))

    for row in frame.query("arcs > 0").sample(40, random_state=0).itertuples():
        examples, arcs = (
            list(plain_arcs(side, row.relation, row.direction, causal))
            for side in (selection, test)
        )
        ranked = Counter(each for n, a, b in examples for each in rules(selection[n], a, b))
        # Where several rules do equally well on the selection, any may be taken.
        misses = [
            [(n, a, b) for n, a, b in arcs if best not in rules(test[n], a, b)]
            for best in ranked
            if ranked[best] == max(ranked.values())
        ]
        assert row.hard_arcs in map(len, misses)
        if len(misses) > 1:
            continue
        (hard,) = misses
        rows = [(attention[n][row.layer, row.head, a], a, b) for n, a, b in hard]
        hits = sum(weights[b] > np.delete(weights, [a, b]).max() for weights, a, b in rows)
        assert row.tag_baseline == pytest.approx(100 - 100 * len(hard) / len(arcs))
        assert row.hard_depacc == pytest.approx(
            100 * hits / len(hard) if hard else np.nan, nan_ok=True
        )


def test_without_tags_the_baseline_is_missing_and_rare_directions_are_not_shown(tiny, sample):
    bare = [tree.with_column(3, "_" * len(tree)) for tree in sample]
    found = treelens.heads(bare, tiny("gpt2"), relation="det")
    assert found.frame["tag_baseline"].isna().all() and found.frame["beats_tags"].isna().all()
    assert "tag baseline is missing" in " ".join(str(found).split())
    rare = treelens.heads(sample[:8], tiny("bert"), relation="obj")
    assert "too few arcs to rank" in " ".join(str(rare).split()) and not rare._table().rows
    assert len(rare.frame) and not rare.plot().axes


def test_the_controls_work_outside_the_workflow(tiny, sample, tmp_path):
    model = tiny("bert", 3)
    ours, untrained, position = (
        treelens.heads(sample, model, relation="det", control=control).frame
        for control in (None, "random", "position")
    )
    assert not ours["depacc"].equals(untrained["depacc"]) and "untrained" in untrained["model"][0]
    assert position["depacc"][0] == position["baseline"][0]
    for control in ("random", "position"):
        call("select", SELECTION, "--model", model, "--control", control, "-o", tmp_path / "p.json")
        fresh = treelens.select(SELECTION, model, control=control).parse_all(
            sample[:5], gold_root=True
        )
        assert treelens.load(tmp_path / "p.json").parse_all(sample[:5], gold_root=True) == fresh


def test_the_tag_baseline_has_its_check_figures(ud):
    selection, test = (ud("r2.6", name) for name in ("en_ewt-ud-dev", "en_pud-ud-test"))
    options = {"test": test, "sentences": 1000, "control": "position", "relation": ["nsubj", "obl"]}
    best = treelens.heads(selection, "position", **options).best().query("direction == 'd2p'")
    assert best["tag_baseline"].tolist() == pytest.approx([72.7, 69.1], abs=0.05)
    assert best["tag_rule"].tolist() == ["previous nominal (p2d)", "previous verb (d2p)"]


@pytest.mark.parametrize("name", ["h.csv", "h.json", "h.jsonl.gz"])
def test_a_table_is_written_as_its_name_says_and_reads_back(tiny, tmp_path, name):
    ranking = treelens.heads(SELECTION, tiny("bert"), relation="det", sentences=10)
    for each in (name, "h.tsv"):
        ranking.save(tmp_path / each)
    read = pd.read_csv if "csv" in name else partial(pd.read_json, lines="jsonl" in name)
    assert list(read(tmp_path / name).columns) == list(ranking.frame.columns)
    ours, plain = (read_head_table(tmp_path / each) for each in (name, "h.tsv"))
    columns = ["layer", "head", "depacc", "beats_position", "weights"]
    pd.testing.assert_frame_equal(ours[columns], plain[columns], check_dtype=False)
