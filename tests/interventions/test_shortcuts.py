"""Skipping the blocks below an edit saves work, and changes no margin."""

from contextlib import nullcontext

import numpy as np
import pytest
import torch
import transformers as hf

import tiny_models
from agreeing import plain_log
from tiny_models import DECODER, ENCODER
from treelens.grammar.sources import read_sources
from treelens.grammar.terms import plan_pair
from treelens.interventions import margins as shortcuts
from treelens.interventions.edits import Edit, Spot
from treelens.interventions.effects import estimate_effects
from treelens.interventions.margins import margins_under
from treelens.interventions.pair_terms import PairTerms
from treelens.models import fast_layers
from treelens.models.source import ModelSource
from treelens.options.pair_files import PairFormat

PAIRS = [(f"{start} the cat .", f"{start} a cat .") for start in ("we saw", "The old dog has seen")]
DEPTH = 4
SHARING = {"global_head_dim": 8, "hidden_size_per_layer_input": 0, "num_kv_shared_layers": 2}
SHARING |= {"layer_types": ["sliding_attention", "full_attention"] * 2}


@pytest.mark.parametrize(
    ("family", "sizes", "skips"),
    [
        ("llama", {}, True),
        ("lfm2", {"layer_types": ["conv", "full_attention"] * 2}, True),
        ("gemma4_text", SHARING, False),  # its last blocks read the keys of its first
    ],
)
def test_high_edits_spare_the_first_block_where_nothing_else_needs_it(family, sizes, skips):
    tokenizer = tiny_models.byte_level("<s> $A")
    sizes = DECODER | sizes | {"num_hidden_layers": DEPTH, "vocab_size": len(tokenizer)}
    torch.manual_seed(0)
    network = hf.AutoModelForCausalLM.from_config(hf.AutoConfig.for_model(family, **sizes)).eval()
    blocks, pieces = network.model.layers, []
    first_layer = next(m for m in blocks[0].modules() if isinstance(m, torch.nn.Linear))
    first_layer.register_forward_pre_hook(lambda _, given: pieces.append(given[0][..., 0].numel()))
    high = [Edit(Spot("head"), "zero", 3, 0), Edit(Spot("state"), "zero", 3)]
    high += [Edit(Spot("head"), "zero", 3, 1), Edit(Spot("mlp"), "zero", 3)]
    sets = [[a, b] for a in high for b in high]

    def first_blocks_pieces(edit_sets):
        asked = PairTerms(model, planned)
        margins_under(model, PairTerms(model, planned), edit_sets[:4])  # the proofs run once
        pieces.clear()
        return margins_under(model, asked, edit_sets), sum(pieces)

    with ModelSource((network, tokenizer)).open(with_head=True) as model:
        pairs = read_sources(PAIRS, PairFormat())["given"]
        planned = [(pair, plan_pair(model, pair, "slot")) for pair in pairs]
        (_, intact_pieces), (margins, all_pieces) = map(first_blocks_pieces, ([], sets))
    assert (all_pieces == intact_pieces) == skips

    def without_head(_, given):
        changed = given[0].clone()
        changed[:, -1, :8] = 0
        return changed

    attention = blocks[3].self_attn
    (getattr(attention, "o_proj", None) or attention.out_proj).register_forward_pre_hook(
        without_head
    )
    plain = [
        plain_log(network, *plan.good[0]) - plain_log(network, *plan.bad[0]) for _, plan in planned
    ]
    assert margins[1] == pytest.approx(np.array(plain), abs=1e-4)


@pytest.mark.parametrize("is_saved", [False, True])
def test_a_bert_spares_the_pieces_that_a_change_has_not_reached(is_saved, tmp_path, monkeypatch):
    tokenizer = tiny_models.word_piece()
    sizes = ENCODER | {"num_hidden_layers": DEPTH, "initializer_range": 0.5}
    torch.manual_seed(0)
    network = hf.BertForMaskedLM(hf.BertConfig(vocab_size=len(tokenizer), **sizes)).eval()
    for part in (network, tokenizer):
        part.save_pretrained(tmp_path)
    edits = [Edit(Spot("head"), "zero", layer, head) for layer in (1, 2, 3) for head in (0, 1)]
    edits += [Edit(Spot(site), "zero", layer) for site in ("state", "mlp") for layer in (1, 3)]
    sets = [[a, b] for a in edits for b in edits]
    monkeypatch.setattr(shortcuts, "query_budget", lambda *_: 40)  # few sets share a pass
    monkeypatch.setattr(shortcuts, "cache_prefix", lambda *_: None)

    def margins_and_pieces():
        pieces.clear()
        return margins_under(model, PairTerms(model, planned), sets), sum(pieces)

    given = str(tmp_path) if is_saved else (network, tokenizer)
    with ModelSource(given).open(with_head=True) as model:
        pairs = read_sources(PAIRS, PairFormat())["given"]
        planned = [(pair, plan_pair(model, pair, "word")) for pair in pairs]
        margins_under(model, PairTerms(model, planned), sets)  # the proofs run once
        query, pieces = model.engine.network.encoder.layer[1].attention.self.query, []
        forward = query.forward
        query.forward = lambda given: pieces.append(given[..., 0].numel()) or forward(given)
        spared, few = margins_and_pieces()
        monkeypatch.setattr(shortcuts, "sparing_unchanged_pieces", lambda *_: nullcontext())
        plain, many = margins_and_pieces()
    assert spared == pytest.approx(plain, abs=1e-4) and len(set(plain[:, 0].round(3))) > 20
    assert few < many / 2


def test_a_bert_with_a_large_vocabulary_gives_the_plain_margins_and_its_gradients(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(fast_layers, "_MOST_WEIGHTS_TO_COPY", 0)
    folder = tiny_models.save("bert", tmp_path, task=hf.AutoModelForMaskedLM)
    network = hf.AutoModelForMaskedLM.from_pretrained(folder)
    with ModelSource(folder).open(with_head=True) as model:
        pairs = read_sources(PAIRS, PairFormat())["given"]
        planned = [(pair, plan_pair(model, pair, "word")) for pair in pairs]
        (margins,) = margins_under(model, PairTerms(model, planned), [])
        effects = estimate_effects(model, PairTerms(model, planned), [Spot("head")], "zero")
    plain = [
        sum(plain_log(network, *term) for term in plan.good)
        - sum(plain_log(network, *term) for term in plan.bad)
        for _, plan in planned
    ]
    assert margins == pytest.approx(np.array(plain), abs=1e-4)
    assert effects.lost[Spot("head")].all()
