"""What removing some heads does to minimal pairs, against removing others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from treelens.analyses.ablation.chosen_heads import Head, draw_controls
from treelens.code_hash import code_hash
from treelens.conventions import Floats
from treelens.errors import TreelensError
from treelens.progress import progress_bar
from treelens.stats.bootstrap import interval, resampled_sums
from treelens.store.cache import Arrays, cached_once
from treelens.treebank.minimal_pairs import MinimalPair

if TYPE_CHECKING:
    from treelens.models.model import Model


SCORINGS = ("sentence", "slot")
# With fewer, a bootstrap's interval is no guide.
_ENOUGH_PAIRS = 10


@dataclass(frozen=True)
class Outcome:
    """`accuracy` is a percentage, in which a tie is wrong; `margin` is a mean, in nats."""

    accuracy: float
    margin: float
    heads: list[Head] = field(default_factory=list)


@dataclass(frozen=True)
class Change:
    """With its paired 95% bootstrap interval over pairs."""

    difference: float
    low: float
    high: float


@dataclass(frozen=True)
class Ablation:
    """
    difference: in `accuracy` and `margin`, ablated less intact
    over_controls: the same, less the mean of the controls
    left_out: the pairs that were read but cannot be scored this way
    """

    intact: Outcome
    ablated: Outcome
    controls: list[Outcome]
    heads: list[Head]
    pairs: int
    left_out: int
    words: int
    difference: dict[str, Change]
    over_controls: dict[str, Change]
    exceeds_controls: bool
    verdict: str
    relation: str
    scoring: str
    causal: bool
    files: dict[str, dict[str, object]]


class PairTest:
    """Some files' first `limit` eligible pairs, scored once with the intact model."""

    def __init__(
        self,
        model: "Model",
        files: Mapping[str, Sequence[MinimalPair]],
        scoring: str,
        limit: int | None,
    ) -> None:
        from treelens.signals.probabilities import plan_pair

        self._model, self._scoring = model, scoring
        self._plans: list = []
        self._files: dict[str, slice] = {}
        self.left_out = self.words = 0
        for name, pairs in files.items():
            first = len(self._plans)
            for pair in pairs:
                if len(self._plans) - first == limit:
                    break
                if (plan := plan_pair(model, pair, scoring)) is None:
                    self.left_out += 1
                    continue
                self._plans.append(plan)
                self.words += sum(len(sentence.split()) for sentence in pair)
            self._files[name] = slice(first, len(self._plans))
        self._intact: Floats | None = None

    @property
    def pairs(self) -> int:
        return len(self._plans)

    def _margins(self, heads: Sequence[Head]) -> Floats:
        from treelens.models.head_outputs import replacing
        from treelens.signals import probabilities

        model = self._model

        def compute() -> Arrays:
            with model.head_outputs(replacing(heads)):
                return [probabilities.margins(model, self._plans)]

        code = code_hash(probabilities.__name__)
        return cached_once(
            model.cache_key and [model.cache_key, code, self._plans, heads], compute
        )[0]

    def run(self, relation: str, heads: list[Head], controls: int) -> Ablation:
        info = self._model.info
        try:
            for head in heads:
                info.index(*head)
        except ValueError as error:
            raise TreelensError(f"the heads were ranked on another model: {error}") from None
        if not self.pairs:
            raise TreelensError(
                f"none of the {self.left_out} pairs can be scored: each must fit the model's "
                "window and differ in its pieces, under `slot` in exactly one"
            )
        drawn = draw_controls(info, heads, controls)
        found = []
        with progress_bar("ablating", len(drawn) + 2, "passes") as bar:
            intact = self._intact = self._margins([]) if self._intact is None else self._intact
            bar.update()
            for removed in (heads, *drawn):
                found.append(self._margins(removed))
                bar.update()
        ablated, *others = found
        difference = _changes(ablated, [intact])
        over_controls = _changes(ablated, others) if others else {}
        exceeds, verdict = _judge(relation, difference, over_controls, ablated, others)
        by_file: dict[str, dict[str, object]] = {
            name: {
                "pairs": len(intact[part]),
                "intact": _outcome(intact[part]),
                "ablated": _outcome(ablated[part]),
            }
            for name, part in self._files.items()
        }
        return Ablation(
            intact=_outcome(intact),
            ablated=_outcome(ablated, heads),
            controls=list(map(_outcome, others, drawn)),
            heads=heads,
            pairs=self.pairs,
            left_out=self.left_out,
            words=self.words,
            difference=difference,
            over_controls=over_controls,
            exceeds_controls=exceeds,
            verdict=verdict,
            relation=relation,
            scoring=self._scoring,
            causal=info.causal,
            files=by_file,
        )


def _outcome(margins: Floats, heads: Sequence[Head] = ()) -> Outcome:
    if not len(margins):
        return Outcome(np.nan, np.nan)
    return Outcome(float(100 * (margins > 0).mean()), float(margins.mean()), list(heads))


def _changes(margins: Floats, others: Sequence[Floats]) -> dict[str, Change]:
    gaps = {
        "accuracy": 100 * ((margins > 0) - (np.array(others) > 0).mean(0)),
        "margin": margins - np.mean(others, axis=0),
    }
    return {
        name: Change(float(gap.mean()), *interval(resampled_sums(gap) / len(gap)))
        for name, gap in gaps.items()
    }


def _judge(
    relation: str,
    difference: dict[str, Change],
    over_controls: dict[str, Change],
    ablated: Floats,
    controls: Sequence[Floats],
) -> tuple[bool, str]:
    subject, count = f"Removing the {relation} heads", len(controls)
    if len(ablated) < _ENOUGH_PAIRS:
        return False, f"With only {len(ablated)} pairs, no effect can be told from the controls."
    if not difference["margin"].high < 0:
        return (
            False,
            f"{subject} does not surely lower the margin, so it does not exceed the controls.",
        )
    if not controls:
        return False, f"{subject} lowers the margin, but no controls were run."
    worse = sum(control.mean() <= ablated.mean() for control in controls)
    # The paired interval covers the pairs' variation, but not that from one control to another.
    means = [control.mean() for control in controls]
    spread = np.std(means, ddof=1) if count > 1 else 0
    stands_out = ablated.mean() < np.mean(means) - 2 * spread
    if worse == 0 and stands_out and over_controls["margin"].high < 0:
        return True, f"{subject} lowers the margin, and its effect exceeds all {count} controls."
    cause = f"{worse} of {count} lower it as much" if worse else "it is within their variation"
    return False, f"{subject} lowers the margin, but does not exceed the controls: {cause}."
