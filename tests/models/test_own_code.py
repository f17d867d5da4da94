"""Models that bring their own code give what that code gives, from a folder and from the Hub."""

import json
import shutil
from pathlib import Path

import modeling_own
import numpy as np
import pytest
import torch
from safetensors.torch import save_file

import tiny_models
import treelens
from agreeing import plain_log, plain_terms
from helpers import treelens_command

PAIR = "We bought the bread .", "We bought bread the ."
COMMIT = "1" * 40


def saved(folder, lag=0):
    """It is trained to give back its input, from which its lag can be seen."""
    tokenizer = tiny_models.word_piece()
    torch.manual_seed(0)
    network = modeling_own.OwnForMaskedLM(modeling_own.OwnConfig(len(tokenizer))).eval()
    optimiser = torch.optim.Adam(network.parameters(), 0.02)
    for _ in range(120 * lag):
        ids = torch.randint(len(tokenizer), (32, 12))
        loss = torch.nn.functional.cross_entropy(network(ids).logits[:, :-1].mT, ids[:, 1:])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    tokenizer.save_pretrained(folder)
    shutil.copy(modeling_own.__file__, folder)
    save_file(network.state_dict(), folder / "model.safetensors")
    classes = {"AutoConfig": "OwnConfig", "AutoModelForMaskedLM": "OwnForMaskedLM"}
    config = {
        "model_type": "own",
        "vocab_size": len(tokenizer),
        "architectures": ["OwnForMaskedLM"],
        "auto_map": {auto: f"modeling_own.{name}" for auto, name in classes.items()},
    }
    (folder / "config.json").write_text(json.dumps(config))
    return network, tokenizer


def plain_margin(network, tokenizer, lag=0):
    good, bad = (
        sum(
            plain_log(network, ids, position - lag, piece)
            for _, ids, position, piece in plain_terms(tokenizer, text)
        )
        for text in PAIR
    )
    return good - bad


@pytest.mark.parametrize("lag", [0, 1])
def test_scores_and_attention_are_those_of_its_own_code(tmp_path, lag):
    network, tokenizer = saved(tmp_path, lag)
    judged = treelens.judge([PAIR], tmp_path, trust_remote_code=True)
    assert judged.frame["margin"][0] == pytest.approx(
        plain_margin(network, tokenizer, lag), abs=1e-3
    )
    words = ["the", "a", "."]
    with torch.no_grad():
        expected = torch.cat(
            network(torch.tensor([tokenizer(" ".join(words)).input_ids])).attentions
        )
    attention = treelens.attention(words, tmp_path, trust_remote_code=True)
    between_words = expected[..., 1:-1, 1:-1]
    np.testing.assert_allclose(attention, between_words / between_words.sum(-1, True), atol=2e-3)


def test_its_code_runs_only_if_it_is_trusted(tmp_path):
    saved(tmp_path)
    with pytest.raises(treelens.TreelensError, match="trust_remote_code"):
        treelens.judge([PAIR], tmp_path)


def test_a_pinned_commit_of_the_hub(tmp_path, monkeypatch):
    snapshot = Path(tmp_path, "hub/models--someone--own/snapshots", COMMIT)
    network, tokenizer = saved(snapshot)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    (tmp_path / "p.jsonl").write_text(
        json.dumps({"sentence_good": PAIR[0], "sentence_bad": PAIR[1]})
    )
    model = ["--model", "someone/own", "--revision", COMMIT, "--trust-remote-code"]
    done = treelens_command("judge", "p.jsonl", *model, "-o", "out.jsonl", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    margin = json.loads((tmp_path / "out.jsonl").read_text())["margin"]
    assert margin == pytest.approx(plain_margin(network, tokenizer), abs=1e-3)
