"""The table of scores through training."""

from treelens.plan.score_files import series_setups
from treelens.plan.trials import usual_root
from treelens.report.run_data import coverage_note
from treelens.report.score import value_of
from treelens.report.table import Cell, Table
from treelens.views.checkpoint_queries import CheckpointFindings, followed_relations


def checkpoints_scores(run: CheckpointFindings) -> Table:
    setups, methods = series_setups(run.layout), run.grid.curve_methods
    relations = list(dict.fromkeys(r for setup in setups for r in followed_relations(run, setup)))
    rows: list[list[Cell]] = []
    notes = {}
    for setup in setups:
        for step in run.steps(setup):
            scores = [run.trees(setup, method, step=step) for method in methods]
            by_relation = [
                value_of(run.depacc(setup, relation, step=step)) for relation in relations
            ]
            rows.append([*setup, step, *scores, run.depacc(setup, step=step), *by_relation])
        baselines = [
            run.chain(setup, "best-chain", usual_root(method), step=step) for method in methods
        ]
        baselines += [run.positional(setup, relation, step=step) for relation in (None, *relations)]
        rows.append([*setup, "baseline", *map(value_of, baselines)])
        notes[f"{setup.language}: {coverage_note(scores[0])}"] = True
    columns = [
        "Language",
        "Model",
        "Step",
        *(f"{method.title()} UAS" for method in methods),
        "DepAcc",
    ]
    return Table([*columns, *relations], rows, " ".join(notes))
