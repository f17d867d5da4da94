"""An adapter's folder gives what PEFT gives."""

import numpy as np
import peft
import pytest
import torch
import transformers as hf

import tiny_models
import treelens
from helpers import all_logits
from treelens.models.identity import ModelSpec
from treelens.models.model import load_model

WORDS = ["The", "old", "kettle", "whistled", "."]
CAUSAL = hf.AutoModelForCausalLM
QUERY = "model.layers.1.self_attn.q_proj"


def lora(task_type="CAUSAL_LM", **options):
    return peft.LoraConfig(task_type=task_type, **options)


# The family, the class that is adapted, the adapter, and how many tokens training added.
CASES = {
    "plain": ("llama", CAUSAL, lora(), 0),
    "tied head": ("gpt2", CAUSAL, lora(modules_to_save=["lm_head"], fan_in_fan_out=True), 0),
    "alpha pattern": ("llama", CAUSAL, lora(alpha_pattern={QUERY: 64}), 0),
    "rank pattern": ("llama", CAUSAL, lora(rank_pattern={QUERY: 2}), 0),
    "added token": ("llama", CAUSAL, lora(modules_to_save=["embed_tokens", "lm_head"]), 3),
    "experts": ("mixtral", CAUSAL, lora(target_modules="all-linear"), 0),
    "parameters": (
        "llama",
        CAUSAL,
        lora(target_modules=[], target_parameters=["q_proj.weight"]),
        0,
    ),
    "dora": ("llama", CAUSAL, lora(use_dora=True), 0),
    "ia3": ("llama", CAUSAL, peft.IA3Config(task_type="CAUSAL_LM"), 0),
    "no task": ("bert", hf.AutoModelForMaskedLM, lora(None), 0),
    "features": ("bert", hf.AutoModelForMaskedLM, lora("FEATURE_EXTRACTION"), 0),
    "bare": ("llama", hf.AutoModel, lora("FEATURE_EXTRACTION"), 0),
    "classifier": ("bert", hf.AutoModelForSequenceClassification, lora("SEQ_CLS"), 0),
}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("case", CASES)
def test_it_equals_the_model_that_was_saved(tmp_path, case):
    family, task, config, added = CASES[case]
    saved_as = hf.AutoModelForMaskedLM if family == "bert" else CAUSAL
    base, folder = tiny_models.save(family, tmp_path / "base", task=saved_as), tmp_path / "adapter"
    network = task.from_pretrained(base, **{"num_labels": 5} if case == "classifier" else {})
    tokenizer = hf.AutoTokenizer.from_pretrained(base)
    if added:
        tokenizer.add_tokens(["whistled", "<x>", "<y>"])
        network.resize_token_embeddings(len(tokenizer), pad_to_multiple_of=8, mean_resizing=False)
        tokenizer.save_pretrained(folder)
    adapted = peft.get_peft_model(network, config).eval()
    for weight in adapted.parameters():
        weight.data += weight.requires_grad * 0.2 * torch.randn_like(weight)
    adapted.save_pretrained(folder)
    found = treelens.attention(WORDS, folder)
    np.testing.assert_allclose(found, treelens.attention(WORDS, (adapted, tokenizer)), atol=2e-3)
    assert abs(found - treelens.attention(WORDS, base)).max() > 0.005
    if case == "classifier":
        with pytest.raises(treelens.TreelensError, match="no language-model head"):
            load_model(ModelSpec(str(folder)), with_head=True)
        return
    model, ids = load_model(ModelSpec(str(folder)), True), tokenizer("We whistled").input_ids
    ids = torch.tensor([ids])
    model.engine.warm_up()
    output = adapted(input_ids=ids)[0]
    expected = CAUSAL.from_pretrained(base).lm_head(output) if case == "bare" else output
    torch.testing.assert_close(all_logits(model, ids), expected, atol=1e-4, rtol=1e-4)


def test_an_adapter_of_another_model_is_refused(tmp_path):
    base = tiny_models.save("llama", tmp_path / "base", task=CAUSAL)
    peft.get_peft_model(CAUSAL.from_pretrained(base), lora()).save_pretrained(tmp_path / "adapter")
    network, _ = tiny_models.build("llama", task=CAUSAL)
    del network.model.layers[2]
    network.config.num_hidden_layers = 2
    network.save_pretrained(base)
    with pytest.raises(treelens.TreelensError, match="4 weights of its adapter do not fit"):
        treelens.attention(WORDS, tmp_path / "adapter")
