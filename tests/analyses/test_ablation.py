import json
import os

import numpy as np
import pandas as pd
import pytest
import torch
import transformers as hf

import tiny_models
import treelens
from helpers import BERT, call
from treelens.errors import TreelensError
from treelens.head_ranking.chosen import top_heads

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
    options["with_"] = "zero"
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


def many_pairs():
    return [(f"{n} {good}", f"{n} {bad}") for n in range(4) for good, bad in PAIRS]


def test_named_heads_take_their_means():
    network, tokenizer = model = tiny_models.build("llama", task=hf.AutoModelForCausalLM)
    found = treelens.ablate(PAIRS, model, heads=["1-0"], with_="mean", controls=0)
    assert "Brackets hold" in str(found) and "controls each" not in str(found)
    projection, seen = network.eval().model.layers[1].self_attn.o_proj, []
    with projection.register_forward_pre_hook(lambda _, given: seen.append(given[0][0, :, :8])):
        for ids in {tuple(tokenizer(text)["input_ids"][:-1]) for pair in PAIRS for text in pair}:
            network(torch.tensor([ids]))
    mean = torch.cat(seen).mean(0)
    projection.register_forward_pre_hook(
        lambda _, given: torch.cat([mean.expand_as(given[0][..., :8]), given[0][..., 8:]], -1)
    )
    assert found.ablated.margin == pytest.approx(plain_margins(*model, "sentence").mean(), abs=1e-4)
    assert found.p is None and found.start == "<s>"


def test_repeats_count_once_and_a_small_layer_gives_no_verdict():
    model = tiny_models.build("gpt2", task=hf.AutoModelForCausalLM)
    once, thrice = (treelens.ablate(many_pairs() * n, model, head=[(1, 0)]) for n in (1, 3))
    assert (thrice.pairs, thrice.left_out, thrice.difference) == (12, 24, once.difference)
    assert len(once.controls) == 3 and not once.exceeds_controls and "allow only 3" in once.verdict
    assert all(change.low < change.high for change in once.difference.values())


def test_text_that_the_model_does_not_know_gives_no_verdict():
    model = tiny_models.build("bert", task=hf.AutoModelForMaskedLM)
    pairs = [(f"猫 が {good}", f"猫 が {bad}") for good, bad in many_pairs()]
    found = treelens.ablate(pairs, model, head="1-0", controls=1)
    assert found.verdict.startswith("No verdict: the model does not know this script")


def test_a_retry_after_running_out_of_memory_removes_the_same_heads():
    network, _ = model = tiny_models.build("bert", task=hf.AutoModelForMaskedLM)
    expected = treelens.ablate(PAIRS, model, head="1-0", controls=0).ablated.margin
    large_passes = []

    def fail_once(_, given):
        large_passes.extend([1] * (len(given[0]) > 1))
        if len(given[0]) > 1 and len(large_passes) == 2:
            raise torch.OutOfMemoryError

    network.bert.encoder.layer[1].intermediate.register_forward_pre_hook(fail_once)
    found = treelens.ablate(PAIRS, model, head="1-0", controls=0)
    assert len(large_passes) > 2 and found.ablated.margin == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("head", ["3", "a-b", [(1,)], "9-0", []])
def test_what_is_no_head_is_refused(head):
    with pytest.raises(TreelensError, match=r"no head|at least one head"):
        treelens.ablate(PAIRS, tiny_models.build("gpt2", task=hf.AutoModelForCausalLM), head=head)


def test_a_direction_with_few_arcs_does_not_lead():
    table = HEADS.assign(
        head=[0, 1, 2], selection_depacc=[100, 60, 0], selection_arcs=[2, 300, 300]
    )
    assert top_heads(table, "obj", 3) == [(0, 1), (1, 0)]
    with pytest.raises(TreelensError, match="It has: obj"):
        top_heads(table, "subj", 1)


def test_the_command(tmp_path):
    model = tiny_models.save("gpt2", tmp_path / "m", task=hf.AutoModelForCausalLM)
    pd.DataFrame(many_pairs(), columns=["sentence_good", "sentence_bad"]).to_csv(tmp_path / "pairs")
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
    printed = " ".join(call(*command).split())
    assert change["low"] < change["difference"] < change["high"] and found["verdict"] in printed
    assert "1-1 – 9.5" in printed and "highest DepAcc for obj" in found["verdict"]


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
    assert found.ablated.margin < 2 / 3 * found.intact.margin and found.p == 0.5
