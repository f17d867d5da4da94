"""Some pairs on which a model is changed, and what each change does to them."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from treelens.conventions import Floats
from treelens.errors import Unanswerable, option
from treelens.grammar.groups import column_for, groups_of, pair_row
from treelens.grammar.intake import ENOUGH_PAIRS, Intake, describe_left_out
from treelens.grammar.minimal_pairs import KEYS, MinimalPair
from treelens.grammar.terms import differs_before_a_shared_word
from treelens.interventions.edits import Edit, Means
from treelens.interventions.pair_terms import PairTerms
from treelens.models.identity import Head
from treelens.stats.accuracy import accuracy_interval
from treelens.stats.estimate import Estimate, Nats
from treelens.stats.gaps import Gap, mean_gap

if TYPE_CHECKING:
    from treelens.models.model import Model

ADJACENT = "no word stands between the controller and the target, so a causal model needs no head"
NO_VALUES = "the pair has no value or no bad value"
NO_MEAN = "there is no mean for one of its values"
# A value with fewer pairs gets no verdict of its own, and less than an equal weight.
ENOUGH_OF_A_VALUE = 5
CHANGES = {
    "swap": "A changed head is told that the controller has the other value (swap).",
    "patch": "A changed head gives what it gives in the bad sentence (patch). The margin is that "
    "of the shared word, between the two sentences.",
    "mean": "A changed head gives its mean output (mean).",
    "zero": "A changed head gives nothing (zero).",
}
_ITEM_COLUMNS = ("margin_intact", "margin_changed", "correct_intact", "correct_changed")


@dataclass(frozen=True)
class Measured:
    """The model with these heads changed. Accuracy is a percentage, and margins are in nats.

    effect: the margin that is lost
    share: that loss as a percentage of the intact margin, if the latter is positive
    """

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
    share: float | None

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.accuracy, self.low, self.high)

    @property
    def nats(self) -> Nats:
        return Nats(self.margin, self.margin_low, self.margin_high)

    @property
    def lost(self) -> Nats:
        return Nats(self.effect, self.effect_low, self.effect_high)


@dataclass(frozen=True)
class Part:
    """Some of the pairs, intact and changed."""

    name: str
    pairs: int
    intact: Measured
    changed: Measured


def choose_replacement(asked: str | None, pairs: Sequence[MinimalPair], causal: bool) -> str:
    has_values = any(all(pair.values) for pair in pairs)
    if asked == "swap" and not has_values:
        raise Unanswerable(
            "swap needs pairs with `value` and `bad_value`, as `treelens pairs` writes them. Use "
            f"{option('replacement', 'mean')}."
        )
    # Where a causal model can be asked for the differing word in enough pairs, a swap says more.
    shared = [differs_before_a_shared_word(pair, causal) for pair in pairs]
    is_swappable = has_values and shared.count(False) >= max(ENOUGH_PAIRS, len(pairs) / 5)
    if sum(shared) > len(pairs) / 2 and not is_swappable:
        return asked or "patch"
    return asked or ("swap" if has_values else "mean")


class PairTrial:
    """The first `limit` pairs of each list that the model can fairly be asked.

    known_values: under a swap, the values that have a mean
    values_alike: whether the values of the feature weigh equally, and not the pairs
    """

    def __init__(
        self,
        model: "Model",
        lists: Mapping[str, Sequence[MinimalPair]],
        scoring: str,
        replacement: str,
        limit: int | None,
        known_values: Collection[str] | None = None,
        values_alike: bool = False,
    ) -> None:
        self.model, self.replacement, self._known = model, replacement, known_values
        self.intake = Intake(model, scoring, patched=replacement == "patch")
        taken = {
            name: self.intake.eligible(pairs, limit, self._objection)
            for name, pairs in lists.items()
        }
        planned = [each for own in taken.values() for each in own]
        if not planned:
            raise Unanswerable(f"no pair can be asked. {describe_left_out(self.intake.left_out)}")
        self.origins = np.array([name for name, own in taken.items() for _ in own])
        self.pairs = [pair for pair, _ in planned]
        self.terms = PairTerms(model, planned, with_values=replacement == "swap")
        self.values = np.array([pair.values[0] for pair in self.pairs])
        self.sentences = np.array([pair.good for pair in self.pairs])
        self._intact: Floats | None = None
        counts = Counter(self.values.tolist())
        sizes = np.array([max(counts[value], ENOUGH_OF_A_VALUE) for value in self.values.tolist()])
        self._weights = 1 / sizes if values_alike else np.ones(len(sizes))

    def _objection(self, pair: MinimalPair) -> str | None:
        controller, target = pair.span("controller"), pair.span("target")
        needs_a_gap = (
            self.model.info.causal and self.intake.scoring != "sentence" and not self.intake.patched
        )
        if (
            needs_a_gap
            and controller
            and target
            and not pair.good[controller[1] : target[0]].strip()
        ):
            return ADJACENT
        if self.replacement != "swap":
            return None
        if not all(pair.values):
            return NO_VALUES
        return None if self._known is None or set(pair.values) <= set(self._known) else NO_MEAN

    def margins(self, edit_sets: Sequence[Sequence[Edit]], means: Means | None) -> Floats:
        """(1 + sets, pairs): intact, and under each set."""
        from treelens.interventions.margins import margins_under

        if not edit_sets and self._intact is not None:
            return self._intact
        margins = margins_under(self.model, self.terms, edit_sets, means)
        self._intact = margins[:1]
        return margins

    def measure(
        self, intact: Floats, margins: Floats, heads: Sequence[Head] = (), chosen: Any = slice(None)
    ) -> Measured:
        """Over the `chosen` pairs. Those from one sentence count as one."""
        weights, sentences = (
            self._weights[chosen] / self._weights[chosen].sum(),
            list(self.sentences[chosen]),
        )
        accuracy = accuracy_interval((margins[chosen] > 0).astype(float), weights, sentences)
        margin, effect = (
            cautious_mean(each[chosen], weights, sentences) for each in (margins, intact - margins)
        )
        whole = margin.value + effect.value
        share = 100 * effect.value / whole if whole > 0 else None
        return Measured(
            list(heads),
            *(accuracy.value, accuracy.low, accuracy.high),
            *(margin.value, *margin.bounds),
            *(effect.value, *effect.bounds),
            share,
        )

    def parts(
        self, names: Iterable[tuple[str, Any]], intact: Floats, margins: Floats
    ) -> list[Part]:
        """Each name comes with the pairs that it chooses."""
        return [
            Part(
                name,
                len(intact[chosen]),
                self.measure(intact, intact, (), chosen),
                self.measure(intact, margins, (), chosen),
            )
            for name, chosen in names
        ]

    def by_value(self, intact: Floats, margins: Floats) -> list[Part]:
        values = [value for value, _ in Counter(self.values.tolist()).most_common() if value]
        return self.parts(((value, self.values == value) for value in values), intact, margins)

    def by_columns(self, by: Sequence[str], intact: Floats, margins: Floats) -> list[Part]:
        columns = [column_for(name, _ITEM_COLUMNS) for name in by]
        groups = groups_of(self.items(intact, margins), columns) if by else ()
        return self.parts(((name, rows.index.to_numpy()) for name, rows in groups), intact, margins)

    def items(self, intact: Floats, margins: Floats) -> pd.DataFrame:
        """A row for each pair."""
        pairs = zip(self.origins.tolist(), self.pairs, strict=True)
        rows = pd.DataFrame(pair_row(name, pair, _ITEM_COLUMNS) for name, pair in pairs)
        results = (intact, margins, (intact > 0).astype(int), (margins > 0).astype(int))
        rows = rows.assign(**dict(zip(_ITEM_COLUMNS, results, strict=True)))
        return rows[list(dict.fromkeys(["paradigm", *KEYS, *_ITEM_COLUMNS, *rows.columns]))]


def cautious_mean(margins: Floats, weights: Floats | None, sentences: Sequence[str]) -> Gap:
    """Its interval allows for one more pair on either side, so that a few alike prove nothing."""
    return mean_gap(margins, float(np.sqrt(np.mean(margins**2))), weights, sentences)
