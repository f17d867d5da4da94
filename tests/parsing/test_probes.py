"""Probes on hidden states."""

import networkx as nx
import numpy as np
import pytest
import torch
import transformers as hf
from hypothesis import given

import treelens
from helpers import PLANTED, SELECTION, call, planted_attention, select_planted, trees
from treelens.conventions import parent_columns
from treelens.parsing.arcs.scorer import Training
from treelens.parsing.methods import bilinear, structural
from treelens.parsing.methods.state_fitting import ProbeData, log_softmax
from treelens.parsing.storage import load_parser, save_parser
from treelens.scores.evaluation import score_trees
from treelens.signals.extraction import extract_attention, extract_attention_and_states

WORDS = ["The", "old", "kettle", "whistled"]


@pytest.mark.parametrize("family", ["bert", "gpt2", "t5", "lfm2"])
def test_one_pass_gives_transformers_states_and_the_same_attention(tiny, loaded, family):
    model, sentences = loaded(family), [[*WORDS, "unbelievably"], WORDS * 3]
    attention, states = dict(extract_attention_and_states(model, sentences))[0]
    assert (attention.between == dict(extract_attention(model, sentences))[0].between).all()
    network, pieces = (
        hf.AutoModel.from_pretrained(tiny(family)),
        model.tokenizer.encode(sentences[0]),
    )
    network = network.encoder if family == "t5" else network
    hidden = network(
        torch.tensor([model.tokenizer.wrap(pieces)]), output_hidden_states=True
    ).hidden_states
    by_piece = torch.cat(hidden).detach()[:, len(model.tokenizer.prefix) :][
        :, : sum(map(len, pieces))
    ]
    means = torch.stack([part.mean(1) for part in by_piece.split(list(map(len, pieces)), 1)], 1)
    np.testing.assert_allclose(states, means / means.square().mean(2, True).sqrt(), atol=5e-3)


@given(trees(7))
def test_tree_distances_equal_networkx(heads):
    graph = nx.Graph((word, parent - 1) for word, parent in enumerate(heads) if parent)
    expected = nx.floyd_warshall_numpy(graph, range(7))
    assert (structural.tree_distances(parent_columns(heads)) == expected).all()


def planted_states(sentences, method):
    """Noise, except that the output of block 0 holds the tree as the probe reads trees."""
    generator, result = np.random.default_rng(0), []
    for gold in sentences:
        parents, n = parent_columns(gold.heads), len(gold)
        states, marks = (
            generator.normal(0, 0.05, (3, n, 33)),
            np.eye(16)[generator.permutation(16)[:n]],
        )
        if method == "structural":
            depths = structural.tree_distances(parents)[gold.heads.index(0)]
            for word in np.argsort(depths)[1:]:
                marks[word] += marks[parents[word]]
            states[1, :, :16] += marks
        else:
            states[1, :, :32] += np.hstack([marks, marks[parents]])
        states[1, gold.heads.index(0), 32] += 1
        result.append(states.astype(np.float16))
    return result


@pytest.mark.parametrize("method", ["structural", "bilinear", "combined"])
def test_each_probe_finds_the_planted_layer_and_survives_saving(sample, tmp_path, method):
    sentences = sample * 4
    features = planted_states(sentences, method)
    if method == "combined":
        features = list(zip(planted_attention(sentences), features, strict=True))
    parser = select_planted(method, features[:200], sentences[:200])
    save_parser(tmp_path / "p.json", parser)
    found, again = (
        list(map(either.build_tree, sentences[200:], features[200:]))
        for either in (parser, load_parser(tmp_path / "p.json"))
    )
    assert found == again and parser.about["layer"] == 0
    assert score_trees(sentences[200:], found).uas > 90


@pytest.mark.parametrize("probe", [bilinear, structural])
def test_the_gradient_equals_finite_differences(sample, probe):
    states = [layers[1] for layers in planted_states(sample[:3], "bilinear")]
    data = ProbeData(Training(PLANTED, [], sample[:3]), states)
    batch, labels = next(data.batches(3, dropout=0)), len(data.labels)
    distances = list(map(structural.tree_distances, data.parents))
    generator = np.random.default_rng(0)
    shape = (data.width, 2 * (4 + labels) + 1 if probe is bilinear else 4 + labels + 1)

    def loss(weights):
        total = 0
        for x, parents, codes, truth in zip(
            data.states, data.parents, data.codes, distances, strict=True
        ):
            words, mapped = np.arange(len(x)), x @ weights
            if probe is structural:
                found = np.square(mapped[:, None, :4] - mapped[:, :4]).sum(2)
                total += (
                    abs(found - truth).mean() - log_softmax(mapped[:, 4:], 1)[words, codes].sum()
                )
                continue
            scorer = bilinear.BilinearScorer(0, data.labels, weights)
            scores, by_label = scorer.predict(x[None, :, :-1])
            arcs = parents != words
            total -= (
                scores[words, parents].sum()
                + by_label[codes[arcs], words[arcs], parents[arcs]].sum()
            )
        return total

    weights = generator.normal(0, 0.1, shape)
    slope = probe.gradient(weights, batch, *([labels] if probe is bilinear else [distances, 4]))
    for _ in range(5):
        step = generator.normal(0, 1e-6, shape)
        assert (loss(weights + step) - loss(weights - step)) / 2 == pytest.approx(
            (slope * step).sum(), rel=5e-3
        )


def test_the_layer_is_a_block_and_the_parser_can_be_shown(tiny, tmp_path):
    path = tmp_path / "p.json"
    for given_layer, state in (("embeddings", 0), (0, 1), (-1, 3)):
        call(
            "select",
            SELECTION,
            "--model",
            tiny("bert"),
            "--method",
            "bilinear",
            "--layer",
            given_layer,
            "-o",
            path,
        )
        assert load_parser(path).scorer.state == state
    assert len(treelens.load(path).parse(WORDS * 40).heads) == 160
    call("show", SELECTION, "--parser", path, "-o", tmp_path / "page.html")
    for method, message in (("bilinear", "no layer 3: use 0 to 2"), ("weighted", "hidden states")):
        with pytest.raises(treelens.TreelensError, match=message):
            treelens.select(SELECTION, tiny("bert"), method=method, layer=3)
