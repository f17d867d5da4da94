"""The table of scores through training."""

from treelens.plan.trials import Pair, usual_root
from treelens.report.estimate import value_of
from treelens.report.run_data import RunData, coverage_note
from treelens.report.table import Cell, Table
from treelens.treebank.labels import ANY_RELATION, NON_CLAUSAL

_MOST_RELATIONS = 12


def series_pairs(run: RunData) -> list[Pair]:
    return [pair for pair in run.grid.pairs if run.steps(pair)]


def followed_relations(run: RunData, pair: Pair) -> list[str]:
    """UD's non-clausal relations, or another scheme's commonest."""
    match = {"experiment": "checkpoints", "method": "ensembles", "metric": "depacc"}
    rows = sorted(run.find(pair, step=run.steps(pair)[0], **match), key=lambda row: -row["items"])
    found = [
        r
        for r in dict.fromkeys(row["relation"] for row in rows)
        if r not in (ANY_RELATION, "punct")
    ]
    if run.scheme(pair).modifiable:
        return [relation for relation in NON_CLAUSAL if relation in found]
    return found[:_MOST_RELATIONS]


def checkpoints_scores(run: RunData) -> Table:
    pairs, methods = series_pairs(run), run.grid.curve_methods
    relations = list(dict.fromkeys(r for pair in pairs for r in followed_relations(run, pair)))
    rows: list[list[Cell]] = []
    notes = {}
    for pair in pairs:
        for step in run.steps(pair):
            scores = [run.trees(pair, method, step=step) for method in methods]
            by_relation = [value_of(run.depacc(pair, own, step=step)) for own in relations]
            rows.append([*pair, step, *scores, run.depacc(pair, step=step), *by_relation])
        baselines = [run.chain(pair, "best-chain", usual_root(own), step=step) for own in methods]
        baselines += [run.positional(pair, own, step=step) for own in (None, *relations)]
        rows.append([*pair, "baseline", *map(value_of, baselines)])
        notes[f"{pair.language}: {coverage_note(scores[0])}"] = True
    columns = ["Language", "Model", "Step", *(f"{own.title()} UAS" for own in methods), "DepAcc"]
    return Table([*columns, *relations], rows, " ".join(notes))
