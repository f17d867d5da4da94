"""The tables of a study of one's own: models against each other and against their controls."""

from collections.abc import Iterator
from itertools import combinations

from treelens.analyses.trees.queries import TreeQueries
from treelens.plan.trials import Pair, usual_root
from treelens.report.estimate import Estimate, compare, difference, is_tie, value_of
from treelens.report.table import Cell, Table

_NAMES = ["Language", "Test set", "Model"]
_COVERAGE = ["Sentences", "Words"]


def _tested(run: TreeQueries) -> Iterator[tuple[Pair, str]]:
    for language in run.grid.languages:
        for test in run.grid.tests(language):
            yield from ((pair, test) for pair in run.grid.pairs if pair.language == language)


def _covered(estimate: Estimate) -> list[Cell]:
    return [estimate["sentences"], estimate["words"]]


def study_trees(run: TreeQueries) -> Table:
    controls = run.settings["controls"]
    rows: list[list[Cell]] = []
    for pair, test in _tested(run):
        for method in run.grid.methods:
            uas, las = (run.trees(pair, method, metric, test=test) for metric in ("uas", "las"))
            baselines = [run.chain(pair, "best-chain", usual_root(method), test=test)]
            baselines += [
                run.trees(run.control(pair, name), method, test=test) for name in controls
            ]
            if uas:
                named = [pair.language, test, pair.model, method, uas["root"], uas["selected"]]
                rows.append([*named, uas, las, *map(value_of, baselines), *_covered(uas)])
    columns = [*_NAMES, "Method", "Root", "Selected on", "UAS", "LAS", "Chain UAS"]
    return Table([*columns, *(f"{name.title()} UAS" for name in controls), *_COVERAGE], rows)


def study_depacc(run: TreeQueries) -> Table:
    controls = run.settings["controls"]
    rows: list[list[Cell]] = []
    notes = {}
    for pair, test in _tested(run):
        ours, baseline = run.depacc(pair, test=test), run.positional(pair, test=test)
        if ours and baseline:
            named = [pair.language, test, pair.model, "yes" if ours["causal"] else "no"]
            others = [value_of(run.depacc(run.control(pair, name), test=test)) for name in controls]
            scores = [ours, baseline.value, difference(ours, baseline), *others]
            rows.append([*named, ours["relations"], *scores, *_covered(ours)])
            group = "the non-clausal relations of UD with the three modifications"
            if ours["scheme"] != "modified":
                group = "the relations that have 1% of the selection's arcs, without punctuation"
            notes[f"For {pair.language} the mean is over {group}."] = True
    columns = [*_NAMES, "Causal", "Relations", "DepAcc", "Baseline", "Gain"]
    return Table([*columns, *map(str.title, controls), *_COVERAGE], rows, " ".join(notes))


def study_differences(run: TreeQueries) -> Table:
    rows: list[list[Cell]] = []
    for (a, test), (b, other_test) in combinations(_tested(run), 2):
        if (a.language, test) != (b.language, other_test):
            continue
        measures = {
            f"{method} {metric.upper()}": [
                run.trees(side, method, metric, test=test) for side in (a, b)
            ]
            for method in run.grid.methods
            for metric in ("uas", "las")
        }
        measures["DepAcc over its baseline"] = [_gain(run, side, test) for side in (a, b)]
        for name, (first, second) in measures.items():
            if first and second:
                gap = difference(first, second)
                better = "tie" if is_tie(gap) else a.model if gap.value > 0 else b.model
                named = [a.language, test, a.model, b.model, name]
                rows.append([*named, *compare(first, second), better, *_covered(first)])
    columns = ["Language", "Test set", "Model A", "Model B", "Score", "A", "B", "Difference", "p"]
    return Table([*columns, "Better", *_COVERAGE], rows)


def _gain(run: TreeQueries, pair: Pair, test: str) -> Estimate | None:
    ours, baseline = run.depacc(pair, test=test), run.positional(pair, test=test)
    return difference(ours, baseline) if ours and baseline else None
