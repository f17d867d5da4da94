"""Finding the scores of training checkpoints among the rows of a run."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from treelens.plan.trials import Setup
from treelens.report.findings import Caveat, Measure, Statement
from treelens.report.score import Score
from treelens.scores.rows import Row, replicates_of
from treelens.treebank.labels import ANY_RELATION, NON_CLAUSAL
from treelens.views.tree_queries import TreeQueries

_MOST_RELATIONS = 12


class CheckpointFindings(TreeQueries):
    def find(self, setup: Setup, **match: Any) -> list[Row]:
        return super().find(setup, **match | {"experiment": "checkpoints"})

    def steps(self, setup: Setup) -> list[int]:
        return list(self.layout.series(setup.model))

    def caveats(self, rows: Sequence[Row]) -> Iterator[Caveat]:
        yield from super().caveats(rows)
        steps = defaultdict(set)
        for row in rows:
            steps[row["model"], row["weights"]].add(row["step"])
        for (model, _), alike in steps.items():
            if len(alike) > 1:
                named = " and ".join(map(str, sorted(alike)))
                yield Caveat(model, f"the checkpoints of steps {named} have the same weights")

    def methods(self) -> list[Statement]:
        return [Statement("For training checkpoints, heads were selected anew at each step.")]

    def measures(self) -> Iterator[Measure]:
        method = "weighted" if "weighted" in self.grid.methods else "ensembles"
        for setup in self.grid.setups:
            for row in self.find(setup, method=method, metric="uas"):
                score = Score(row["value"], [row], replicates_of(row))
                yield Measure(setup, "words with the right parent (UAS)", score, row["step"])


def followed_relations(run: CheckpointFindings, setup: Setup) -> list[str]:
    """UD's non-clausal relations, or another scheme's commonest."""
    rows = run.find(setup, step=run.steps(setup)[0], method="ensembles", metric="depacc")
    commonest = dict.fromkeys(
        row["relation"] for row in sorted(rows, key=lambda row: -row["items"])
    )
    relations = [relation for relation in commonest if relation not in (ANY_RELATION, "punct")]
    if run.scheme(setup).modifiable:
        return [relation for relation in NON_CLAUSAL if relation in relations]
    return relations[:_MOST_RELATIONS]
