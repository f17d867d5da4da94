"""The path of a feature, in a model whose circuit is known; and patching, against plain hooks."""

import json
import random

import pytest
import torch
import transformers as hf
from tokenizers import Tokenizer, models, pre_tokenizers

import agreeing
import tiny_models
import treelens
from helpers import call

WIDTH, AT_SUBJECT, AT_MIDDLE, AT_TARGET = 128, 20, 21, 22


@pytest.fixture(scope="module")
def records():
    return list(treelens.pairs(agreeing.treebank(), relation="nsubj", feature="Number"))


def two_steps(records):
    """In `This dog near the box runs`, head 0-1 takes the number to `near`, and 1-2 to `box`."""
    words = sorted(
        {word for r in records for word in r["sentence_good"].replace(".", " .").split()}
    )
    vocabulary = {word: n for n, word in enumerate(["<s>", "<unk>", *words])}
    pieces = Tokenizer(models.WordLevel(vocabulary, "<unk>"))
    pieces.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer = hf.PreTrainedTokenizerFast(
        tokenizer_object=pieces, bos_token="<s>", unk_token="<unk>"
    )
    sizes = {
        "n_embd": WIDTH,
        "n_layer": 3,
        "n_head": 4,
        "n_positions": 16,
        "bos_token_id": 0,
        "eos_token_id": 0,
    }
    torch.manual_seed(0)
    network = hf.GPT2LMHeadModel(
        hf.GPT2Config(
            vocab_size=len(vocabulary), tie_word_embeddings=False, initializer_range=0.002, **sizes
        )
    )
    body = network.transformer.requires_grad_(False)
    body.wpe.weight[:, :16] = 4 * torch.eye(16)
    for forms, table, place in (
        (agreeing.NOUNS, body.wte.weight, AT_SUBJECT),
        (agreeing.VERBS, network.lm_head.weight.data, AT_TARGET),
    ):
        for bare, suffixed in forms.items():
            if bare in vocabulary:
                sign = 1 if place == AT_SUBJECT else -1
                table[vocabulary[bare], place], table[vocabulary[suffixed], place] = sign, -sign
    for layer, head, reader, read, source, goal in (
        (0, 1, 3, 2, AT_SUBJECT, AT_MIDDLE),
        (1, 2, 5, 3, AT_MIDDLE, AT_TARGET),
    ):
        attention, column = body.h[layer].attn, head * WIDTH // 4
        for position in range(16):  # every other position reads the start token
            attention.c_attn.weight[position, column + (position == reader)] = 1
        attention.c_attn.weight[0, WIDTH + column] = attention.c_attn.weight[
            read, WIDTH + column + 1
        ] = 1
        attention.c_attn.weight[source, 2 * WIDTH + column] = 1
        attention.c_proj.weight[column, goal] = 0.4
    return network.eval(), tokenizer


def test_both_steps_of_a_planted_circuit_are_found(records, tmp_path):
    for part in two_steps(records):
        part.save_pretrained(tmp_path)
    (tmp_path / "p.jsonl").write_text("\n".join(map(json.dumps, records)))
    command = ["trace", tmp_path / "p.jsonl", "--model", tmp_path, "--path", "--top", 2]
    result = json.loads(call(*command, "--json", "--plot", tmp_path / "p.png"))
    turned = {
        (cell["layer"], cell["role"])
        for cell in result["path"]
        if cell["significant"] and cell["accuracy"] < 50
    }
    assert turned == {(0, "controller"), (1, "between"), (2, "target")}
    assert result["route"]["sentence"] == (
        "The subject's number reaches the verb in block 1, through head 1-2, mostly from the words "
        "between the two."
    )
    best = max(
        (each for each in result["sources"] if each["head"] == [1, 2]),
        key=lambda each: each["effect"],
    )
    assert best["role"] == "between"
    traced = treelens.trace(records, tmp_path, path=True, top=2)
    direction = traced.directions["nsubj_Number", "state", "controller", "Sing", "Plur"]
    assert direction.shape == (3, WIDTH) and direction[0, AT_SUBJECT] == pytest.approx(-2, abs=0.01)
    assert len(traced.path) == len(result["path"])


def test_where_the_values_mean_nothing_no_path_is_claimed(records):
    """The model is right, so only the path's own tests stand between noise and a sentence."""
    model, generator, claims = two_steps(records), random.Random(0), 0
    for _ in range(40):
        values = (generator.sample("ab", 2) for _ in records)
        noise = [
            r | {"value": a, "bad_value": b} for r, (a, b) in zip(records, values, strict=True)
        ]
        traced = treelens.trace(generator.sample(noise, 60), model, path=True, top=2, controls=0)
        assert traced.traceable
        claims += bool(traced.route.blocks)
    assert claims <= 2


def test_patching_equals_a_plain_hook_and_is_the_default_before_a_shared_word():
    network, tokenizer = tiny_models.build("gpt2", task=hf.AutoModelForCausalLM)
    network.eval()
    pairs = [
        {
            "sentence_good": f"Only {who} would see the dog.",
            "sentence_bad": f"Not even {who} would see the dog.",
            "two_prefix_method": True,
            "two_prefix_word": "the",
        }
        for who in ("we", "they", "she", "he")
    ]
    traced = treelens.trace(
        pairs[:2], (network, tokenizer), test=pairs[2:], top=1, controls=0, path=True
    )
    ((layer, head),), word, margins = traced.heads, tokenizer(" the")["input_ids"][0], []
    projection = network.transformer.h[layer].attn.c_proj
    for pair in pairs[2:]:
        good, bad = (
            [0, *tokenizer(pair[key].partition(" the dog")[0])["input_ids"]]
            for key in ("sentence_good", "sentence_bad")
        )
        held = []
        with projection.register_forward_pre_hook(
            lambda _, given, held=held: held.append(given[0][0, -1])
        ):
            in_bad = agreeing.plain_log(network, bad, -1, word)

        def patch(_, given, held=held):
            given[0][0, -1, 4 * head : 4 * head + 4] = held[0][4 * head : 4 * head + 4]

        with projection.register_forward_pre_hook(patch):
            margins.append(agreeing.plain_log(network, good, -1, word) - in_bad)
    assert traced.replacement == "patch"
    assert list(traced.items["margin_changed"]) == pytest.approx(margins, abs=1e-5)
    whole = traced.path.query("site == 'mlp'")
    assert len(whole) == 2 and abs(traced.changed.effect) > 1e-5
