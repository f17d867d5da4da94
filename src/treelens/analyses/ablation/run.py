"""What removing some heads does to minimal pairs, against removing random sets like them."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd

from treelens.analyses.ablation.printing import ablation_blocks
from treelens.conventions import Floats
from treelens.errors import Unanswerable
from treelens.grammar.intake import Intake, describe_left_out
from treelens.grammar.minimal_pairs import MinimalPair
from treelens.grammar.terms import PairPlan
from treelens.head_ranking.chosen import HeadChoice
from treelens.interventions.edits import EVERYWHERE, Spot, head_edits
from treelens.interventions.pair_terms import PairTerms
from treelens.interventions.verdict import Change, Outcome, changes, judge_loss, outcome
from treelens.models.identity import Head
from treelens.report.shown import Block, Shown
from treelens.stats.controls import draw_controls

if TYPE_CHECKING:
    from treelens.models.model import Model

log = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False)
class Ablation(Shown):
    """
    difference: in `accuracy` and `margin`, ablated less intact
    over_controls: the same, less the mean of these controls. It covers the pairs' luck alone.
    p: of the test against the controls, on which `exceeds_controls` and `verdict` rest
    left_out: how many pairs were read but not scored; `reasons` says why
    removed: each removed head, with its DepAcc if a table gave it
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
    relation: str | None
    scoring: str
    causal: bool
    files: dict[str, dict[str, object]]
    p: float | None = None
    replacement: str = "zero"
    start: str | None = None
    unknown_percent: float = 0.0
    reasons: dict[str, int] = field(default_factory=dict)
    caveats: list[str] = field(default_factory=list)
    removed: list[dict[str, Any]] = field(default_factory=list)

    @property
    def frame(self) -> pd.DataFrame:
        """A row for the intact model, one without the heads, and one for each control."""
        names = ["intact", "ablated", *["control"] * len(self.controls)]
        outcomes = map(asdict, (self.intact, self.ablated, *self.controls))
        return pd.DataFrame(outcomes).assign(condition=names, pairs=self.pairs)

    def _blocks(self) -> list[Block]:
        return ablation_blocks(self)


class PairTest:
    """Some files' first `limit` eligible pairs. A repeated pair counts once."""

    def __init__(
        self,
        model: "Model",
        files: Mapping[str, Sequence[MinimalPair]],
        scoring: str,
        limit: int | None,
    ) -> None:
        self._model = model
        self._intake = Intake(model, scoring, distinct=True)
        self._plans: list[tuple[MinimalPair, PairPlan]] = []
        self._sentences: list[str] = []
        self._files: dict[str, slice] = {}
        for name, pairs in files.items():
            first = len(self._plans)
            for pair, plan in self._intake.eligible(pairs, limit):
                self._plans.append((pair, plan))
                self._sentences.append(pair.good)
            self._files[name] = slice(first, len(self._plans))
        if not self._plans:
            raise Unanswerable(
                f"none of the pairs can be scored. {describe_left_out(self._intake.left_out)}"
            )
        for caveat in self._intake.caveats():
            log.warning("%s", caveat)

    def _margins(self, head_sets: list[list[Head]], replacement: str) -> Floats:
        from treelens.interventions.effects import mean_values
        from treelens.interventions.margins import margins_under

        asked, spot = PairTerms(self._model, self._plans), Spot("head", EVERYWHERE)
        means = mean_values(self._model, asked, [spot]) if replacement == "mean" else None
        edits = [head_edits(heads, spot, replacement) for heads in head_sets]
        return margins_under(self._model, asked, edits, means)

    def run(self, removed: HeadChoice, controls: int, replacement: str = "zero") -> Ablation:
        info, intake, heads = self._model.info, self._intake, removed.heads
        drawn = draw_controls(heads, info.heads, controls)
        intact, ablated, *others = self._margins([heads, *drawn], replacement)
        difference = changes(ablated, [intact], self._sentences)
        subject = f"Removing {removed.name}"
        test = judge_loss(subject, ablated, others, difference["margin"], intake, controls)
        by_file: dict[str, dict[str, object]] = {
            name: {
                "pairs": len(intact[part]),
                "intact": outcome(intact[part]),
                "ablated": outcome(ablated[part]),
            }
            for name, part in self._files.items()
        }
        return Ablation(
            intact=outcome(intact),
            ablated=outcome(ablated, heads),
            controls=list(map(outcome, others, drawn)),
            heads=heads,
            pairs=len(intact),
            left_out=intake.left_out.total(),
            words=intake.counts["words"],
            difference=difference,
            over_controls=changes(ablated, others, self._sentences) if others else {},
            exceeds_controls=test.exceeds,
            verdict=test.verdict,
            relation=removed.relation,
            scoring=intake.scoring,
            causal=info.causal,
            files=by_file,
            p=test.p,
            replacement=replacement,
            start=info.start,
            unknown_percent=intake.unknown_percent,
            reasons=dict(intake.left_out),
            caveats=intake.caveats(),
            removed=removed.details(),
        )
