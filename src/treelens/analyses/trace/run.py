"""Tracing one kind of pair: heads are ranked on some pairs, and measured exactly on others."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import scipy

from treelens.analyses.trace.looking import where_heads_look
from treelens.analyses.trace.ranking import Ranking, exact_margins, rank_heads
from treelens.analyses.trace.sides import Side, choose_replacement, split_in_two, take
from treelens.conventions import Floats
from treelens.grammar.intake import ENOUGH_PAIRS
from treelens.grammar.minimal_pairs import MinimalPair
from treelens.head_ranking.chosen import HeadChoice
from treelens.interventions.verdict import Change, judge_loss, mean_margin
from treelens.models.identity import Head
from treelens.options.grammar import TraceOptions
from treelens.stats.accuracy import accuracy_interval
from treelens.stats.controls import draw_controls

if TYPE_CHECKING:
    from treelens.models.model import Model

CHANCE = 50


@dataclass(frozen=True)
class Measured:
    """The model with these heads changed. `effect` is the margin that it loses, in nats."""

    heads: list[Head]
    accuracy: float
    low: float
    high: float
    margin: float
    margin_low: float
    margin_high: float
    effect: float
    effect_low: float
    effect_high: float


@dataclass(frozen=True)
class Tracking:
    """The heads with the highest DepAcc. `p` is the chance of sharing as many with the best."""

    name: str
    changed: Measured
    shared: int
    expected: float
    p: float


@dataclass(frozen=True)
class KindTrace:
    """
    alone, curve: each of the best `heads` alone; and the best 1, 2, 4, ... together
    turned_by: the fewest heads on the curve that take accuracy surely below chance, if any do
    looks: for each of `heads`, its attention's shares: controller, attractor and elsewhere
    """

    kind: str
    replacement: str
    heads: list[Head]
    intact: Measured
    changed: Measured
    alone: list[Measured]
    curve: list[Measured]
    controls: list[Measured]
    p: float | None
    exceeds_controls: bool
    traceable: bool
    turned_by: int | None
    verdict: str
    tracking: Tracking | None
    looks: list[dict[str, float]]
    pairs_with_attractor: int
    pairs: int
    words: int
    selection_pairs: int
    left_out: int
    reasons: dict[str, int]
    caveats: list[str]
    ranking: Ranking = field(repr=False, compare=False)
    depacc: dict[Head, float] = field(repr=False, compare=False)


def run(
    model: "Model",
    kind: str,
    selection: Sequence[MinimalPair],
    test: Sequence[MinimalPair] | None,
    settings: TraceOptions,
    tracking: HeadChoice | None = None,
) -> KindTrace:
    """Without `test`, half of the selection is held out."""
    replacement = choose_replacement(settings.replacement, selection)
    convention = (settings.scoring, replacement)
    reasons: Counter[str] = Counter()
    if test is None:
        both = take(model, selection, *convention, 2 * settings.pairs)
        reasons += both.intake.left_out
        selection, test = split_in_two(both.planned)
    ranked = take(model, selection, *convention, settings.pairs)
    ranking = rank_heads(model, ranked.planned, replacement)
    tested = take(model, test, *convention, settings.pairs, ranking.means.values)
    reasons += ranked.intake.left_out + tested.intake.left_out

    heads = ranking.best(model)[: settings.top]
    sizes = sorted({2**n for n in range(len(heads).bit_length())} | {len(heads)})
    sets = {
        "alone": [[head] for head in heads],
        "curve": [heads[:size] for size in sizes],
        "controls": draw_controls(heads, model.info.heads, settings.controls),
        "tracking": [tracking.heads] if tracking else [],
    }
    every = [heads for group in sets.values() for heads in group]
    intact, *others = exact_margins(model, tested.planned, ranking, every)
    rows = iter(others)
    margins = {name: [next(rows) for _ in group] for name, group in sets.items()}
    found = {
        name: [measure(tested, intact, *each) for each in zip(margins[name], group, strict=True)]
        for name, group in sets.items()
    }
    before, after = measure(tested, intact, intact, []), found["curve"][-1]
    loss = Change(-after.effect, -after.effect_high, -after.effect_low)
    subject = "Changing the best head" if len(heads) == 1 else f"Changing the best {len(heads)}"
    control_test = judge_loss(
        subject, margins["curve"][-1], margins["controls"], loss, tested.intake, settings.controls
    )
    has_verdict = len(intact) >= ENOUGH_PAIRS and not tested.intake.is_foreign
    traceable = has_verdict and before.low > CHANCE
    turning = next((point for point in found["curve"] if traceable and point.high < CHANCE), None)
    verdict = control_test.verdict
    if has_verdict:
        verdict = f"{_story(before, turning, after)} {verdict}" if traceable else _at_chance(before)
    return KindTrace(
        kind=kind,
        replacement=replacement,
        heads=heads,
        intact=before,
        changed=after,
        alone=found["alone"],
        curve=found["curve"],
        controls=found["controls"],
        p=control_test.p,
        exceeds_controls=traceable and control_test.exceeds,
        traceable=traceable,
        turned_by=len(turning.heads) if turning else None,
        verdict=verdict,
        tracking=_overlap(model, heads, tracking, found["tracking"][0]) if tracking else None,
        looks=where_heads_look(model, tested.planned, heads),
        pairs_with_attractor=sum(bool(pair.attractor_spans) for pair, _ in tested.planned),
        pairs=len(intact),
        words=tested.intake.counts["words"],
        selection_pairs=len(ranked.planned),
        left_out=reasons.total(),
        reasons=dict(reasons),
        caveats=[*tested.intake.caveats(), *_overlap_caveat(ranked, tested)],
        ranking=ranking,
        depacc=tracking.every_depacc() if tracking else {},
    )


def measure(tested: Side, intact: Floats, margins: Floats, heads: Sequence[Head]) -> Measured:
    sentences = [pair.good for pair, _ in tested.planned]
    accuracy = accuracy_interval((margins > 0).astype(float), clusters=sentences)
    margin, effect = (mean_margin(values, sentences) for values in (margins, intact - margins))
    return Measured(list(heads), *accuracy, *vars(margin).values(), *vars(effect).values())


def _at_chance(intact: Measured) -> str:
    return (
        f"The model is not surely above chance on these pairs ({intact.accuracy:.1f}% right "
        f"[{intact.low:.1f}, {intact.high:.1f}]), so there is nothing to trace."
    )


def _story(intact: Measured, turning: Measured | None, most: Measured) -> str:
    point = turning or most
    count = "one head" if len(point.heads) == 1 else f"{len(point.heads)} heads"
    course = (
        f"from {intact.accuracy:.1f}% to {point.accuracy:.1f}% [{point.low:.1f}, {point.high:.1f}]"
    )
    if turning:
        return f"Changing {count} turns the model's choice: its accuracy goes {course}."
    return (
        f"No small set of the best heads surely turns the model's choice: with {count} changed, "
        f"accuracy goes {course}."
    )


def _overlap(model: "Model", best: list[Head], tracking: HeadChoice, changed: Measured) -> Tracking:
    shared = len(set(best) & set(tracking.heads))
    chance = scipy.stats.hypergeom(
        model.info.layers * model.info.heads, len(best), len(tracking.heads)
    )
    return Tracking(
        tracking.name, changed, shared, float(chance.mean()), float(chance.sf(shared - 1))
    )


def _overlap_caveat(ranked: Side, tested: Side) -> list[str]:
    seen = {pair.good for pair, _ in ranked.planned}
    count = sum(pair.good in seen for pair, _ in tested.planned)
    text = (
        f"{count:,} of the test pairs have a sentence that also ranked the heads (overlap), so the "
        "effects may be too large."
    )
    return [text] if count else []
