import csv
import io
import json
import os

import numpy as np
import pandas as pd
import pytest
import torch
import transformers as hf

import tiny_models
import treelens
from helpers import BERT, PLANTED, call
from treelens.analyses.ablation import run as ablation
from treelens.analyses.ablation.chosen_heads import draw_controls, top_heads
from treelens.analyses.judge.suites import fetch_paradigm
from treelens.errors import TreelensError
from treelens.treebank.minimal_pairs import read_pairs

PAIRS = [
    ("We bought the old kettle .", "We bought a old kettle ."),
    ("We bought unbelievably , bread .", "We bought bread ."),
    ("We bought the bread .", "We bought the bread ,"),
]
HEADS = pd.DataFrame(
    {
        "relation": "obj",
        "layer": [1, 0, 1],
        "head": [1, 0, 1],
        "selection_depacc": [9, 8, 7],
        "selection_arcs": 100,
    }
)
# The task, and the output projection's weight with its input along the first axis.
MODELS = {
    "bert": (
        hf.AutoModelForMaskedLM,
        lambda m, n: m.bert.encoder.layer[n].attention.output.dense.weight.T,
    ),
    "gpt2": (hf.AutoModelForCausalLM, lambda m, n: m.transformer.h[n].attn.c_proj.weight),
    "llama": (hf.AutoModelForCausalLM, lambda m, n: m.model.layers[n].self_attn.o_proj.weight.T),
}


def plain_margins(network, tokenizer, scoring):
    def log_probability(text):
        encoded = tokenizer(text)
        ids = encoded["input_ids"]
        if tokenizer.mask_token is None:
            ids = ids if ids[0] == tokenizer.bos_token_id else [tokenizer.bos_token_id, *ids]
            logs = network(torch.tensor([ids])).logits[0].log_softmax(1)
            return [(piece, logs[n, piece].item()) for n, piece in enumerate(ids[1:])]
        words, total = encoded.word_ids(), []
        for n in range(1, len(ids) - 1):
            hidden = [
                m >= n and (m == n if scoring == "slot" else words[m] == words[n])
                for m in range(len(ids))
            ]
            seen = torch.tensor([np.where(hidden, tokenizer.mask_token_id, ids).tolist()])
            total.append((ids[n], network(seen).logits[0, n].log_softmax(0)[ids[n]].item()))
        return total

    margins = []
    for good, bad in (map(log_probability, pair) for pair in PAIRS):
        differing = [a[1] - b[1] for a, b in zip(good, bad, strict=False) if a[0] != b[0]]
        if scoring == "sentence":
            margins.append(sum(log for _, log in good) - sum(log for _, log in bad))
        elif len(good) == len(bad) and len(differing) == 1:
            margins += differing
    return np.array(margins)


@pytest.mark.parametrize("scoring", ["sentence", "slot"])
@pytest.mark.parametrize("family", MODELS)
def test_scores_equal_a_plain_loop_with_the_projection_zeroed(tmp_path, family, scoring):
    task, projection = MODELS[family]
    network, tokenizer = model = tiny_models.build(family, task=task)
    options = {"heads": HEADS, "relation": "obj", "top": 2, "controls": 1, "scoring": scoring}
    found = treelens.ablate(PAIRS, tiny_models.save(family, tmp_path, task=task), **options)
    assert treelens.ablate(PAIRS, model, **options).ablated.margin == pytest.approx(
        found.ablated.margin, abs=1e-4
    )
    assert found.heads == [(1, 1), (0, 0)] and (found.pairs, found.left_out) == (
        (2, 1) if scoring == "slot" else (3, 0)
    )
    for outcome in (found.intact, found.ablated, found.controls[0]):
        network = tiny_models.build(family, task=task)[0].eval().requires_grad_(False)
        for layer, head in outcome.heads:
            projection(network, layer).chunk(network.config.num_attention_heads)[head].zero_()
        margins = plain_margins(network, tokenizer, scoring)
        assert outcome.margin == pytest.approx(margins.mean(), abs=1e-4)
        assert outcome.accuracy == pytest.approx(100 * (margins > 0).mean())
    assert abs(found.intact.margin - found.ablated.margin) > 5e-4


def test_a_model_without_its_head_is_refused(tiny, tmp_path):
    classifier = tiny_models.save("gpt2", tmp_path, task=hf.AutoModelForSequenceClassification)
    for model in (tiny("bert"), tiny("llama"), classifier, tiny_models.build("gpt2")):
        with pytest.raises(TreelensError, match="no language-model head"):
            treelens.ablate(PAIRS, model, heads=HEADS, relation="obj", top=1)


def test_controls_match_the_layers_and_hold_other_heads(caplog):
    controls = draw_controls(PLANTED, [(0, 1), (1, 2)], 20)
    assert {(a[0], b[0]) for a, b in controls} == {(0, 1)} and len(set(map(tuple, controls))) == 4
    assert not {(0, 1), (1, 2)} & {head for control in controls for head in control}
    assert {control[0] for control in draw_controls(PLANTED, [(0, 0), (0, 1)], 5)} == {(0, 2)}
    assert "from the nearest" in caplog.text


