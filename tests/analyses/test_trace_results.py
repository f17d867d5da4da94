"""A trace as a study stores and reports it, and the statistics of what heads remove."""

import copy
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import transformers as hf
from agreeing_circuit import two_steps

import agreeing
import tiny_models
import treelens
from treelens.analyses.ablation import findings as ablation_findings
from treelens.analyses.ablation.records import StoredAblations
from treelens.analyses.trace import tables
from treelens.analyses.trace.comparing import removed_gap
from treelens.analyses.trace.findings import TraceFindings
from treelens.analyses.trace.plan import TraceSettings
from treelens.analyses.trace.records import PairLoss, StoredTrace
from treelens.analyses.trace.route import carrying_heads
from treelens.analyses.trace.storing import store_trace
from treelens.analyses.trace.study import kinds_to_trace, trace_language
from treelens.grammar.sources import read_sources
from treelens.interventions.measured import Measured, credit, share_of
from treelens.models.source import ModelSource
from treelens.options.models import Loading
from treelens.options.pair_files import PairFormat
from treelens.plan.trials import Setup
from treelens.scores.stored_results import read_result, write_result
from treelens.stats.controls import rank_p, relabelled_controls
from treelens.stats.estimate import Estimate, Nats


@pytest.fixture(scope="module")
def sides():
    return {
        role: list(treelens.pairs(agreeing.treebank([other]), relation="nsubj", feature="Number"))
        for role, other in (("selection", "box"), ("evaluation", "hen"))
    }


@pytest.fixture(scope="module")
def circuit(sides):
    return two_steps([*sides["selection"], *sides["evaluation"]])


def stored_by_a_job(model, sides, folder, **settings):
    with ModelSource(model, Loading(cache=False)).open(with_head=True) as loaded:
        trace = trace_language(
            lambda role: read_sources(sides[role], PairFormat()),
            lambda: loaded,
            TraceSettings(**settings),
        )
    rows = store_trace(trace, folder / "t.json", folder / "t.tsv", folder / "t.npz")
    return read_result(folder / "t.json", StoredTrace), rows


def findings_with(**by_model):
    findings = object.__new__(TraceFindings)
    findings.stored = {Setup("en", model): stored for model, stored in by_model.items()}
    findings.grid = SimpleNamespace(setups=list(findings.stored))
    findings.settings = {"trace": {"kind": "nsubj_Number"}}
    return findings


def test_a_study_has_the_commands_numbers_intervals_p_and_sentences(circuit, sides, tmp_path):
    stored, rows = stored_by_a_job(circuit, sides, tmp_path, top=2, path=True)
    command = treelens.trace(
        sides["selection"], circuit, test=sides["evaluation"], top=2, path=True
    )
    (kind,) = stored.record.kinds
    assert (kind.heads, kind.p, kind.verdict) == (command.heads, command.p, command.verdict)
    assert kind.p and kind.route.blocks and kind.route.sentence == command.route.sentence
    ours, theirs = ([k.intact, *k.curve, *k.alone, *k.controls] for k in (kind, command))
    for point, other in zip(ours, theirs, strict=True):
        numbers, others = ([*p.right, *p.nats, *p.lost, *p.removed] for p in (point, other))
        assert point.heads == other.heads and numbers == pytest.approx(others, abs=2e-3)
    run = findings_with(m=stored)
    (answer,) = run.answers()
    assert command.verdict[1:] in answer.sentence and command.route.sentence in answer.sentence
    assert answer.cell.startswith(f"Head 1-2 removes {round(command.named.share)}% of the margin")
    (row,) = tables.trace_heads(run).rows
    assert row[3:5] == ["1-2", answer.marks[0].score]
    share = next(row for row in rows if (row["method"], row["metric"]) == ("best", "share"))
    assert [share[key] for key in ("value", "low", "high")] == list(answer.marks[0].score)
    methods = run.methods()[0].text
    assert "sample of 64 pairs" in methods and "those of 3 random sets" in methods


