"""The path of a feature: where the model holds it in each block, and what brings it to the target.

Every cell is estimated from one backward pass. Those with the largest estimates on the pairs that
rank the heads are then measured exactly on the test pairs, each against a random shift.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from treelens.analyses.trace.records import PathCell, Route
from treelens.analyses.trace.route_text import describe_route
from treelens.conventions import Floats
from treelens.grammar.intake import ENOUGH_PAIRS
from treelens.grammar.roles import AFTER, ROLES, piece_roles
from treelens.grammar.terms import encode, is_decided_later
from treelens.interventions.edits import Edit, Spot, head_edits
from treelens.interventions.trial import ENOUGH_OF_A_VALUE, PairTrial, cautious_mean
from treelens.models.identity import Head

if TYPE_CHECKING:
    from treelens.interventions.effects import Effects

# What the measured cells may cost, in passes through all blocks; their controls cost at most as
# much.
_PASSES = 9
_FEWEST_CELLS = 24
# A cell must cost this many standard deviations of what random directions are estimated to cost.
_BEYOND_CHANCE = 2.5
# The blocks that are named bring together this share of what arrives at the target.
_ARRIVING_SHARE = 2 / 3
_HEADS_TRIED = 4
_TARGET_STATE = Spot("state")


def path_spots(roles: Sequence[str]) -> list[Spot]:
    return [*(Spot("state", role) for role in roles), Spot("mlp")]


def is_surely_lost(lost: Floats, trial: PairTrial, tests: int) -> bool:
    """Whether the pairs lose margin beyond doubt, and those of each common value do on average."""
    gap = cautious_mean(lost, None, list(trial.sentences)).among(tests)
    common = (value for value, count in Counter(trial.values).items() if count >= ENOUGH_OF_A_VALUE)
    return (
        gap.is_sure and gap.value > 1e-4 and all(lost[trial.values == v].mean() > 0 for v in common)
    )


def _against_random(
    trial: PairTrial, effects: "Effects", edits: Sequence[Edit]
) -> tuple[Floats, dict[Edit, Floats], dict[Edit, float], set[Edit]]:
    """The intact margins; what each edit and its control cost; and the edits that beat theirs."""
    intact, *margins = trial.margins([[edit] for edit in edits], effects.means)
    lost = {edit: intact - each for edit, each in zip(edits, margins, strict=True)}
    hopeful = [
        edit
        for edit in edits
        if is_surely_lost(lost[edit], trial, len(edits))
        and lost[edit].mean() > _BEYOND_CHANCE * effects.by_chance[edit.spot][edit.layer, edit.head]
    ]
    controls = [[edit._replace(replacement="random")] for edit in hopeful]
    by_random = dict(zip(hopeful, intact - trial.margins(controls, effects.means)[1:], strict=True))
    beating = {e for e in hopeful if is_surely_lost(lost[e] - by_random[e], trial, len(edits))}
    return intact, lost, {edit: float(each.mean()) for edit, each in by_random.items()}, beating


def _worth_measuring(cells: Sequence[Edit], effects: "Effects", depth: int) -> list[Edit]:
    chosen: list[Edit] = []
    for cell in sorted(cells, key=lambda cell: -effects.lost[cell.spot][cell.layer, 0]):
        passes = sum(1 - each.layer / depth for each in (*chosen, cell))
        if passes <= _PASSES or len(cells) <= _FEWEST_CELLS:
            chosen.append(cell)
    return chosen


def trace_path(
    kind: str, trial: PairTrial, effects: "Effects", heads: Sequence[Head], obstacle: str | None
) -> tuple[list[PathCell], Route]:
    """With an `obstacle` to a verdict, the map comes without a sentence."""
    from treelens.interventions.effects import estimate_by_pair

    depth = trial.model.info.depth
    spots = [
        spot
        for spot in effects.lost
        if spot.site != "head" and any(map(len, trial.terms.positions(spot.place)))
    ]
    estimated = estimate_by_pair(trial.model, trial.terms, spots, effects.means)
    cells = [
        Edit(spot, trial.replacement, layer)
        for spot in spots
        for layer in range(depth)
        if spot.site == "state" or effects.lost[spot][layer].any()  # some blocks have no MLP
    ]
    of_heads = [Edit(Spot("head"), trial.replacement, *head) for head in heads[:_HEADS_TRIED]]
    measured = [*_worth_measuring(cells, effects, depth), *of_heads]
    intact, exact, by_random, beating = _against_random(trial, effects, measured)
    lost = {cell: exact.get(cell, estimated[cell.spot][:, cell.layer]) for cell in cells}
    path = [
        PathCell(
            *(cell.spot.site, cell.layer, cell.spot.place),
            accuracy=100 * float((intact > lost[cell]).mean()),
            margin=float((intact - lost[cell]).mean()),
            effect=float(lost[cell].mean()),
            exact=cell in exact,
            significant=cell in beating and len(intact) >= ENOUGH_PAIRS,
            random_effect=by_random.get(cell),
        )
        for cell in cells
    ]
    blocks: list[int] = []
    through: list[Head] = []
    source = None
    if not obstacle:
        blocks = _arriving_blocks(
            trial, {edit: exact[edit] for edit in measured if edit in beating}
        )
        through = [(e.layer, e.head) for e in of_heads if e in beating and e.layer in blocks]
        source = _main_source(trial, effects, through)
    sentence = "" if obstacle else describe_route(kind, trial.replacement, blocks, through, source)
    summary = (100 * float((intact > 0).mean()), float(intact.mean()), len(intact))
    return path, Route(blocks, through, source, sentence, *summary, _example(trial))


def _main_source(trial: PairTrial, effects: "Effects", heads: Sequence[Head]) -> str | None:
    """The role from which these heads surely take over half of their effect on the test pairs."""
    from treelens.interventions.effects import estimate_effects

    if not heads:
        return None
    parts = [spot for spot in effects.lost if spot.source]
    spot = max(parts, key=lambda spot: sum(effects.lost[spot][head] for head in heads))
    if trial.replacement == "patch":  # one source's part cannot be patched, so it is estimated
        lost = estimate_effects(trial.model, trial.terms, [spot, Spot("head")], "patch").lost
        part, whole = (sum(each[head] for head in heads) for each in lost.values())
        return spot.source if part > whole / 2 else None
    sets = [head_edits(heads, each, "swap") for each in (spot, Spot("head"))]
    intact, of_part, of_whole = trial.margins(sets, effects.means)
    return (
        spot.source
        if is_surely_lost(intact - of_part - (intact - of_whole) / 2, trial, 1)
        else None
    )


def _example(trial: PairTrial) -> dict[str, str]:
    """A short test sentence that has many roles."""
    every = [
        piece_roles(trial.model, *each)[0]
        for each in zip(trial.pairs, trial.terms.plans, strict=True)
    ]

    def awkwardness(number: int) -> int:
        is_reversed = bool(is_decided_later(trial.pairs[number]))
        return len(every[number]) - 6 * len(set(every[number])) + 10 * is_reversed

    number = min(range(len(every)), key=awkwardness)
    sentence, runs = encode(trial.model, trial.pairs[number].good), defaultdict(list)
    roles = every[number].copy()
    if trial.model.info.causal:
        roles[trial.terms.plans[number].forms[0].start :] = AFTER
    for role, places in groupby(sentence.spans, key=lambda place: roles[place]):
        spans = [sentence.spans[place] for place in places]
        runs[ROLES[role]].append(sentence.text[spans[0][0] : spans[-1][1]].strip())
    return {role: " … ".join(texts) for role, texts in runs.items()}


def _arriving_blocks(trial: PairTrial, sure_losses: Mapping[Edit, Floats]) -> list[int]:
    """The blocks across which the target's state gains most of the feature."""
    held = {edit.layer: lost for edit, lost in sure_losses.items() if edit.spot == _TARGET_STATE}
    gains = {block - 1: lost - held.get(block - 1, 0) for block, lost in held.items() if block}
    # No block follows the last, so what it brings is measured at its best head.
    last = trial.model.info.depth - 1
    for edit, lost in sure_losses.items():
        if (edit.spot.site, edit.layer) == ("head", last):
            gains.setdefault(last, lost)
    sure = [block for block in gains if is_surely_lost(gains[block], trial, len(gains))]
    sure.sort(key=lambda block: -gains[block].mean())
    brought = np.cumsum([gains[block].mean() for block in sure])
    return sorted(sure[: 1 + int((brought < _ARRIVING_SHARE * brought[-1:]).sum())])