def test_a_direction_with_few_arcs_does_not_lead():
    table = HEADS.assign(
        head=[0, 1, 2], selection_depacc=[100, 60, 0], selection_arcs=[2, 300, 300]
    )
    assert top_heads(table, "obj", 3) == [(0, 1), (1, 0)]
    with pytest.raises(TreelensError, match="It has: obj"):
        top_heads(table, "subj", 1)


def table_of(separator, **options):
    text = io.StringIO()
    rows = [
        ["id", "Sentence_Good ", "sentence_bad"],
        *([n, *pair] for n, pair in enumerate(QUOTED)),
        [""] * 3,
    ]
    csv.writer(text, delimiter=separator, **options).writerows(rows)
    return text.getvalue()


QUOTED = [*PAIRS, ('"Hi," Zoë says; yes.', '"Hi," Zoë say; yes.')]
JSON_LINES = "".join(json.dumps({"sentence_good": a, "sentence_bad": b}) + "\n" for a, b in QUOTED)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        JSON_LINES,
        *map(table_of, ",;\t"),
        "sep=;\nMy pairs\n" + table_of(";"),
        table_of("\t", quotechar=None, quoting=csv.QUOTE_NONE),
    ],
    ids=range(6),
)
def test_pairs_as_people_save_them(tmp_path, text, encoding):
    (tmp_path / "pairs").write_bytes(text.encode(encoding))
    assert read_pairs(tmp_path / "pairs") == QUOTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sentence_good,sentence_bad\nYes, he is.,Yes, he are.", "pairs:2: too many columns"),
        ("good,bad\na,b", "one column each"),
        (JSON_LINES + '{"sentence_good": "a"}', "pairs:5: sentence_bad is missing"),
        (JSON_LINES[:-9], "pairs:4: the line is not"),
        ("", "is empty"),
    ],
)
def test_bad_pairs_are_refused_with_their_line(tmp_path, text, message):
    (tmp_path / "pairs").write_text(text)
    with pytest.raises(TreelensError, match=message):
        read_pairs(tmp_path / "pairs")


def test_a_paradigm_is_checked(tmp_path, monkeypatch):
    monkeypatch.setenv("TREELENS_BLIMP_DIR", str(tmp_path))
    (tmp_path / "transitive.jsonl").write_text(JSON_LINES)
    with pytest.raises(TreelensError, match="wrong checksum"):
        fetch_paradigm("transitive", tmp_path / "out")


def test_the_command(tmp_path):
    model = tiny_models.save("gpt2", tmp_path / "m", task=hf.AutoModelForCausalLM)
    (tmp_path / "pairs").write_text(JSON_LINES * 5)
    HEADS.assign(selection_depacc=["9,5", "8,5", "1"]).to_csv(
        tmp_path / "heads.csv", sep=";", index=False
    )
    command = ["ablate", tmp_path / "pairs", "--model", model, "--heads", tmp_path / "heads.csv"]
    command += ["--relation", "obj", "--top", 1, "--controls", 2, "--pairs", 12]
    found = json.loads(call(*command, "--json"))
    assert (found["heads"], found["pairs"], len(found["controls"])) == ([[1, 1]], 12, 2)
    change = found["difference"]["margin"]
    assert change["difference"] == pytest.approx(
        found["ablated"]["margin"] - found["intact"]["margin"]
    )
    assert change["low"] < change["difference"] < change["high"] and found["verdict"] in call(
        *command
    )


@pytest.mark.end_to_end
def test_bert_needs_its_subject_heads_for_agreement():
    if not os.environ.get("TREELENS_BLIMP_DIR"):
        pytest.skip("set TREELENS_BLIMP_DIR to a copy of BLiMP")
    best = [
        (4, 10),
        (7, 11),
        (8, 10),
        (6, 4),
        (7, 1),
        (7, 6),
        (5, 10),
        (6, 5),
        (7, 2),
        (8, 4),
        (4, 5),
        (5, 0),
    ]
    heads = pd.DataFrame(best, columns=["layer", "head"]).assign(
        relation="nsubj", selection_depacc=50
    )
    options = {"heads": heads, "relation": "nsubj", "scoring": "slot", "pairs": 120, "controls": 1}
    found = treelens.ablate("distractor_agreement_relational_noun", BERT, **options)
    assert [found.intact.accuracy, found.intact.margin] == pytest.approx([88.33, 2.10], abs=0.01)
    assert found.ablated.margin < 2 / 3 * found.intact.margin and found.exceeds_controls


@pytest.mark.parametrize(
    ("controls", "exceeds"), [([-0.1, 0, 0.1], True), ([-0.9, 0, 0.9], False), ([-1.1] * 3, False)]
)
def test_an_effect_must_stand_out_from_the_controls(controls, exceeds):
    noise = np.random.default_rng(0).normal(0, 0.05, (5, 100))
    intact, ablated, *others = 3 + noise + np.array([0, -1, *controls])[:, None]
    changes = [ablation._changes(ablated, rivals) for rivals in ([intact], others)]
    assert ablation._judge("obj", *changes, ablated, others)[0] == exceeds
