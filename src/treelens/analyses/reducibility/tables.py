"""The tables of the reducibility paper."""

from collections.abc import Iterator

from treelens.analyses.reducibility.plan import PARSERS, setups
from treelens.plan.trials import Setup
from treelens.report.gap_table import gap_table
from treelens.report.run_data import RunData
from treelens.report.score import Score, gap_between
from treelens.report.table import Cell, Table
from treelens.stats.gaps import Gap

_FINDINGS = {
    "leaves": ("Leaf, if under 1.2 times the mean", "leaves_baseline", "all are leaves"),
    "root": ("Root is least reducible", "root_baseline", "a random word"),
    "root_without_punct": ("The same, ignoring punctuation", "root_baseline", "a random word"),
    "direction": ("Parent is less reducible", "direction_baseline", "parent is to the right"),
}
_COVERAGE = ["Language", "Model", "Sentences", "Words"]


def _subsets(run: RunData) -> Iterator[tuple[Setup, str]]:
    for setup in setups(run.layout):
        sizes = {r["subset"]: r["sentences"] for r in run.find(setup, experiment="reducibility")}
        yield setup, "first"
        if sizes["all"] > sizes["first"]:
            yield setup, "all"


def _covered(estimate: Score) -> list[Cell]:
    return [estimate[key.lower()] for key in _COVERAGE]


def reducibility_table1_parsing(run: RunData) -> Table:
    rows: list[list[Cell | Gap]] = []
    exponent = {"exponent": run.settings["reducibility"]["exponent"]}
    for setup, subset in _subsets(run):
        baseline = run.estimate(setup, subset=subset, method="right-chain")
        for side in ("left", "right"):
            if uas := run.estimate(setup, subset=subset, method=f"{side}-chain"):
                rows.append(
                    [f"{side.title()} chain", *_covered(uas), uas, *[None] * 3, uas["windowed"]]
                )
        for parser in sorted(PARSERS, key=lambda entry: entry.name):
            match = exponent if parser.algorithm == "d" else {}
            uas = run.estimate(setup, subset=subset, method=parser.name, **match)
            if uas and baseline:
                gain = gap_between(uas, baseline)
                counts = [uas["fallbacks"], uas["windowed"]]
                rows.append([parser.title, *_covered(uas), uas, gain, *counts])
    columns = ["Parser", *_COVERAGE, "UAS", "Over right chain", "p", "Fallbacks", "Read in parts"]
    return gap_table(columns, rows)


def reducibility_section3_findings(run: RunData) -> Table:
    rows: list[list[Cell | Gap]] = []
    for setup, subset in _subsets(run):
        for metric, (name, baseline_metric, guess) in _FINDINGS.items():
            ours, baseline = (
                run.estimate(setup, subset=subset, metric=name)
                for name in (metric, baseline_metric)
            )
            if ours and baseline:
                gain = gap_between(ours, baseline)
                rows.append([name, *_covered(ours), ours, guess, baseline.value, gain])
    columns = ["Finding", *_COVERAGE, "Accuracy", "Baseline's guess", "Baseline", "Difference", "p"]
    return gap_table(columns, rows)


def reducibility_exponent_sweep(run: RunData) -> Table:
    rows: list[list[Cell]] = []
    for setup in setups(run.layout):
        for row in run.find(setup, experiment="reducibility", method="d"):
            match = {"exponent": row["exponent"]}
            plain, punct = (run.estimate(setup, method=name, **match) for name in ("d", "d-punct"))
            rows.append(
                [f"{row['exponent']:g}", *setup, row["sentences"], row["words"], plain, punct]
            )
    return Table(["Exponent", *_COVERAGE, "UAS", "UAS, reducible punctuation"], rows)
