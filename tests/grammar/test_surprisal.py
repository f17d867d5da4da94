"""A word's surprisal, against plain loops and enumeration on tiny models."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
import torch
import transformers as hf
from tokenizers import Tokenizer, models, pre_tokenizers

import tiny_models
import treelens
from agreeing import plain_log, plain_score
from helpers import call, sentence
from treelens.errors import TreelensError

STORY = " ".join(tiny_models.TEXT[:14])


def causal(family="gpt2", **sizes):
    network, tokenizer = tiny_models.build(family, task=hf.AutoModelForCausalLM)
    return network.eval(), tokenizer


@pytest.mark.parametrize("family", ["bert", "gpt2"])
def test_without_the_correction_it_is_the_sum_over_pieces(family):
    task = hf.AutoModelForMaskedLM if family == "bert" else hf.AutoModelForCausalLM
    network, tokenizer = tiny_models.build(family, task=task)
    text = "We bought Zoë unbelievably , bread."
    frame = treelens.surprisal([text, ["We", "saw"]], (network.eval(), tokenizer), boundary="none")
    assert list(frame["word"]) == [*text.split(), "We", "saw"] and frame["pieces"].max() > 2
    ends = np.cumsum([len(word) + 1 for word in text.split()]) - 1
    expected = [
        -plain_score(network, tokenizer, text, span=span)
        for span in zip([-1, *ends], ends, strict=False)
    ]
    assert list(frame.frame.query("sentence == 0")["surprisal"]) == pytest.approx(
        expected, abs=1e-3
    )


def test_the_probabilities_of_all_words_sum_to_at_most_one():
    pieces = Tokenizer(
        models.BPE(
            {p: n for n, p in enumerate(["<s>", "a", "b", "Ġ", "Ġa", "Ġb"])},
            [("Ġ", "a"), ("Ġ", "b")],
        )
    )
    pieces.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer = hf.PreTrainedTokenizerFast(
        tokenizer_object=pieces, bos_token="<s>", eos_token="<s>"
    )
    torch.manual_seed(0)
    config = hf.GPT2Config(
        vocab_size=6, n_embd=8, n_layer=1, n_head=2, bos_token_id=0, eos_token_id=0
    )
    model = hf.GPT2LMHeadModel(config).eval(), tokenizer
    words = ["".join(letters) for n in range(1, 8) for letters in itertools.product("ab", repeat=n)]
    frame = treelens.surprisal([["ab", word] for word in words], model).query("position == 1")
    # The rest goes to the end of the text, a lone space, and words of more than seven letters.
    with torch.no_grad():
        after = model[0](torch.tensor([[0, 1, 2]])).logits[0, -1].softmax(0)
    share = after[4:].sum() / after[[0, 3, 4, 5]].sum()
    assert np.exp(-frame["surprisal"]).sum() == pytest.approx(share.item(), abs=2e-3)
    assert share < 1


@pytest.mark.parametrize("family", ["gpt2", "llama", "gemma2"])
def test_a_long_text_slides_and_is_projected_in_parts(family, monkeypatch):
    network, tokenizer = causal(family)
    monkeypatch.setattr("treelens.grammar.probabilities._LOGITS_AT_ONCE", 7 * len(tokenizer))
    frame = treelens.surprisal(STORY, (network, tokenizer), boundary="none")
    ids = tokenizer(STORY, add_special_tokens=False, verbose=False)["input_ids"]
    expected = 0
    for place, piece in enumerate(ids):
        start = 0 if place < 63 else 31 * (1 + (place - 63) // 31)
        assert place - start >= min(place, 32)
        expected -= plain_log(network, [0, *ids[start:place]], -1, piece)
    assert len(ids) > 128 and frame["pieces"].sum() == len(ids)
    assert frame["surprisal"].sum(skipna=False) == pytest.approx(expected, abs=0.02)


def test_a_masked_model_gives_every_word_of_a_long_text_a_value():
    model = tiny_models.build("bert", task=hf.AutoModelForMaskedLM)
    frame = treelens.surprisal(STORY + " ☃", model)
    assert frame["surprisal"].isna().tolist() == [False] * len(STORY.split()) + [True]
    assert "unknown" in frame["note"].iloc[-1]


def test_a_table_comes_back_whole_and_its_texts_stay_apart(tmp_path):
    folder = tiny_models.save("gpt2", tmp_path / "model", task=hf.AutoModelForCausalLM)
    lines = ["story,zone,token", "1,01,We", "2,01,NA", "1,02,saw", "2,02,", "2,03,null"]
    (tmp_path / "in.csv").write_text("\n".join(lines))
    options = ["--word", "token", "--text", "story", "--unit", "bits", "--plot", tmp_path / "p.png"]
    call("surprisal", tmp_path / "in.csv", "--model", folder, *options, "-o", tmp_path / "out.tsv")
    back = pd.read_csv(tmp_path / "out.tsv", sep="\t", dtype=str, keep_default_na=False)
    assert [",".join(row) for row in back[["story", "zone", "token"]].to_numpy()] == lines[1:]
    bits = treelens.surprisal(["We saw", "NA null"], folder)["surprisal"] / math.log(2)
    assert list(map(float, back["surprisal"][[0, 2, 1, 4]])) == pytest.approx(list(bits), abs=1e-4)
    assert back["surprisal"][3] == "" and back["note"][3] == "the word is empty"


def test_a_column_a_frame_and_a_file_are_read_as_one_text(tmp_path):
    model, words = causal(), ["We", "saw", "bread.", "They", "left."]
    (tmp_path / "text.txt").write_text("We saw bread.\nThey left.\n")
    expected = list(treelens.surprisal(" ".join(words), model)["surprisal"])
    for given in (
        words,
        pd.Series(words),
        pd.DataFrame({"word": words}),
        str(tmp_path / "text.txt"),
    ):
        assert list(treelens.surprisal(given, model)["surprisal"]) == pytest.approx(expected)
    apart = treelens.surprisal(words, model, context="sentence")["surprisal"]
    assert list(apart[3:]) == pytest.approx(
        list(treelens.surprisal("They left.", model)["surprisal"])
    )
    with pytest.raises(TreelensError, match=r"cannot read missing\.txt"):
        treelens.surprisal("missing.txt", model)
    with pytest.raises(TreelensError, match="has no column 'word'"):
        treelens.surprisal(pd.DataFrame({"token": words}), model)


def test_the_model_reads_the_text_as_it_is_written():
    model = causal()
    tree = sentence("We saw th e .").with_misc("SpaceAfter", [None, None, "No", "No", None])
    for given, text in ((tree, "We saw the."), ([["猫", "が", "寝る"]], "猫が寝る")):
        frame = treelens.surprisal(given, model, boundary="none")
        assert frame["surprisal"].sum(skipna=False) == pytest.approx(
            -plain_score(*model, text), abs=1e-3
        )
    assert "shares a piece" in treelens.surprisal(tree, model)["note"][2]


def test_entropy_is_that_before_the_word_and_a_first_word_needs_a_start():
    network, tokenizer = model = causal()
    with torch.no_grad():
        logits = network(torch.tensor([tokenizer("We")["input_ids"]])).logits[0, -1]
    frame = treelens.surprisal("We saw bread", model, start="none")
    assert frame["surprisal"].isna().tolist() == [True, False, False]
    assert frame["entropy"][1] == pytest.approx(
        torch.distributions.Categorical(logits=logits).entropy().item(), abs=1e-4
    )
