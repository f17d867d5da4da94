import json
import shutil

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st

from tiny_models import MORE_DECODERS, MORE_ENCODERS
from treelens.errors import TreelensError
from treelens.models import linear
from treelens.models.batches import run_in_batches
from treelens.models.devices import claim_gpu
from treelens.models.engine import STATELESS_FAMILIES
from treelens.models.identity import ModelSpec
from treelens.models.model import load_model
from treelens.signals.extraction import extract_attention
from treelens.store.attention_store import AttentionStore, write_store
from treelens.store.features import features

FAMILIES = ["bert", "xlm-r", "roberta", "modernbert", "albert", "t5", "gpt2", "llama"]
TOKENIZERS = ["bert", "xlm-r", "roberta"]
SENTENCES = [
    s.split()
    for s in (
        "The kettle whistled unbelievably .",
        "Snow",
        "We bought bread and red olives in March .",
    )
]


def attend(model, sentences, layers=None):
    return [found for _, found in sorted(features(model, "attention", sentences, layers))]


def plain_attention(folder, words, causal):
    """One sentence as ordinary text through transformers, pooled by loops."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    network = transformers.AutoModel.from_pretrained(folder, attn_implementation="eager")
    network = network.encoder if network.config.is_encoder_decoder else network
    text = " ".join(words)
    encoded = tokenizer(text, return_offsets_mapping=True, return_special_tokens_mask=True)
    ids = encoded["input_ids"]
    marks = zip(encoded["offset_mapping"], encoded["special_tokens_mask"], strict=True)
    owner = [-1 if special else text[:end].count(" ") for (_, end), special in marks]
    if causal and owner[0] == 0:
        ids, owner = [tokenizer.bos_token_id, *ids], [-1, *owner]
    with torch.no_grad():
        raw = torch.cat(network(torch.tensor([ids]), output_attentions=True).attentions).flatten(
            0, 1
        )
    raw, owner = raw.numpy(), np.array(owner)
    on_words = raw[:, :, owner >= 0].sum(2)
    members = [owner == word for word in range(len(words))]
    between = [
        [(raw[:, i][:, :, j].sum(2) / on_words[:, i]).mean(1) for j in members] for i in members
    ]
    to_special = [1 - on_words[:, i].mean(1) for i in members]
    from_first = [raw[:, 0, j].sum(1) * (owner[0] == -1) for j in members]
    return np.moveaxis(between, 2, 0), np.transpose(to_special), np.transpose(from_first)


@pytest.mark.parametrize("family", [*FAMILIES, "opt", *MORE_ENCODERS, *MORE_DECODERS])
def test_a_batch_equals_transformers_on_each_sentence(family, tiny, loaded):
    model = loaded(family)
    assert model.info.causal == (family in ("gpt2", "llama", "opt", *MORE_DECODERS))
    for words, found in zip(SENTENCES, attend(model, SENTENCES), strict=True):
        expected = plain_attention(tiny(family), words, model.info.causal)
        for ours, theirs in zip(
            (found.between, found.to_special, found.from_first), expected, strict=True
        ):
            np.testing.assert_allclose(ours, theirs, atol=1e-3)


@pytest.mark.parametrize("family", FAMILIES)
def test_stopping_early_changes_nothing_below(family, loaded):
    model = loaded(family)
    (whole,), (first,) = attend(model, SENTENCES[:1]), attend(model, SENTENCES[:1], layers=1)
    np.testing.assert_allclose(first.between, whole.between[: model.info.heads], atol=1e-3)
    with pytest.raises(TreelensError, match="layers, not 9"):
        attend(model, SENTENCES, layers=9)


def test_packed_and_plain_layers_agree(tiny, monkeypatch):
    if not torch.backends.mkldnn.is_available():
        pytest.skip("this torch has no oneDNN")
    results = []
    for packed in (True, False):
        monkeypatch.setattr(linear, "can_pack", lambda _, packed=packed: packed)
        results.append(attend(load_model(ModelSpec(tiny("bert"))), SENTENCES)[2].between)
    np.testing.assert_allclose(*results, atol=1e-3)


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="this torch has no oneDNN")
@pytest.mark.parametrize("family", ["bert", "gpt2", "t5"])
def test_int8_is_close_to_float32_and_free_of_its_batch(family, tiny, loaded):
    model = load_model(ModelSpec(tiny(family), precision="int8"))
    exact, rough = (attend(precise, SENTENCES)[0].between for precise in (loaded(family), model))
    assert 0 < np.abs(exact - rough).mean() < 0.02
    np.testing.assert_allclose(attend(model, SENTENCES[:1])[0].between, rough, atol=2e-3)


def test_a_model_with_sparse_attention_is_read_in_full(loaded):
    between = attend(loaded("bigbird"), SENTENCES)[0].between
    assert between.shape == (6, 5, 5)
    np.testing.assert_allclose(between.sum(2), 1, atol=5e-3)


AWKWARD = [
    "\xad",
    "\u200b",
    "\xa0",
    "\ue000",
    "10 000",
    "two-week",
    "[SEP]",
    "</s>",
    "<s>",
    "[UNK]",
    "犬",
]


@pytest.mark.parametrize("family", TOKENIZERS)
@settings(max_examples=30)
@given(
    words=st.lists(
        st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8"), min_size=1),
        min_size=1,
        max_size=8,
    )
)
def test_any_words_get_one_row_each(family, loaded, words):
    (found,) = attend(loaded(family), [words])
    assert found.between.shape[1:] == (len(words), len(words))
    np.testing.assert_allclose(found.between.astype(float).sum(2), 1, atol=0.01)


@pytest.mark.parametrize("family", TOKENIZERS)
def test_awkward_words_keep_their_nodes_and_are_only_text(family, loaded):
    tokenizer = loaded(family).tokenizer
    encoded = tokenizer.encode(AWKWARD)
    assert len(encoded) == len(AWKWARD) and all(encoded)
    assert not {*tokenizer.prefix, *tokenizer.suffix} & {
        piece for pieces in encoded for piece in pieces
    }
    assert tokenizer.encode(["cafe\u0301"]) == tokenizer.encode(["café"])


def test_a_byte_level_tokenizer_sees_the_spaces(tiny, loaded):
    plain = transformers.AutoTokenizer.from_pretrained(tiny("modernbert"))("The old kettle")
    tokenizer = loaded("modernbert").tokenizer
    assert list(tokenizer.wrap(tokenizer.encode(["The", "old", "kettle"]))) == plain["input_ids"]


def test_many_unknown_pieces_draw_a_warning(loaded, caplog):
    attend(loaded("bert"), [["the", "犬"]])
    assert "50% of the pieces are unknown" in caplog.text


@pytest.mark.parametrize("family", ["bert", "roberta", "gpt2"])
def test_a_sentence_beyond_the_window_is_read_in_overlapping_parts(family, loaded, caplog):
    words = ["the", "kettle", "xq" * 45] + ["old"] * 150
    long, short = attend(loaded(family), [words, words[:2]])
    assert long.windowed and not short.windowed and "1 sentence(s) exceed" in caplog.text
    np.testing.assert_allclose(long.between.astype(float).sum(2), 1, atol=0.01)
    assert (long.between.max(0).diagonal(-1) > 0).all()


@pytest.fixture
def two_threads():
    """Batches run side by side only on an even count."""
    threads = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(threads)


@pytest.mark.parametrize("concurrent", [False, True])
def test_running_out_of_memory_retries_with_smaller_batches(concurrent, two_threads):
    def run(batch):
        if len(batch) > 3 and batch[0] > 30:
            raise torch.OutOfMemoryError
        return list(batch)

    found = list(run_in_batches([10] * 200, 200, run, concurrent=concurrent))
    assert all(list(batch) == result for batch, result in found)
    assert [i for _, result in found for i in result] == list(range(200))


@pytest.mark.parametrize("concurrent", [False, True])
def test_unpadded_batches_hold_one_length_and_keep_their_order(concurrent):
    lengths, threads = [9] * 7 + [5] + [2] * 30, torch.get_num_threads()
    found = list(run_in_batches(lengths, 20, list, concurrent=concurrent))
    assert [index for _, result in found for index in result] == list(range(len(lengths)))
    for batch, result in found:
        assert list(batch) == result
        (length,) = {lengths[index] for index in batch}
        assert length * len(batch) <= 20
    assert torch.get_num_threads() == threads


@pytest.mark.parametrize("family", ["bert", *STATELESS_FAMILIES])
def test_batches_side_by_side_give_each_sentence_its_own_attention(
    loaded, sample, family, two_threads
):
    model, sentences = loaded(family), [sentence.words for sentence in sample] * 6
    assert model.engine.concurrent
    together = attend(model, sentences)
    for words, found in list(zip(sentences, together, strict=True))[::17]:
        (alone,) = attend(model, [words])
        np.testing.assert_allclose(found.between, alone.between, atol=1e-3)


def test_two_jobs_claim_two_gpus(tmp_path):
    assert [claim_gpu(["3", "5"], tmp_path) for _ in range(2)] == [0, 1]


def test_an_untrained_copy_differs_and_is_repeatable(tiny, loaded):
    first, second = (load_model(ModelSpec(tiny("bert"), random_seed=7)).info for _ in range(2))
    assert first.fingerprint == second.fingerprint != loaded("bert").info.fingerprint


def test_unusable_models_get_a_clear_error(tiny, tmp_path):
    def refused(name, message, **options):
        with pytest.raises(TreelensError, match=message):
            load_model(ModelSpec(str(name), **options))

    refused(tiny("mamba"), "has no attention")
    refused(tmp_path / "absent", "does not exist")
    refused(tmp_path, "no config.json")
    refused(tiny("bert"), "unknown precision", precision="int3")
    copy = shutil.copytree(tiny("bert"), tmp_path / "copy")
    config = json.loads((copy / "config.json").read_text())
    (copy / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 5}))
    refused(copy, "lack 32 weights")
    custom = {"model_type": "mine", "auto_map": {"AutoConfig": "mine.C", "AutoModel": "mine.M"}}
    (copy / "config.json").write_text(json.dumps(config | custom))
    (copy / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    refused(copy, "trust_remote_code=True")
    assert not (tmp_path / "ran").exists()


@pytest.fixture
def stored(loaded, tmp_path):
    model, paths = loaded("bert"), [tmp_path / f"{name}.attention" for name in "abc"]
    for path, words in zip(paths, (SENTENCES[:2], [], SENTENCES[2:]), strict=True):
        write_store(
            path, model.info, words, model.tokenizer.measure(words), extract_attention(model, words)
        )
    return paths


def test_shards_read_back_as_one_store(stored, loaded):
    for read, made in zip(
        AttentionStore(stored, SENTENCES), attend(loaded("bert"), SENTENCES), strict=True
    ):
        for part in ("between", "to_special", "from_first"):
            np.testing.assert_allclose(getattr(read, part), getattr(made, part), atol=1e-3)
    with pytest.raises(TreelensError, match="other text"):
        AttentionStore(stored, SENTENCES[::-1])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-2], "truncated"),
        (lambda data: data[:40], "truncated"),
        (lambda data: b"", "not a treelens attention store"),
        (lambda data: data.replace(b'"version": 3', b'"version": 4'), "newer"),
    ],
)
def test_a_bad_store_is_refused_by_name(stored, damage, message):
    stored[0].write_bytes(damage(stored[0].read_bytes()))
    with pytest.raises(TreelensError, match=f"a.attention.*{message}"):
        AttentionStore(stored, SENTENCES)
