import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import SAMPLE, is_tree, sentence, trees
from treelens.treebank.modify import modify_sentence
from treelens.treebank.reader import read_treebank


@pytest.mark.parametrize(
    ("words", "before", "after"),
    [
        (
            "it is very cold .",
            ([4, 4, 4, 0, 4], "nsubj cop advmod root punct"),
            ([2, 0, 4, 2, 2], "nsubj root advmod dep punct"),
        ),
        ("there is tea", ([2, 0, 2], "expl root nsubj"), ([2, 0, 2], "nsubj root obj")),
        ("is there tea", ([0, 1, 1], "root expl nsubj"), ([0, 1, 1], "root expl nsubj")),
        (
            "a b , c d",
            ([0, 1, 1, 1, 1], "root conj punct conj conj"),
            ([0, 1, 2, 2, 4], "root conj punct conj conj"),
        ),
    ],
)
def test_each_modification(words, before, after):
    assert modify_sentence(sentence(words, *before)) == sentence(words, *after)


@given(
    trees(6),
    st.lists(
        st.sampled_from(["cop", "expl", "nsubj", "conj", "cc", "punct"]), min_size=6, max_size=6
    ),
)
def test_the_result_is_a_tree(heads, labels):
    assert is_tree(modify_sentence(sentence("a , b ; c d", heads, " ".join(labels))).heads)


def test_udapy_runs_the_block(tmp_path, sample):
    udapy = Path(sys.executable).with_name("udapy")
    with open(SAMPLE / "en-selection.conllu") as source, open(tmp_path / "out.conllu", "w") as out:
        command = [udapy, "-q", "-s", ".treelens.treebank.Modify"]
        subprocess.run(command, stdin=source, stdout=out, check=True)
    theirs = read_treebank(tmp_path / "out.conllu")
    assert [s.heads for s in theirs] == [modify_sentence(s).heads for s in sample]


def test_english_pud_changes_as_with_the_authors_block(ud):
    pairs = [(s, modify_sentence(s)) for s in read_treebank(ud("r2.6", "en_pud-ud-test"))]
    assert sum(a != b for x, y in pairs for a, b in zip(x.heads, y.heads, strict=True)) == 1537
    assert sum(a != b for x, y in pairs for a, b in zip(x.labels, y.labels, strict=True)) == 723
