"""What `judge` makes of a model's answers: its samples, scores, effects and sentences."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import scipy.stats
from made_up_answers import answers_with, judged

from treelens.analyses.judge import study_pairs
from treelens.analyses.judge.effects import effects
from treelens.analyses.judge.methods import judge_statements
from treelens.analyses.judge.plan import JudgeSettings, Sitting
from treelens.analyses.judge.samples import item_sample, suite_sample, treebank_sample
from treelens.analyses.judge.stored import StoredAnswers
from treelens.errors import Unanswerable
from treelens.grammar.minimal_pairs import MinimalPair
from treelens.grammar.sources import Paradigm
from treelens.plan.trials import Setup
from treelens.scores.stored_results import read_result, write_result
from treelens.stats.accuracy import accuracy_interval

TREEBANK = {"phenomenon": "agreement", "count_good": 2, "count_bad": 1}


def text_of(judgement):
    return " ".join(str(judgement).split())


def test_each_phenomenon_has_its_own_sentence_and_none_pools_them():
    phenomena = ["agreement"] * 30 + ["order"] * 8
    named = {"phenomenon": phenomena, "paradigm": phenomena}
    margins = [1] * 15 + [-1] * 15 + [1] * 8
    text = text_of(judged(answers_with("m", margins, **TREEBANK | named)))
    assert "Agreement: it prefers the good sentence in 15 of 30 pairs, or 50%" in text
    assert "Word order: it prefers the good sentence in 8 of 8 pairs. A verdict takes 10" in text
    assert "60.5" not in text and "61%" not in text


def test_a_pair_that_fills_a_group_counts_there_alone():
    drawn_for = ["", "", "kind", "attractor hard", "a remark of the user's"]
    columns = {"drawn_for": drawn_for, "attractors": [0, 1, 1, 1, 0]}
    (model,) = judged(answers_with("m", [1, 1, -1, -1, 1], **TREEBANK, **columns)).models
    scores = model, model.phenomena[0], model.paradigms[0], model.hard[0]
    assert [(each.right, each.pairs) for each in scores] == [(3, 3), (3, 3), (3, 4), (1, 2)]


def test_a_studys_sample_is_simple_and_its_rare_groups_are_filled():
    def pair(n):
        columns = TREEBANK | {"UID": "det_Case" if n < 40 else "nsubj_Number"}
        return MinimalPair(f"{n} a", f"{n} b", columns | {"attractors": int(n % 50 == 0)})

    sample = treebank_sample([pair(n) for n in range(2000)], JudgeSettings(pairs=200, row_pairs=20))
    rows = pd.DataFrame(each.columns for each in sample)
    plain = rows[rows["drawn_for"] == ""]
    assert len(plain) == 200 and plain["UID"].eq("det_Case").sum() < 12
    for name, members in (
        ("kind", rows["UID"] == "det_Case"),
        ("attractor", rows["attractors"] > 0),
    ):
        counts = (rows["drawn_for"] == "") | rows["drawn_for"].str.contains(name)
        assert (members & counts).sum() == 20


def test_items_are_sampled_whole_and_a_phenomenons_paradigms_share_its_sample():
    pairs = [MinimalPair(f"{n} a", "b", {"item": n // 3, "phenomenon": "x"}) for n in range(60)]
    items = [pair.columns["item"] for pair in item_sample(pairs, 4)]
    assert [items.count(item) for item in set(items)] == [3] * 4
    sampled = suite_sample([Paradigm(name, "s", pairs) for name in "ab"], 10)
    assert [len(each.items) for each in sampled] == [5, 5]


def test_the_default_sample_has_an_interval_within_four_points_at_ninety():
    count = JudgeSettings().pairs
    score = accuracy_interval((np.arange(count) < 0.9 * count).astype(float))
    assert score.low > 86 and score.high < 94


def test_a_baseline_is_never_below_chance():
    answers = answers_with("m", [1] * 9 + [-1] * 11, **TREEBANK | {"count_bad": 3})
    (score,) = judged(answers).models[0].phenomena
    assert (score.baseline, score.over_baseline.value) == (50, pytest.approx(-5))
    assert "not surely less than chance" in text_of(judged(answers))


def test_one_formula_is_not_many_pairs():
    lemmas = ["ego"] * 9 + ["tu", "nos", "vos"]
    columns = TREEBANK | {"word_good": "videor", "word_bad": "videris"}
    judgement = judged(answers_with("m", [1] * 12, **columns, controller_lemma=lemmas))
    varied = judged(answers_with("m", [1] * 12, **columns, controller_lemma=list("abcdefghijkl")))
    assert judgement.models[0].low < 50 < varied.models[0].low
    assert "count as only 4" in text_of(judgement) and "only" not in text_of(varied)


def test_the_score_on_equal_counts_of_pieces_stands_beside_the_others():
    pieces = [2] * 10 + [1] * 10
    judgement = judged(answers_with("m", [-1] * 9 + [1] * 11, **TREEBANK, pieces_good=pieces))
    assert "10 of 10 where both sides have as many pieces, and 1 of 10 where" in text_of(judgement)
    assert judgement.to_json()["models"][0]["pieces"]["equal"]["accuracy"] == 100


def seeds(count, **columns):
    margins = np.random.default_rng(0).normal(0.5, 1, (count, 40))
    return [answers_with(f"m{n}", own, **columns) for n, own in enumerate(margins)]


def test_one_model_given_three_times_is_one_seed():
    a, b, c = seeds(3)
    copies = [answers_with(f"copy{n}", a.as_frame()["margin"]) for n in range(2)]
    judgement = judged(a, *copies, b, c, labels=list("AAABB"))
    assert [len(each.seeds) for each in judgement.conditions] == [1, 2]
    assert "no verdict on A and B: A has one seed" in judgement.condition_differences[0].verdict
    assert "same log-probabilities as another: copy0, copy1" in text_of(judgement)


def test_contrasts_stay_when_there_are_seeds_and_count_them():
    columns = {"file_item": [n // 2 for n in range(40)], "side": ["x", "y"] * 20}
    judgement = judged(*seeds(4, **columns), labels=list("AABB"), by=["side"], item="item")
    first, _ = judgement.condition_contrasts
    of_seeds = [each.difference for each in judgement.contrasts[:2]]
    assert first.difference == pytest.approx(np.mean(of_seeds))
    assert first.p >= scipy.stats.ttest_1samp(of_seeds, 0).pvalue
    assert "x less y" in text_of(judgement)


def grafted(generator, items, pull):
    """A matching and an attractor row for each item and count of grafts, after a plain one."""
    rows = pd.DataFrame(
        {"file_item": item, "value": "Sing" if item % 3 else "Plur", "grafts": n, "graft": graft}
        for item in range(items)
        for n in range(4)
        for graft in (("matching", "attractor") if n else ("none",))
    )
    ease = generator.normal(2.5, 1.5, items)[rows["file_item"]] - 0.4 * rows["grafts"]
    ease -= pull * rows["grafts"] * (rows["graft"] == "attractor")
    return answers_with("m", ease + generator.normal(0, 1, len(rows)), **rows.to_dict("list"))


def test_the_attraction_effect_equals_a_plain_paired_test(tmp_path):
    judgement = judged(grafted(np.random.default_rng(0), 60, 0.5), factors=["grafts", "graft"])
    found = {(each.grafts, each.subject): each for each in judgement.effects}
    assert len(found) == 9
    rows = judgement.frame.query("grafts == 3 and value == 'Sing'")
    margins = rows.pivot(index="file_item", columns="graft", values="margin")
    test = scipy.stats.ttest_rel(margins["attractor"], margins["matching"])
    effect, right = found[3, "Sing"], 100 * (margins > 0).mean()
    assert (effect.items, effect.value) == (
        40,
        pytest.approx(right["attractor"] - right["matching"]),
    )
    assert effect.nats.bounds == pytest.approx(tuple(test.confidence_interval()))
    assert effect.margin_p == pytest.approx(18 * test.pvalue)
    assert "the margin surely falls" in text_of(judgement)
    assert len(judgement.plot(tmp_path / "a.png").axes) == 2


def test_attraction_raises_few_false_alarms(trials=30):
    generator = np.random.default_rng(1)
    frame = grafted(generator, 40, 0).as_frame()
    frame = frame.assign(design_item=frame["file_item"], design_cluster=frame["file_item"])
    alarms = 0
    for _ in range(trials):
        margins = generator.normal(1.5, 1.5, 40)[frame["file_item"]] + generator.normal(0, 1, 280)
        rows = frame.assign(margin=margins, correct=(margins > 0).astype(int))
        found = effects("m", [rows], ["grafts", "graft"])
        alarms += any(each.is_sure or each.margin_is_sure for each in found)
    print(f"attraction: {alarms} false alarms in {trials} trials")
    assert scipy.stats.binomtest(alarms, trials, 0.05, alternative="greater").pvalue > 0.05


def test_senseless_words_are_compared_with_their_own_items():
    columns = {"file_item": [n // 2 for n in range(40)], "words": ["original", "nonce"] * 20}
    judgement = judged(answers_with("m", [2, -1, 2, 1] * 10, **columns), factors=["words"])
    (effect,) = judgement.effects
    assert (effect.value, effect.nats.value, effect.items) == pytest.approx((-50, -2, 20))
    assert "Senseless words: on 20 items it gets 50%, and 100%" in text_of(judgement)


def test_stored_answers_give_the_same_result(tmp_path):
    answers = seeds(1, **TREEBANK)[0]
    write_result(tmp_path / "a.json", StoredAnswers(answers, judged(answers)._design))
    again = read_result(tmp_path / "a.json", StoredAnswers).answers
    assert judged(again).to_json() == judged(answers).to_json()


def test_the_methods_say_what_ran():
    answers = seeds(1, **TREEBANK)[0]
    object.__setattr__(answers.options, "per", "character")
    sitting = Sitting(Setup("de", "m0"), "agreement")
    scores = {sitting: judged(answers).models[0]}
    whole, sampled = (
        " ".join(s.text for s in judge_statements(scores, x)) for x in ([], [sitting])
    )
    assert "all of its pairs (40 for agreement)" in whole and "length in characters" in whole
    assert "seeded sample of its pairs (40 for agreement)" in sampled


def test_a_difference_between_two_scorings_names_them():
    whole, other = answers_with("a", [1] * 20), answers_with("b", [1, -1] * 10)
    assert "a gets 100% and b 50% of" in text_of(judged(whole, other))
    by_word = replace(other, options=replace(other.options, scoring="word"))
    said = "a gets 100% by whole sentences and b 50% by the differing words, of the same 20 pairs"
    assert said in text_of(judged(whole, by_word))


def test_a_study_can_leave_word_order_out_and_says_so_where_nothing_else_is_left(monkeypatch):
    order = MinimalPair("in it", "it in", TREEBANK | {"UID": "order_case", "phenomenon": "order"})
    agreement = MinimalPair("it is", "it are", TREEBANK | {"UID": "nsubj_Number"})
    settings = JudgeSettings(order_pairs=0)
    assert [pair.good for pair in treebank_sample([order, agreement], settings)] == ["it is"]
    monkeypatch.setattr(study_pairs, "stored_pairs", lambda *_: {"test": [order]})
    with pytest.raises(Unanswerable, match="only pairs of word order"):
        study_pairs.own_paradigms("agreement", "folder", "counts", settings)


def test_no_score_is_more_than_fifty_points_above_chance():
    columns = TREEBANK | {"count_good": 1, "count_bad": 5}
    (model,) = judged(answers_with("m", [1] * 20, **columns)).models
    (score,) = model.phenomena
    assert (score.baseline, score.lead.value, score.lead.high) == pytest.approx((50, 50, 50))
    assert 30 < score.lead.low < 50
