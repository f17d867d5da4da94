from collections import Counter

import numpy as np
import pandas as pd
import pytest

import treelens
from helpers import EVALUATION, PLANTED, SELECTION, as_sud, call, planted_attention
from treelens.analyses.heads.run import best_heads, choose_relations, run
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
    best = best_heads(run(PLANTED, *sides, choose_relations(sample, UD)), top=2)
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
    assert "5 of 10 test sentences are also in the selection" in str(found)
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