def test_models_are_compared_unless_one_has_nothing_to_trace(circuit, sides, tmp_path):
    weaker, deaf = copy.deepcopy(circuit[0]), copy.deepcopy(circuit[0])
    with torch.no_grad():
        # A copy of head 1-2 as head 1-3 halves what the best head removes.
        attention = weaker.transformer.h[1].attn
        for part in range(3):
            columns = attention.c_attn.weight[:, 128 * part : 128 * (part + 1)]
            columns[:, 96:] = columns[:, 64:96]
        attention.c_proj.weight[96:] = 0.9 * attention.c_proj.weight[64:96]
        deaf.transformer.h[1].attn.c_proj.weight.zero_()
    stored = {}
    for name, network in (("a", circuit[0]), ("b", weaker), ("deaf", deaf)):
        stored[name], _ = stored_by_a_job((network, circuit[1]), sides, tmp_path, top=1)
    run = findings_with(**stored)
    (comparison,) = run.comparisons()
    a, b = (round(stored[name].record.kinds[0].changed.share) for name in "ab")
    assert a > 1.5 * b and "a and b share 1 of their best 1 heads (1-2)" in comparison.sentence
    assert f"{a}% of the margin in a and {b}% in b: a sure difference" in comparison.sentence
    assert len(tables.trace_models(run).rows) == 1
    assert [measure.setup.model for measure in run.measures()] == ["a", "b"]
    assert list(run.answers())[2].cell == "Nothing to trace"
    assert all(kind.controls for each in stored.values() for kind in each.record.kinds)


def test_a_question_that_is_not_asked_gets_a_cause_and_a_next_step(circuit, sides, tmp_path):
    few = {role: pairs[:4] for role, pairs in sides.items()}
    stored, (row,) = stored_by_a_job(circuit, few, tmp_path)
    (answer,) = findings_with(m=stored).answers()
    assert len(answer.sentence.split()) < 25 and "Name a larger treebank" in answer.sentence
    assert "subject number, has 4 and 4" in answer.details and row["metric"] == "not_asked"


def test_word_order_is_traced_only_where_it_is_wanted():
    kinds = {"order_case": [None] * 50, "government_Case": [None] * 20, "det_Gender": [None] * 10}
    assert kinds_to_trace(kinds, kinds, "nsubj_Number") == ["det_Gender", "government_Case"]
    assert kinds_to_trace(kinds, kinds, "order_case")[0] == "order_case"


def test_the_adjacent_pairs_that_a_causal_model_is_spared_are_in_the_verdict(circuit, sides):
    start = sides["evaluation"][0]["target"][0]
    test = [
        sides["evaluation"][0] | {"controller": [start - 4, start - 1]},
        *sides["evaluation"][1:],
    ]
    traced = treelens.trace(sides["selection"], circuit, test=test, top=1)
    assert "leaves out 1 easy pair whose two words are adjacent" in traced.verdict


def test_no_source_is_named_where_the_pairs_mark_no_controller(circuit, sides):
    unmarked = [pair | {"controller": None} for pair in sides["selection"]]
    route = treelens.trace(unmarked, circuit, top=1, controls=0, path=True).route
    assert route.heads == [(1, 2)] and route.source is None and "from" not in route.sentence


def test_heads_that_remove_little_are_not_said_to_carry_the_feature():
    def curve(*shares):
        return [
            Measured([(0, n) for n in range(size)], Estimate(0), Nats(0), Nats(0), Estimate(share))
            for size, share in zip((1, 2, 4, 8), shares, strict=True)
        ]

    for shares, arriving, expected in (
        ((10, 18, 30, 45), 60, (4, True)),
        ((30, 45, 60, 120), 190, (4, True)),
        ((70, 130, 135, 150), 190, (2, False)),
    ):
        point, is_spread = carrying_heads(curve(*shares), arriving)
        assert (len(point.heads), is_spread) == expected


def test_an_example_has_whole_words_under_its_roles(sides):
    model = tiny_models.build("gpt2", task=hf.AutoModelForCausalLM)
    assert len(model[1].tokenize(" boxes")) > 1
    pairs = [pair for pair in sides["selection"] if "boxes" in pair["sentence_good"]]
    traced = treelens.trace(pairs, model, top=1, controls=0, pairs=6, path=True)
    assert traced.route.examples[0]["target"] == "boxes"
    assert traced.route.sentence == "" and len(traced.plot().axes) == 4  # no empty path


