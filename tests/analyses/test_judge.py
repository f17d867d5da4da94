import json
import math
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
import transformers as hf

import tiny_models
import treelens
from agreeing import plain_score
from helpers import call
from treelens.errors import TreelensError
from treelens.grammar.suites import fetch_paradigm, paradigms_named
from treelens.grammar.syntaxgym import Formula
from treelens.signals.queries import PACKING_FAMILIES

PAIRS = [
    ("We bought the old kettle.", "We bought a old kettle."),
    ("We bought the old kettle today.", "We bought the old zebras today."),
    ("We bought the quaggx.", "We bought the quaggxz."),
    ("We saw bread.", "We saw unbelievably , bread."),
]
MASKED, CAUSAL = hf.AutoModelForMaskedLM, hf.AutoModelForCausalLM


def built(family, seed=0):
    is_masked = family in ("bert", "albert")
    network, tokenizer = tiny_models.build(family, seed, MASKED if is_masked else CAUSAL)
    return network.eval(), tokenizer


@pytest.mark.parametrize(
    ("family", "pll"),
    [
        *((family, "word") for family in (*PACKING_FAMILIES, "bloom", "lfm2", "albert", "bert")),
        ("bert", "original"),
    ],
)
def test_both_log_probabilities_equal_a_plain_loop(family, pll):
    model = built(family)
    # So many that they fill several packed rows.
    pairs = [(f"{n} {good}", f"{n} {bad}") for n in "abc" for good, bad in PAIRS] * 2
    found = treelens.judge(pairs, model, pll=pll)
    expected = np.array(
        [[plain_score(*model, text, pll) for text in pair] for pair in pairs[:12]] * 2
    )
    assert found.frame[["logprob_good", "logprob_bad"]].to_numpy() == pytest.approx(
        expected, abs=2e-3
    )
    assert found.accuracy == pytest.approx(100 * (expected[:, 0] > expected[:, 1]).mean())


@pytest.mark.parametrize("family", ["bert", "gpt2"])
def test_word_scoring_compares_whole_words_of_any_length(tmp_path, family):
    model = built(family)
    for part in model:
        part.save_pretrained(tmp_path)
    found = treelens.judge(PAIRS, tmp_path, scoring="word")
    words = [("the", "a"), ("kettle", "zebras"), ("quaggx", "quaggxz")]
    for row, pair, forms in zip(found.frame.itertuples(), PAIRS, words, strict=False):
        spans = [
            (at := text.index(f" {form}"), at + 1 + len(form))
            for text, form in zip(pair, forms, strict=True)
        ]
        expected = [
            plain_score(*model, text, span=span) for text, span in zip(pair, spans, strict=True)
        ]
        assert [row.logprob_good, row.logprob_bad] == pytest.approx(expected, abs=1e-3)
    (score,) = found.models
    assert (score.pairs, score.left_out) == (3, 1) and "has no word" in str(found)
    assert ("always prefers the shorter" in " ".join(score.caveats)) == (family == "gpt2")
    again = treelens.judge(PAIRS, tmp_path, scoring="word")
    pd.testing.assert_frame_equal(again.frame, found.frame)


def test_a_causal_model_gets_no_accuracy_where_later_words_decide():
    good, bad = PAIRS[0]
    later = [{"one_prefix_method": False}, {"target": [10, 13], "controller": [18, 24]}]
    pairs = [{"sentence_good": good, "sentence_bad": bad} | marks for marks in later]
    found = treelens.judge(
        pairs, {"causal": built("gpt2"), "masked": built("bert")}, scoring="word"
    )
    causal, masked = found.models
    assert math.isnan(causal.accuracy) and (causal.left_out, masked.pairs) == (2, 2)
    assert "No accuracy" in str(found) and "cannot see" in str(found) and not found.differences
    assert treelens.judge(pairs, built("gpt2")).models[0].pairs == 2


def test_a_tie_is_wrong_and_a_suite_is_the_mean_of_its_paradigms():
    model = built("bert")
    good, bad = sorted(PAIRS[0], key=lambda text: -plain_score(*model, text))
    pairs = [{"UID": "easy", "sentence_good": good, "sentence_bad": bad}] * 3
    pairs.append({"UID": "tied", "sentence_good": good, "sentence_bad": good.upper()})
    (score,) = treelens.judge(pairs, model).models
    assert (score.accuracy, score.pairs) == (50, 4) and "tie counts as wrong" in score.caveats[0]


def test_the_command_with_two_models_and_a_column(tmp_path):
    folders = [tiny_models.save("gpt2", tmp_path / str(seed), seed, CAUSAL) for seed in (0, 1)]
    rows = [(f"{n} {good}", f"{n} {bad}", n % 11, "=1+1") for n in range(12) for good, bad in PAIRS]
    pd.DataFrame(rows, columns=["ok", "no", "depth", "model"]).to_csv(
        tmp_path / "p.csv", index=False
    )
    command = ["judge", tmp_path / "p.csv", "--model", folders[0], "--model", folders[1]]
    with pytest.raises(TreelensError, match="has: ok, no, depth, model"):
        call(*command)
    command += ["--good", "ok", "--bad", "no", "--by", "depth"]
    found = json.loads(
        call(*command, "--json", "-o", tmp_path / "o.tsv", "--plot", tmp_path / "p.png")
    )
    items = pd.read_csv(tmp_path / "o.tsv", sep="\t")
    a, b = (100 * items[items["model"] == folder]["correct"].mean() for folder in folders)
    assert [model["accuracy"] for model in found["models"]] == pytest.approx([a, b])
    assert found["differences"][0]["difference"] == pytest.approx(a - b)
    assert [group["name"] for group in found["models"][0]["groups"]] == list(map(str, range(11)))
    assert (
        len(items) == 96
        and set(items["file_model"]) == {"'=1+1"}
        and found["models"][0]["start"] == "<s>"
    )
    assert "corrected (Bonferroni) for the 11 tests" in " ".join(call(*command).split())
    with pytest.raises(TreelensError, match="which would be lost"):
        call(*command, "-o", tmp_path / "p.csv")


