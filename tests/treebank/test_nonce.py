import subprocess
import sys

import pytest

import agreeing
import treelens
from helpers import call, sentence
from treelens.errors import TreelensError
from treelens.treebank.nonce import CONTENT_TAGS, nonce_treebank
from treelens.treebank.sentence import Sentence


def test_only_content_words_change_and_each_keeps_its_features(tmp_path):
    treelens.write(tmp_path / "t", trees := agreeing.treebank())
    texts = [call("convert", tmp_path / "t", "--nonce", "--seed", seed) for seed in (1, 1, 2)]
    assert texts[0] == texts[1] != texts[2]
    (tmp_path / "n").write_text(texts[0])
    attested = {
        word
        for tree in trees
        for word in zip(tree.words, tree.lemmas, map(str, tree.feats), strict=True)
    }
    for old, new in zip(trees, treelens.read(tmp_path / "n"), strict=True):
        assert (old.heads, old.labels, old.feats) == (new.heads, new.labels, new.feats)
        assert [a != b for a, b in zip(old.words, new.words, strict=True)] == [
            tag in CONTENT_TAGS for tag in old.upos
        ]
        assert set(zip(new.words, new.lemmas, map(str, new.feats), strict=True)) <= attested
        assert new.comment("text") == " ".join(new.words[:-1]) + "."


def test_a_multi_word_token_is_spelt_anew():
    def possessive(word):
        plain = agreeing.annotated(f"{word} {word} NOUN _ 0 root", "'s 's PART _ 1 case")
        return Sentence((f"1-2\t{word}'s" + "\t_" * 8, *plain.rows), ("# text_en = stale",))

    first, _ = nonce_treebank([possessive("dog"), possessive("cat")], 0)
    assert first.comments == ("# text = cat's",) and first.rows[0].startswith("1-2\tcat's")


@pytest.mark.parametrize(
    ("trees", "message"),
    [
        ([sentence("a b", [0, 1])], "needs tags"),
        ([agreeing.clause("dog", "Plur", "run")], "too few words"),
    ],
)
def test_too_few_tags_or_words_are_refused(trees, message):
    with pytest.raises(TreelensError, match=message):
        nonce_treebank(trees, 0)


def test_the_official_validator_accepts_it(ud, tmp_path):
    treelens.write(
        tmp_path / "n.conllu", nonce_treebank(treelens.read(ud("r2.16", "en_ewt-ud-dev"))[:300], 0)
    )
    command = [
        sys.executable,
        "-m",
        "udtools.cli",
        "--lang",
        "en",
        "--level",
        "2",
        tmp_path / "n.conllu",
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "PASSED" in done.stderr + done.stdout, done.stderr[-2000:]
