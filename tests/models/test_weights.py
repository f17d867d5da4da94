"""The numbers belong to the weights that are there now."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import sentencepiece
import torch
import transformers as hf
from huggingface_hub.errors import GatedRepoError
from safetensors.torch import load_file, save_file

import tiny_models
import treelens
from helpers import EVALUATION, SELECTION, call
from treelens.errors import TreelensError
from treelens.models import devices, fingerprint, hub
from treelens.models import folder as loading
from treelens.models.identity import ModelSpec
from treelens.models.model import load_model
from treelens.models.model_files import content_digest
from treelens.models.pinning import pin_model
from treelens.signals.extraction import extract_attention

WORDS = ["The", "old", "kettle", "whistled", "."]


def edited(source, target, edit):
    folder = shutil.copytree(source, target, dirs_exist_ok=True)
    weights = {
        name: weight.clone()
        for name, weight in load_file(Path(source, "model.safetensors")).items()
    }
    edit(weights)
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    return str(folder)


def prune_a_head(weights):
    weights["encoder.layer.0.attention.self.query.weight"][:8] = 0


def nudge_a_bias(weights):
    weights["encoder.layer.1.output.dense.bias"][3] += 1e-6


def swap_two_layers(weights):
    for name in [name for name in weights if ".layer.0." in name]:
        other = name.replace(".0.", ".1.")
        weights[name], weights[other] = weights[other], weights[name]


@pytest.mark.parametrize("edit", [prune_a_head, nudge_a_bias, swap_two_layers])
def test_any_edit_makes_another_model_but_version_1_keeps_its_check(tiny, tmp_path, edit):
    path, other = tmp_path / "p.json", edited(tiny("bert"), tmp_path / "other", edit)
    treelens.select(SELECTION, tiny("bert"), method="rooted", sentences=10).save(path)
    with pytest.raises(TreelensError, match="other weights"):
        treelens.load(path, model=other).parse(WORDS)
    content = json.loads(path.read_text()) | {"version": 1}
    del content["model"]["digest"]
    path.write_text(json.dumps(content))
    assert treelens.load(path, model=other).parse(WORDS).words == WORDS


def test_the_digest_is_free_of_the_precision_and_is_read_once(tiny, tmp_path, monkeypatch):
    folder = str(shutil.copytree(tiny("bert"), tmp_path / "copy"))
    digest = load_model(ModelSpec(folder, precision="bfloat16")).info.digest
    assert digest == load_model(ModelSpec(tiny("bert"))).info.digest
    with monkeypatch.context() as patch:
        patch.setattr(fingerprint, "fingerprint_network", None)
        assert load_model(ModelSpec(folder)).info.digest == digest
    edited(tiny("bert"), tmp_path / "copy", prune_a_head)
    assert load_model(ModelSpec(folder)).info.digest != digest


@pytest.mark.parametrize("name", ["model.safetensors", "config.json", "tokenizer.json"])
def test_a_folders_digest_follows_its_bytes_and_nothing_else(tiny, tmp_path, name):
    folder = shutil.copytree(tiny("bert"), tmp_path / "copy")
    before = content_digest(folder)
    (folder / name).write_bytes((folder / name).read_bytes())
    (folder / "trainer_state.json").write_text("{}")
    assert content_digest(folder) == before
    data = bytearray((folder / name).read_bytes())
    data[-1] ^= 1
    (tmp_path / name).write_bytes(data)
    shutil.copystat(folder / name, tmp_path / name)
    subprocess.run(["cp", "-p", tmp_path / name, folder], check=True)
    assert content_digest(folder) != before


@pytest.mark.parametrize(
    ("family", "lost", "is_needed"),
    [
        ("opt", "decoder.layers.1.fc1", True),
        ("t5", "encoder.block.1", True),
        ("t5", "decoder.block", False),
    ],
)
def test_missing_weights_are_refused_where_they_are_read(tiny, tmp_path, family, lost, is_needed):
    folder = edited(
        tiny(family), tmp_path / "m", lambda w: [w.pop(n) for n in list(w) if lost in n]
    )
    if is_needed:
        with pytest.raises(TreelensError, match=f"lack .* such as {lost}"):
            treelens.attention(WORDS, folder)
    else:
        assert (treelens.attention(WORDS, folder) == treelens.attention(WORDS, tiny(family))).all()


def test_a_parser_runs_on_other_weights_only_when_allowed(tiny, tmp_path):
    path, other = tmp_path / "p.json", tiny("bert", seed=1)
    treelens.select(SELECTION, tiny("bert"), method="rooted").save(path)
    text = call("parse", EVALUATION, "--parser", path, "--model", other, "--allow-other-weights")
    assert text.count(f"selected_on = {tiny('bert')}") == text.count(f"parsed_with = {other}") == 40
    with pytest.raises(TreelensError, match="3 layers of 2 heads"):
        treelens.load(path, model=tiny("gpt2"), allow_other_weights=True).parse(WORDS)


@pytest.mark.parametrize("untrained", [False, True])
def test_t5_keeps_in_float32_what_transformers_does(tiny, monkeypatch, untrained):
    monkeypatch.setattr(loading, "choose_dtype", lambda *_: torch.float16)
    model = load_model(ModelSpec(tiny("t5"), random_seed=0 if untrained else None))
    types = {
        name.split(".")[-2]: weight.dtype
        for name, weight in model.engine.network.named_parameters()
    }
    assert (types["wo"], types["wi"]) == (torch.float32, torch.float16)


def test_auto_precision_is_the_checkpoints_where_that_is_fast(monkeypatch):
    cpu = torch.device("cpu")
    for is_fast, expected in ((True, torch.bfloat16), (False, torch.float32)):
        monkeypatch.setattr(devices, "cpu_has_bfloat16", lambda is_fast=is_fast: is_fast)
        assert devices.choose_dtype("auto", cpu, torch.bfloat16) == expected
    assert devices.choose_dtype("auto", cpu, torch.float16) == torch.float32
    assert devices.choose_dtype("auto", torch.device("mps"), torch.float16) == torch.float16


@pytest.mark.parametrize(
    ("device", "message"), [("cuda:63", "is absent"), ("tpu", "unknown device")]
)
def test_a_wrong_device_is_refused(tiny, device, message):
    with pytest.raises(TreelensError, match=message):
        treelens.attention(WORDS, tiny("bert"), device=device)


def test_auto_spreads_only_a_model_that_one_gpu_cannot_hold(monkeypatch):
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device: (100, 100))
    gpu = torch.device("cuda", 1)
    found = [
        devices.place(name, gpu, size)
        for name, size in (("auto", 50), ("auto", 99), ("cuda:1", 99))
    ]
    assert found == [{"": gpu}, "auto", {"": gpu}]


def test_weights_go_straight_to_the_device_in_the_precision(tiny):
    checkpoint = loading.ModelFolder(ModelSpec(tiny("llama"), precision="bfloat16"))
    checkpoint.device = torch.device("meta")
    assert {(w.device.type, w.dtype) for w in checkpoint.network().parameters()} == {
        ("meta", torch.bfloat16)
    }


@pytest.mark.parametrize(("family", "on_cpu"), [("llama", "embed_tokens"), ("bert", "embeddings")])
def test_a_model_spread_over_the_cpu_and_the_disk(
    tiny, loaded, tmp_path, monkeypatch, family, on_cpu
):
    parts = [name for name, _ in hf.AutoModel.from_pretrained(tiny(family)).named_children()]
    spread = {name: "cpu" if name == on_cpu else "disk" for name in parts}
    whole = loaded(family)
    monkeypatch.setattr(loading, "place", lambda *_: spread)
    model = load_model(ModelSpec(str(shutil.copytree(tiny(family), tmp_path / "copy"))))
    assert any(weight.is_meta for weight in model.engine.network.parameters())
    assert model.info.digest == whole.info.digest
    ours, theirs = (
        next(extract_attention(either, [WORDS]))[1].between for either in (model, whole)
    )
    np.testing.assert_allclose(ours, theirs, atol=1e-3)


def test_running_out_of_memory_names_the_remedy(tiny, monkeypatch):
    monkeypatch.setattr(hf.AutoModel, "from_pretrained", lambda *_, **__: torch.empty(2**50))
    with pytest.raises(TreelensError, match=r"out of memory.*precision='auto'"):
        load_model(ModelSpec(tiny("bert")))


def test_a_gated_model_says_what_to_do(monkeypatch):
    def refuse(*_, **__):
        raise GatedRepoError.__new__(GatedRepoError)

    monkeypatch.setattr(hub, "hf_hub_download", refuse)
    with pytest.raises(TreelensError, match=r"accept its licence.*log in"):
        hub.locate_model(ModelSpec("someone/gated"))


def test_a_hybrid_models_layers_are_its_blocks(tiny, tmp_path):
    found = treelens.attention(WORDS, tiny("lfm2"))
    assert np.isnan(found).all((1, 2, 3)).tolist() == [True, False, True, False]
    assert set(treelens.heads(SELECTION, tiny("lfm2")).frame["layer"]) == {1, 3}
    parser = treelens.select(SELECTION, tiny("lfm2"), method="rooted")
    parser.save(tmp_path / "p.json")
    stored = json.loads((tmp_path / "p.json").read_text())["scorer"]["root_heads"]
    assert {layer for layer, *_ in stored} <= {1, 3}
    assert treelens.load(tmp_path / "p.json").parse(WORDS) == parser.parse(WORDS)
    assert treelens.select(SELECTION, tiny("lfm2"), method="bilinear", layer=-1).about["layer"] == 3


@pytest.mark.parametrize("family", ["deberta-v2", "marian"])
def test_a_tokenizer_that_is_only_a_sentencepiece_file(tmp_path, family):
    names = {"pad_id": 1, "bos_id": 0, "eos_id": 2, "unk_id": 3}
    if family == "deberta-v2":
        names |= {
            "pad_piece": "[PAD]",
            "bos_piece": "[CLS]",
            "eos_piece": "[SEP]",
            "unk_piece": "[UNK]",
        }
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(tiny_models.TEXT),
        model_prefix=tmp_path / "spm",
        vocab_size=120,
        minloglevel=2,
        **names,
    )
    task = hf.AutoModelForSeq2SeqLM if family == "marian" else hf.AutoModel
    tiny_models.build(family, task=task)[0].save_pretrained(tmp_path)
    if family == "marian":
        pieces = [line.split("\t")[0] for line in (tmp_path / "spm.vocab").read_text().splitlines()]
        (tmp_path / "vocab.json").write_text(
            json.dumps({piece: n for n, piece in enumerate(pieces)})
        )
        shutil.copy(tmp_path / "spm.model", tmp_path / "source.spm")
        shutil.move(tmp_path / "spm.model", tmp_path / "target.spm")
    np.testing.assert_allclose(treelens.attention(WORDS, tmp_path).sum(3), 1, atol=5e-3)


def test_an_untrained_copy_is_spread_as_the_trained_one_is(tiny, monkeypatch):
    spec = ModelSpec(tiny("llama"), random_seed=0)
    whole = load_model(spec)
    spread = {"embed_tokens": "cpu", "layers": "disk", "norm": "cpu", "rotary_emb": "cpu"}
    monkeypatch.setattr(loading, "place", lambda *_: spread)
    model = load_model(spec)
    assert any(weight.is_meta for weight in model.engine.network.parameters())
    ours, theirs = (next(extract_attention(each, [WORDS]))[1].between for each in (model, whole))
    np.testing.assert_allclose(ours, theirs, atol=1e-3)


@pytest.mark.parametrize("family", ["llama", "lfm2"])
def test_attention_is_matched_to_layers_when_the_outputs_are_copies(family):
    """As accelerate's hook on the root makes them, for a model that spans GPUs."""

    def copy(_, __, output):
        output.attentions = tuple(attention.clone() for attention in output.attentions)

    network, _ = model = tiny_models.build(family)
    expected = treelens.attention(WORDS, model)
    network.register_forward_hook(copy)
    np.testing.assert_array_equal(treelens.attention(WORDS, model), expected)


