"""Which pairs a model can be asked, and what a reader must know of those."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from treelens.errors import option
from treelens.grammar.minimal_pairs import MinimalPair
from treelens.grammar.terms import DECIDED_LATER, SAME_PIECES, PairPlan, is_decided_later, plan_pair
from treelens.models.pieces import HIGH_UNKNOWN_SHARE

if TYPE_CHECKING:
    from treelens.models.model import Model

REPEATED = "the pair is a repeat of an earlier one"
# With fewer, no verdict is given.
ENOUGH_PAIRS = 10


@dataclass
class Intake:
    """Plans pairs for one model, and counts what it takes and what it leaves out.

    distinct: whether to leave out repeats, and ties, which no change to the model can move
    """

    model: "Model"
    scoring: str
    pll: str = "word"
    distinct: bool = False
    left_out: Counter[str] = field(default_factory=Counter)
    counts: Counter[str] = field(default_factory=Counter)
    _seen: set[tuple[str, str]] = field(default_factory=set)

    def plans(
        self,
        pairs: Iterable[MinimalPair],
        limit: int | None,
        objection: Callable[[MinimalPair], str | None] = lambda pair: None,
    ) -> Iterator[tuple[MinimalPair, PairPlan | str]]:
        """Each pair with its plan, or why it has none, until `limit` pairs have one."""
        taken = 0
        for pair in pairs:
            if taken == limit:
                return
            plan = self._plan(pair)
            plan = plan if isinstance(plan, str) else objection(pair) or plan
            if isinstance(plan, str):
                self.left_out[plan] += 1
            else:
                taken += 1
                self._count(pair, plan)
            yield pair, plan

    def eligible(
        self,
        pairs: Iterable[MinimalPair],
        limit: int | None,
        objection: Callable[[MinimalPair], str | None] = lambda pair: None,
    ) -> list[tuple[MinimalPair, PairPlan]]:
        planned = self.plans(pairs, limit, objection)
        return [(pair, plan) for pair, plan in planned if not isinstance(plan, str)]

    def _plan(self, pair: MinimalPair) -> PairPlan | str:
        if self.distinct:
            if (pair.good, pair.bad) in self._seen:
                return REPEATED
            self._seen.add((pair.good, pair.bad))
        plan = plan_pair(self.model, pair, self.scoring, self.pll)
        return SAME_PIECES if self.distinct and not isinstance(plan, str) and plan.is_tie else plan

    def _count(self, pair: MinimalPair, plan: PairPlan) -> None:
        sees_only_before = self.model.info.causal and self.scoring != "sentence"
        self.counts.update(
            pairs=1,
            words=len(pair.good.split()) + len(pair.bad.split()),
            pieces=plan.pieces,
            unknown=plan.unknown,
            ties=plan.is_tie,
            nested=plan.is_nested,
            unmarked=sees_only_before and is_decided_later(pair) is None,
        )

    @property
    def unknown_percent(self) -> float:
        return 100 * self.counts["unknown"] / max(self.counts["pieces"], 1)

    @property
    def is_foreign(self) -> bool:
        return self.unknown_percent > 100 * HIGH_UNKNOWN_SHARE

    def caveats(self) -> list[str]:
        counts, whole = self.counts, option("scoring", "sentence")
        found = []
        if self.is_foreign:
            found.append(
                f"{self.unknown_percent:.0f}% of the pieces are unknown to the model: does it "
                "cover this language?"
            )
        if counts["ties"]:
            found.append(
                f"In {counts['ties']:,} of the pairs, {SAME_PIECES}. A tie counts as wrong."
            )
        if counts["nested"]:
            found.append(
                f"In {counts['nested']:,} of the pairs, one form's pieces begin the other's, so a "
                f"causal model always prefers the shorter. `judge` with {whole} has no such bias."
            )
        if counts["unmarked"]:
            found.append(
                "The model sees only the words before the difference, and for "
                f"{counts['unmarked']:,} pairs the file does not say whether those decide it. If "
                f"they do not, the score means nothing: `judge` with {whole} lets it see all."
            )
        return found


def describe_left_out(reasons: Counter[str] | dict[str, int]) -> str:
    listed = "; ".join(f"{count:,} where {reason}" for reason, count in reasons.items())
    is_hidden = DECIDED_LATER in reasons
    remedy = (
        f" Whole sentences (`judge` with {option('scoring', 'sentence')}) hide no word." * is_hidden
    )
    return f"Left out: {listed}.{remedy}" if reasons else "None is left out."


def describe_convention(scoring: str, pll: str | None, start: str | None) -> str:
    """`pll` is None for a causal model, and `start` for a masked one."""
    model = f"masked, pseudo-log-likelihood {pll}" if pll else f"causal, start token {start}"
    return f"{model}, {scoring} scoring"
