"""A model that the user holds is read in place, and left as it was."""

import numpy as np
import pytest
import torch
import transformers as hf

import tiny_models
import treelens
from helpers import SELECTION

WORDS = ["The", "old", "kettle", "whistled", "."]
TASKS = [
    ("bert", hf.AutoModelForSequenceClassification),
    ("gpt2", hf.AutoModelForCausalLM),
    ("llama", hf.AutoModelForCausalLM),
    ("t5", hf.AutoModelForSeq2SeqLM),
]


def state_of(network, tokenizer):
    torch.manual_seed(0)
    network.zero_grad()
    ids = torch.tensor([[5, 6, 7]])
    extra = {"decoder_input_ids": ids} if network.config.is_encoder_decoder else {}
    logits = network(input_ids=ids, **extra).logits
    logits.sum().backward()
    return {
        "outputs": logits.tolist(),
        "weights": [
            (w.data_ptr(), w.dtype, w.requires_grad, w.grad is None or w.grad.tolist())
            for w in network.parameters()
        ],
        "modules": [
            (m.training, len(m._forward_hooks), sorted(vars(m))) for m in network.modules()
        ],
        "config": (network.config.to_dict(), network.config._attn_implementation),
        "tokenizer": tokenizer.backend_tokenizer.to_str(),
    }


@pytest.mark.parametrize(("family", "task"), TASKS)
def test_it_equals_its_folder_and_is_left_as_it_was(family, task, tmp_path):
    network, tokenizer = model = tiny_models.build(family, task=task)
    folder = tiny_models.save(family, tmp_path, task=task)
    network.train()
    next(network.parameters()).requires_grad_(False)
    network.get_input_embeddings().register_forward_hook(lambda *_: None)
    tokenizer("a", truncation=True, max_length=9)
    before = state_of(*model)
    np.testing.assert_allclose(
        *(treelens.attention(WORDS, given) for given in (model, folder)), atol=1e-3
    )
    if family not in ("gpt2", "llama"):
        ours, theirs = (
            treelens.reducibility([WORDS], given)[0].reducibility for given in (model, folder)
        )
        assert ours == pytest.approx(theirs, abs=2e-3)
    ours, theirs = (
        treelens.heads(SELECTION, given, sentences=20).frame for given in (model, folder)
    )
    assert ours["selection_depacc"].mean() == pytest.approx(
        theirs["selection_depacc"].mean(), abs=0.05
    )
    parser = treelens.select(SELECTION, model, method="combined", sentences=12)
    parser.save(tmp_path / "p.json")
    assert (
        treelens.load(tmp_path / "p.json", model=folder).parse(WORDS).heads
        == parser.parse(WORDS).heads
    )
    with pytest.raises(treelens.TreelensError, match="no layer"):
        treelens.select(SELECTION, model, method="bilinear", layer=99)
    assert state_of(*model) == before


def test_a_training_step_shows_in_the_next_call():
    network, _ = model = tiny_models.build("bert")
    before, parser = (
        treelens.attention(WORDS, model),
        treelens.select(SELECTION, model, method="rooted"),
    )
    network(torch.tensor([[5, 6, 7]])).last_hidden_state[..., 0].sum().backward()
    torch.optim.SGD(network.parameters(), 0.1).step()
    assert abs(treelens.attention(WORDS, model) - before).max() > 0.01
    with pytest.raises(treelens.TreelensError, match="other weights"):
        parser.parse(WORDS)


def test_a_network_without_its_tokenizer_is_refused():
    network, tokenizer = tiny_models.build("bert")
    for wrong in (network, (tokenizer, network)):
        with pytest.raises(treelens.TreelensError, match=r"\(network, tokenizer\)"):
            treelens.attention(WORDS, wrong)