def test_a_quantised_models_size_is_not_that_of_its_files(tiny, tmp_path):
    folder = shutil.copytree(tiny("llama"), tmp_path / "m")
    config = json.loads((folder / "config.json").read_text())
    config["quantization_config"] = {"quant_method": "mxfp4"}
    (folder / "config.json").write_text(json.dumps(config))
    os.truncate(folder / "model.safetensors", 1000)
    weights = tiny_models.build("llama")[0].num_parameters()
    assert pin_model({"spec": {"name": str(folder)}, "files": None})["parameters"] == weights


def test_falling_back_to_the_cpu_beside_a_gpu_warns(monkeypatch, caplog):
    monkeypatch.setattr(devices, "has_gpu", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert devices.choose_device("cpu").type == "cpu" and not caplog.text
    assert devices.choose_device("auto").type == "cpu" and "cannot use" in caplog.text


def test_pruned_heads_are_refused_with_the_remedy(tiny, tmp_path):
    def prune(weights):
        for part in ("query", "key", "value"):
            for kind in ("weight", "bias"):
                name = f"encoder.layer.1.attention.self.{part}.{kind}"
                weights[name] = weights[name][:8].clone()

    with pytest.raises(TreelensError, match=r"6 of its weights .* If heads were pruned"):
        treelens.attention(WORDS, edited(tiny("bert"), tmp_path / "m", prune))


def test_gemma_3n_gives_its_attention_and_refuses_its_states():
    tokenizer = tiny_models.byte_level("<s> $A")
    sizes = {"vocab_size": len(tokenizer), "vocab_size_per_layer_input": len(tokenizer)}
    sizes |= {"hidden_size_per_layer_input": 4, "laurel_rank": 2, "num_kv_shared_layers": 0}
    sizes |= {"layer_types": ["sliding_attention", "full_attention", "full_attention"]}
    config = hf.Gemma3nTextConfig(
        **tiny_models.DECODER | sizes, activation_sparsity_pattern=[0.0] * 3
    )
    model = (hf.AutoModel.from_config(config), tokenizer)
    assert treelens.attention(WORDS, model).shape == (3, 2, 5, 5)

    with pytest.raises(TreelensError, match="several streams of states"):
        treelens.select(SELECTION, model, method="bilinear", sentences=5)


def test_a_checkpoint_without_a_tokenizer_takes_its_models(tiny, loaded, tmp_path):
    parent = shutil.copytree(tiny("gpt2"), tmp_path / "output")
    for folder in (parent / "checkpoint-5", tmp_path / "apart"):
        tiny_models.build("gpt2", 1)[0].save_pretrained(folder)
    with pytest.raises(TreelensError, match="no tokenizer files"):
        load_model(ModelSpec(str(tmp_path / "apart")))
    for spec in (
        ModelSpec(str(parent / "checkpoint-5")),
        ModelSpec(str(tmp_path / "apart"), tokenizer_of=(str(parent), None)),
    ):
        assert load_model(spec).tokenizer.encode(WORDS) == loaded("gpt2").tokenizer.encode(WORDS)
