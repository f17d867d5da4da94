"""What `judge` found, in the sentences that the command and a study both print."""

from collections.abc import Mapping, Sequence

import numpy as np

from treelens.analyses.judge.differences import AccuracyDifference
from treelens.analyses.judge.effects import ATTRACTION, Effect
from treelens.analyses.judge.summary import CHANCE, ModelScore, PairScore
from treelens.errors import option
from treelens.grammar.intake import ENOUGH_PAIRS
from treelens.grammar.kinds import phenomenon_name
from treelens.report.table import cell_text
from treelens.stats.estimate import Estimate
from treelens.stats.gaps import p_phrase
from treelens.wording import amount

NO_SCRIPT = "No verdict: many of the pieces are unknown to the model."
COMPARED = {
    "sentence": "whole sentences",
    "word": "the differing words",
    "slot": "the differing piece",
}


def _whole_percent(score: Estimate) -> str:
    return f"{score.value:.0f}% [{score.low:.0f}, {score.high:.0f}]"


def _opening(name: str) -> str:
    return name[:1].upper() + name[1:]


def describe_phenomenon(score: PairScore) -> str:
    """One phenomenon's score, how it stands to the baseline, and what the tokenizer decides."""
    name = _opening(phenomenon_name(score.name))
    if not score.pairs:
        return f"{name}: none of the {score.left_out:,} pairs can be scored."
    pairs = amount(score.pairs, "pair")
    counted = f"{name}: it prefers the good sentence in {score.right:,} of {pairs}"
    if not score.has_enough or score.over_baseline is None:
        repeats = ""
        if score.formulas < score.pairs:
            repeats = f", but these repeat the same words and count as only {score.formulas}"
        return f"{counted}{repeats}. A verdict takes {ENOUGH_PAIRS} different pairs."
    gap = score.over_baseline
    relation = "less" if gap.value < 0 else "more"
    sureness = "surely" if gap.is_sure else "not surely"
    rival = f"the {score.baseline:.0f}% of always choosing the commoner words"
    if score.baseline == CHANCE:
        rival = "chance"
    sentence = (
        f"{counted}, or {_whole_percent(score)}. That is {sureness} {relation} than {rival}: the "
        f"paired difference is {cell_text(score.lead)} points."
    )
    return f"{sentence} {_describe_pieces(score)}".strip()


def _describe_pieces(score: PairScore) -> str:
    if not score.has_unequal_pieces:
        return ""
    equal, longer = score.pieces["equal"], score.pieces["good_longer"]
    parts = []
    if equal.pairs:
        parts.append(f"{equal.right:,} of {equal.pairs:,} where both sides have as many pieces")
    if longer.pairs:
        parts.append(f"{longer.right:,} of {longer.pairs:,} where the good side has more pieces")
    if not parts:
        return "In every pair the bad side has more pieces, which favours the good one."
    return f"It gets {', and '.join(parts)}."


def describe_model(model: ModelScore) -> list[str]:
    """A sentence for each phenomenon of a treebank's pairs."""
    if not model.knows_script:
        return [NO_SCRIPT]
    return [describe_phenomenon(score) for score in model.phenomena]


def describe_effect(effect: Effect) -> str:
    harder, control = f"{effect.harder.value:.0f}%", f"{effect.control.value:.0f}%"
    if effect.kind == ATTRACTION:
        attractors, matching = (
            amount(effect.grafts or 0, noun) for noun in ("attractor", "matching phrase")
        )
        scores = (
            f"Attraction: on {effect.items:,} items it gets {harder} with {attractors}, and "
            f"{control} with {matching}."
        )
    else:
        scores = (
            f"Senseless words: on {effect.items:,} items it gets {harder}, and {control} with the "
            "original words."
        )
    if effect.left_out:
        scores += f" That leaves out {effect.left_out:,} with a side that could not be scored."
    if effect.items < ENOUGH_PAIRS:
        return f"{scores} A verdict takes {ENOUGH_PAIRS} items; a larger lexicon would give more."
    accuracy = _change("accuracy", effect.value, effect.is_sure)
    margin = _change("the margin", effect.nats.value, effect.margin_is_sure)
    return (
        f"{scores} Each taken alone, the differences are {cell_text(effect)} points and "
        f"{cell_text(effect.nats)} nats of margin. Corrected for {effect.tests} tests, {accuracy}, "
        f"and {margin}."
    )


def _change(measure: str, size: float, is_sure: bool) -> str:
    if not is_sure:
        return f"{measure} does not surely change"
    return f"{measure} surely {'falls' if size < 0 else 'rises'}"


def describe_difference(test: AccuracyDifference, scorings: Mapping[str, str]) -> str:
    """Two models on one phenomenon or set, with the paired difference that the verdict rests on.

    scorings: each model's, which a study may choose by the kind of model
    """
    a, b = (f"{accuracy:.0f}%" for accuracy in test.accuracies)
    if scorings[test.a] != scorings[test.b] and test.group != "order":
        a, b = f"{a} by {COMPARED[scorings[test.a]]}", f"{b} by {COMPARED[scorings[test.b]]},"
    verdict = "which is no sure difference"
    if test.pairs < ENOUGH_PAIRS:
        return (
            f"{_opening(str(test.headline))}: {test.a} and {test.b} were asked only {test.pairs} "
            f"pairs in common, and a verdict takes {ENOUGH_PAIRS}."
        )
    if test.better in (test.a, test.b):
        verdict = f"so {test.better} is surely ahead"
    return (
        f"{_opening(str(test.headline))}: {test.a} gets {a} and {test.b} "
        f"{b} of the same {test.pairs:,} pairs. They differ by {cell_text(test)} points "
        f"({p_phrase(test.p)}), {verdict}."
    )


def describe_the_best(tests: Sequence[AccuracyDifference]) -> list[str]:
    """For each headline of many models, the leader and how many of the others it surely beats."""
    sentences = []
    for place in dict.fromkeys((test.set, test.group) for test in tests):
        own = [test for test in tests if (test.set, test.group) == place]
        leads: dict[str, list[float]] = {}
        for test in own:
            leads.setdefault(test.a, []).append(test.value)
            leads.setdefault(test.b, []).append(-test.value)
        best = max(leads, key=lambda name: float(np.mean(leads[name])))
        beaten = sum(test.better == best for test in own)
        sentences.append(
            f"{_opening(str(own[0].headline))}: {best} is the highest, and is surely above "
            f"{beaten} of the other {len(leads) - 1}."
        )
    return sentences


def advice_on_recipes() -> str:
    return (
        "That is about these models alone. To compare recipes, give the seeds of each one label: "
        f"{option('model', 'LABEL=NAME')}."
    )