def test_a_model_in_training_is_read_anew_and_left_as_it_was():
    network, tokenizer = built("gpt2")
    network.train()
    before = treelens.judge(PAIRS, (network, tokenizer)).models[0].margin
    with torch.no_grad():
        network.transformer.ln_f.weight.mul_(3)
    assert treelens.judge(PAIRS, (network, tokenizer)).models[0].margin != pytest.approx(before)
    assert network.training and not network.lm_head._forward_pre_hooks


def test_the_untrained_control_is_another_model(tmp_path):
    folder = tiny_models.save("gpt2", tmp_path, 5, CAUSAL)
    ours, control = (treelens.judge(PAIRS, folder, control=c).models[0] for c in (None, "random"))
    assert control.name.endswith("(untrained)") and control.margin != pytest.approx(ours.margin)


@pytest.mark.parametrize("family", ["bert", "gpt2"])
def test_surprisal_is_by_word(family):
    model, text = built(family), "We bought Zoë unbelievably , bread."
    frame = treelens.surprisal([text, ["We", "saw"]], model)
    assert list(frame["word"]) == [*text.split(), "We", "saw"] and frame["pieces"].max() > 2
    ends = np.cumsum([len(word) + 1 for word in text.split()]) - 1
    spans = zip([-1, *ends], ends, strict=False)
    expected = [-plain_score(*model, text, span=span) for span in spans]
    assert list(frame.frame.query("sentence == 0")["surprisal"]) == pytest.approx(
        expected, abs=1e-3
    )


def test_without_a_start_token_the_first_word_has_no_surprisal():
    frame = treelens.surprisal("We saw bread", built("gpt2"), start="none")
    assert frame["surprisal"].isna().tolist() == [True, False, False]


@pytest.mark.parametrize(
    ("formula", "holds"),
    [
        ("(1;%a%) < (1;%b%)", True),
        ("[(1;%a%) + (2;%a%)] > [(1;%b%) - 1] & [(*;%a%) = 4]", True),
        ("((1;%a%) > (1;%b%)) | ((2;%a%) < 0)", False),
    ],
)
def test_formulas(formula, holds):
    assert Formula(formula).holds({"a": {1: 1.0, 2: 3.0}, "b": {1: 2.0}}) is holds


@pytest.mark.parametrize(
    "formula", ["__import__('os').getcwd() > 0", "(1;%a%)", "1 < 2 < 3", "(" * 900, "9**9 > 1"]
)
def test_anything_else_is_no_formula(formula):
    with pytest.raises(TreelensError, match="is not a comparison"):
        Formula(formula).holds({"a": {1: 1.0}})


def test_a_suite_sums_its_regions(tmp_path):
    model, texts = built("gpt2"), {"a": ["We", "", "saw bread"], "b": ["We", "really", "saw bread"]}
    conditions = [
        {
            "condition_name": name,
            "regions": [{"region_number": n, "content": text} for n, text in enumerate(parts, 1)],
        }
        for name, parts in texts.items()
    ]
    suite = {
        "predictions": [{"formula": "(3;%a%) < (3;%b%)"}],
        "items": [{"item_number": 1, "conditions": conditions}],
    }
    (tmp_path / "s.json").write_text(json.dumps(suite, indent=1))
    (row,) = treelens.judge(tmp_path / "s.json", model).frame.itertuples()
    a, b = (
        -plain_score(*model, f"{start} saw bread", span=(len(start), 99))
        for start in ("We", "We really")
    )
    assert json.loads(row.region_bits)["a"]["3"] == pytest.approx(a / math.log(2), abs=1e-3)
    assert row.correct == (a < b)
    with pytest.raises(TreelensError, match="needs a causal model"):
        treelens.judge(tmp_path / "s.json", built("bert"))


def test_the_suites_are_whole_and_checked(tmp_path, monkeypatch):
    assert [len(paradigms_named(name)) for name in ("blimp", "syntaxgym", "transitive")] == [
        67,
        34,
        1,
    ]
    monkeypatch.setenv("TREELENS_BLIMP_DIR", str(tmp_path))
    (tmp_path / "transitive.jsonl").write_text("{}")
    with pytest.raises(TreelensError, match="wrong checksum"):
        fetch_paradigm("transitive", tmp_path / "out")
    with pytest.raises(TreelensError, match="Did you mean transitive"):
        treelens.judge("transitve", "no-model")


@pytest.mark.end_to_end
def test_gpt2_gives_the_published_verdicts_on_syntaxgym():
    published = Path(os.environ.get("TREELENS_SYNTAXGYM_DIR", ""), "published-gpt2.csv")
    if not published.is_file():
        pytest.skip("set TREELENS_SYNTAXGYM_DIR to a copy of SyntaxGym with its published results")
    suites = ["number_prep", "subordination", "reflexive_prep_fem"]
    frame = treelens.judge(suites, "openai-community/gpt2", start="none").frame
    both = frame.merge(
        pd.read_csv(published), left_on=["paradigm", "item"], right_on=["suite", "item"]
    )
    assert len(both) == 61 and (both["correct_x"] == both["correct_y"]).all()
