"""The table of scores through training."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from treelens.analyses.checkpoints.record import series_pairs
from treelens.analyses.trees.queries import TreeQueries
from treelens.plan.trials import Pair, usual_root
from treelens.report.estimate import value_of
from treelens.report.findings import Caveat, Statement
from treelens.report.run_data import coverage_note
from treelens.report.table import Cell, Table
from treelens.scores.rows import Row
from treelens.treebank.labels import ANY_RELATION, NON_CLAUSAL

_MOST_RELATIONS = 12


class CheckpointFindings(TreeQueries):
    def find(self, pair: Pair, **match: Any) -> list[Row]:
        return super().find(pair, **match | {"experiment": "checkpoints"})

    def steps(self, pair: Pair) -> list[int]:
        return list(self.layout.series(pair.model))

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


def followed_relations(run: CheckpointFindings, pair: Pair) -> list[str]:
    """UD's non-clausal relations, or another scheme's commonest."""
    rows = run.find(pair, step=run.steps(pair)[0], method="ensembles", metric="depacc")
    commonest = dict.fromkeys(
        row["relation"] for row in sorted(rows, key=lambda row: -row["items"])
    )
    found = [relation for relation in commonest if relation not in (ANY_RELATION, "punct")]
    if run.scheme(pair).modifiable:
        return [relation for relation in NON_CLAUSAL if relation in found]
    return found[:_MOST_RELATIONS]


def checkpoints_scores(run: CheckpointFindings) -> Table:
    pairs, methods = series_pairs(run.layout), run.grid.curve_methods
    relations = list(dict.fromkeys(r for pair in pairs for r in followed_relations(run, pair)))
    rows: list[list[Cell]] = []
    notes = {}
    for pair in pairs:
        for step in run.steps(pair):
            scores = [run.trees(pair, method, step=step) for method in methods]
            by_relation = [
                value_of(run.depacc(pair, relation, step=step)) for relation in relations
            ]
            rows.append([*pair, step, *scores, run.depacc(pair, step=step), *by_relation])
        baselines = [
            run.chain(pair, "best-chain", usual_root(method), step=step) for method in methods
        ]
        baselines += [run.positional(pair, relation, step=step) for relation in (None, *relations)]
        rows.append([*pair, "baseline", *map(value_of, baselines)])
        notes[f"{pair.language}: {coverage_note(scores[0])}"] = True
    columns = [
        "Language",
        "Model",
        "Step",
        *(f"{method.title()} UAS" for method in methods),
        "DepAcc",
    ]
    return Table([*columns, *relations], rows, " ".join(notes))