def test_a_margin_within_rounding_of_zero_is_a_tie():
    assert credit(np.array([5e-7, -5e-7, 0.01, -0.01])).tolist() == [0.5, 0.5, 1, 0]


def test_a_named_shared_word_is_patched_by_default():
    pairs = [
        {
            "sentence_good": f"We know what {who} saw there.",
            "sentence_bad": f"We know that {who} saw there.",
            "two_prefix_word": "there",
        }
        for who in ("we", "they", "she")
    ]
    for family, task in (("gpt2", hf.AutoModelForCausalLM), ("bert", hf.AutoModelForMaskedLM)):
        traced = treelens.trace(pairs, tiny_models.build(family, task=task), top=1, path=True)
        assert traced.replacement == "patch" and len(traced.path)


def test_a_stored_ablation_is_the_commands_and_its_methods_say_what_was_kept(
    circuit, sides, tmp_path
):
    options = {"heads": ["0-1", "1-2"], "relation": "nsubj", "pairs": 12, "controls": 2}
    kept = treelens.ablate(sides["selection"], circuit, keep=True, **options)
    write_result(tmp_path / "a.json", StoredAblations([kept.record]))
    (record,) = read_result(tmp_path / "a.json", StoredAblations).records
    assert record == kept.record and "against" in record.verdict
    text = ablation_findings.describe_methods([record])
    assert "every other head's output was replaced by its mean" in text and "first 12 " in text


def drawn_losses(generator, share, pairs):
    whole = generator.gamma(2, 1.5, pairs) - 0.5
    return whole * share * generator.gamma(4, 1 / 4, pairs) + generator.normal(0, 0.3, pairs), whole


@pytest.mark.parametrize("pairs", [12, 100])
def test_a_shares_interval_covers_the_true_share(pairs):
    generator, weights = np.random.default_rng(0), np.full(pairs, 1 / pairs)
    shares = [share_of(*drawn_losses(generator, 0.6, pairs), weights, ()) for _ in range(300)]
    assert np.mean([share.low > 60 or share.high < 60 for share in shares]) <= 0.06
    assert np.nanmedian([share.high - share.low for share in shares]) < 250 / pairs**0.5


def test_equal_shares_are_seldom_told_apart_and_unequal_ones_are():
    generator = np.random.default_rng(0)

    def losses(share):
        drawn = zip(*drawn_losses(generator, share, 60), strict=True)
        return [PairLoss(str(n), "", "ab"[n % 3 > 0], *each) for n, each in enumerate(drawn)]

    alarms, found = (
        np.mean([removed_gap(losses(0.6), losses(other)).gap.is_sure for _ in range(trials)])
        for other, trials in ((0.6, 400), (1.1, 40))
    )
    assert alarms <= 0.06 and found >= 0.9


def test_controls_for_overlapping_sets_keep_the_test_exact():
    generator, alarms = np.random.default_rng(0), 0
    for _ in range(400):
        effects, (a, b, c, d) = (
            generator.normal(size=(2, 12)),
            generator.permutation(12)[:4].tolist(),
        )
        sets = [[(0, a), (0, b), (1, a)], [(0, a), (0, c), (1, a)], [(0, a), (0, b), (1, d)]]
        ours, *controls = (
            sum(effects[head] for heads in each for head in heads)
            for each in (sets, *relabelled_controls(sets, 12, 19))
        )
        alarms += rank_p(ours, controls) <= 0.05
    assert 10 <= alarms <= 28


@pytest.mark.parametrize(("firsts", "count"), [("aab", "2 of the 3"), ("aabb", None), ("a", None)])
def test_a_study_names_a_head_only_if_it_leads_in_most_languages(firsts, count):
    heads = {"a": (9, 2), "b": (7, 4)}
    traces = {
        Setup(f"language{n}", "m"): SimpleNamespace(heads=[heads[first]], exceeds_controls=True)
        for n, first in enumerate(firsts)
    }
    traces[Setup("unsure", "m")] = SimpleNamespace(heads=[heads["a"]], exceeds_controls=False)
    run = SimpleNamespace(first_traces=lambda: traces, grid=SimpleNamespace(has_seeds=False))
    said = "".join(TraceFindings.answer(run))
    assert f"head 9-2 ranks first in {count} languages" in said if count else not said
