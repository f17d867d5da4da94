"""Every head's estimated effect, and the means from which a change is made."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from treelens.conventions import Floats
from treelens.errors import Unanswerable, option
from treelens.grammar.terms import Planned
from treelens.interventions.edits import Means, Spot, head_edits
from treelens.interventions.pair_terms import PairTerms
from treelens.models.identity import Head

if TYPE_CHECKING:
    from treelens.models.model import Model

HEADS = Spot("head")


@dataclass(frozen=True)
class Ranking:
    replacement: str
    estimates: Floats
    means: Means

    def best(self, model: "Model") -> list[Head]:
        heads = map(model.info.locate, range(model.info.layers * model.info.heads))
        return sorted(heads, key=lambda head: -self.estimates[head])


def rank_heads(model: "Model", selection: Planned, replacement: str) -> Ranking:
    from treelens.interventions.effects import estimate_effects

    asked = PairTerms(model, selection, replacement == "swap")
    known = {value for value, _ in asked.values}
    if known.isdisjoint(bad_value for _, bad_value in asked.values):
        raise Unanswerable(
            f"every good sentence has the value {' or '.join(sorted(known))}, so there is no mean "
            f"of the other to swap in. Try {option('replacement', 'mean')}."
        )
    means, effects = estimate_effects(model, asked, [HEADS], replacement)
    return Ranking(replacement, effects[HEADS], means)


def exact_margins(
    model: "Model", test: Planned, ranking: Ranking, head_sets: Sequence[Sequence[Head]]
) -> Floats:
    from treelens.interventions.margins import margins_under

    edits = [head_edits(heads, HEADS, ranking.replacement) for heads in head_sets]
    return margins_under(
        model, PairTerms(model, test, ranking.replacement == "swap"), edits, ranking.means
    )
