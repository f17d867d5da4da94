"""Reading and changing any head's output, at any position, with or without gradients."""

import pytest
import torch
import transformers as hf

import tiny_models
from treelens.models.head_outputs import replacing
from treelens.models.identity import ModelSpec
from treelens.models.model import load_model

IDS = torch.tensor([[0, 9, 12, 30, 7], [0, 40, 8, 21, 2]])
# The task, and each layer's output projection.
MODELS = {
    "bert": (hf.AutoModelForMaskedLM, lambda m, n: m.bert.encoder.layer[n].attention.output.dense),
    "gpt2": (hf.AutoModelForCausalLM, lambda m, n: m.transformer.h[n].attn.c_proj),
    "llama": (hf.AutoModelForCausalLM, lambda m, n: m.model.layers[n].self_attn.o_proj),
    "opt": (hf.AutoModelForCausalLM, lambda m, n: m.model.decoder.layers[n].self_attn.out_proj),
}


def with_head(family, task, folder):
    model = load_model(ModelSpec(tiny_models.save(family, folder, task=task)), with_head=True)
    model.engine.warm_up()
    return model


@pytest.mark.parametrize("family", MODELS)
def test_a_change_at_one_position_and_its_gradient_equal_a_plain_hooks(family, tmp_path):
    task, projection = MODELS[family]
    model, plain = with_head(family, task, tmp_path), tiny_models.build(family, task=task)[0].eval()
    width = 16 // model.info.heads
    values = torch.randn(model.info.depth, model.info.heads, width, requires_grad=True)
    positions = torch.zeros(IDS.shape, dtype=torch.bool)
    positions[1, 2] = True

    def change(_, inputs):
        changed = inputs[0].clone()
        changed[1, 2, width : 2 * width] = values[1, 1]
        return changed

    projection(plain, 1).register_forward_pre_hook(change)
    expected = plain(IDS).logits
    with model.head_outputs(replacing([(1, 1)], values, positions)):
        found = model.engine.logits(IDS)
        with torch.no_grad():
            torch.testing.assert_close(model.engine.logits(IDS), expected, atol=1e-4, rtol=0)
    ours, theirs = (torch.autograd.grad(logits[1, 2, 5], values)[0] for logits in (found, expected))
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=0)
    assert ours[1, 1].all() and not torch.equal(model.engine.logits(IDS)[1], found[1])


@pytest.mark.parametrize(
    ("family", "layers"), [("bert", [0, 1, 2]), ("albert", [0, 1, 2]), ("lfm2", [1, 3])]
)
def test_each_pass_names_its_layers_even_after_one_that_failed(loaded, family, layers):
    model, seen = loaded(family), []

    def visit(layer, outputs):
        seen.append(layer)
        assert outputs.shape == (*IDS.shape, 2, 8)
        if seen == layers[:1]:
            raise torch.OutOfMemoryError

    with model.head_outputs(visit):
        with pytest.raises(torch.OutOfMemoryError):
            model.engine.states(IDS, [0])
        model.engine.states(IDS, [0])
    assert seen == [layers[0], *layers]


def test_the_head_changes_neither_the_fingerprint_nor_the_attention(tmp_path):
    model = with_head("bert", hf.AutoModelForMaskedLM, tmp_path)
    bare = load_model(ModelSpec(str(tmp_path)))
    assert model.info == bare.info and model.info.digest
    torch.testing.assert_close(model.engine.states(IDS, [2]), bare.engine.states(IDS, [2]))
