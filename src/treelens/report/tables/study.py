"""The tables of a study of one's own: models against each other and against their controls."""

from collections.abc import Iterator
from itertools import combinations

import pandas as pd

from treelens.plan.trials import Pair, usual_root
from treelens.report.estimate import Estimate, compare, difference, is_tie, value_of
from treelens.report.heads import HEAD_COLUMNS, head_cells
from treelens.report.run_data import RunData
from treelens.report.table import Cell, Table
from treelens.scores.head_table import by_selection_hits

_NAMES = ["Language", "Test set", "Model"]
_COVERAGE = ["Sentences", "Words"]
_SHOWN_RELATIONS = 12


def _tested(run: RunData) -> Iterator[tuple[Pair, str]]:
    for language in run.grid.languages:
        for test in run.grid.tests(language):
            yield from ((pair, test) for pair in run.grid.pairs if pair.language == language)


def _covered(estimate: Estimate) -> list[Cell]:
    return [estimate["sentences"], estimate["words"]]


def study_trees(run: RunData) -> Table:
    controls = run.settings["controls"]
    rows: list[list[Cell]] = []
    for pair, test in _tested(run):
        for method in run.grid.methods:
            uas, las = (run.trees(pair, method, metric, test=test) for metric in ("uas", "las"))
            baselines = [run.chain(pair, "best-chain", usual_root(method), test=test)]
            baselines += [run.trees(run.control(pair, own), method, test=test) for own in controls]
            if uas:
                named = [pair.language, test, pair.model, method, uas["root"], uas["selected"]]
                rows.append([*named, uas, las, *map(value_of, baselines), *_covered(uas)])
    columns = [*_NAMES, "Method", "Root", "Selected on", "UAS", "LAS", "Chain UAS"]
    return Table([*columns, *(f"{name.title()} UAS" for name in controls), *_COVERAGE], rows)


def study_depacc(run: RunData) -> Table:
    controls = run.settings["controls"]
    rows: list[list[Cell]] = []
    notes = {}
    for pair, test in _tested(run):
        ours, baseline = run.depacc(pair, test=test), run.positional(pair, test=test)
        if ours and baseline:
            named = [pair.language, test, pair.model, "yes" if ours["causal"] else "no"]
            others = [value_of(run.depacc(run.control(pair, own), test=test)) for own in controls]
            scores = [ours, baseline.value, difference(ours, baseline), *others]
            rows.append([*named, ours["relations"], *scores, *_covered(ours)])
            group = "the non-clausal relations of UD with the three modifications"
            if ours["scheme"] != "modified":
                group = "the relations that have 1% of the selection's arcs, without punctuation"
            notes[f"For {pair.language} the mean is over {group}."] = True
    columns = [*_NAMES, "Causal", "Relations", "DepAcc", "Baseline", "Gain"]
    return Table([*columns, *map(str.title, controls), *_COVERAGE], rows, " ".join(notes))


def study_differences(run: RunData) -> Table:
    rows: list[list[Cell]] = []
    for (a, test), (b, other_test) in combinations(_tested(run), 2):
        if (a.language, test) != (b.language, other_test):
            continue
        measures = {
            f"{method} {metric.upper()}": [
                run.trees(own, method, metric, test=test) for own in (a, b)
            ]
            for method in run.grid.methods
            for metric in ("uas", "las")
        }
        measures["DepAcc over its baseline"] = [_gain(run, own, test) for own in (a, b)]
        for name, (first, second) in measures.items():
            if first and second:
                gap = difference(first, second)
                better = "tie" if is_tie(gap) else a.model if gap.value > 0 else b.model
                named = [a.language, test, a.model, b.model, name]
                rows.append([*named, *compare(first, second), better, *_covered(first)])
    columns = ["Language", "Test set", "Model A", "Model B", "Score", "A", "B", "Difference", "p"]
    return Table([*columns, "Better", *_COVERAGE], rows)


def _gain(run: RunData, pair: Pair, test: str) -> Estimate | None:
    ours, baseline = run.depacc(pair, test=test), run.positional(pair, test=test)
    return difference(ours, baseline) if ours and baseline else None


def commonest_best_heads(heads: pd.DataFrame, count: int) -> pd.DataFrame:
    """The best head of each of the selection's commonest relations, punctuation apart."""
    arcs = heads.drop_duplicates(["relation", "direction"]).groupby("relation")["selection_arcs"]
    best = by_selection_hits(heads).drop_duplicates("relation").set_index("relation", drop=False)
    order = arcs.sum().sort_values(ascending=False, kind="stable").index
    return best.loc[[name for name in order if name != "punct" and name in best.index][:count]]


def study_heads(run: RunData) -> Table:
    rows: list[list[Cell]] = []
    notes = {}
    for pair in run.grid.pairs:
        for row in commonest_best_heads(run.heads(pair), _SHOWN_RELATIONS).to_dict("records"):
            place = [row[key] for key in ("relation", "direction", "layer", "head")]
            rows.append([*pair, *place, *head_cells(row)])
            notes[f"{pair.language}: {row['sentences']:,} sentences, {row['words']:,} words"] = True
    rows.sort(key=lambda row: (run.grid.languages.index(str(row[0])), row[2]))
    columns = ["Language", "Model", "Relation", "Direction", "Layer", "Head", *HEAD_COLUMNS]
    note = f"Scored on {'; '.join(notes)}. Every head is in {run.layout.root}/heads/."
    return Table(columns, rows, note)
