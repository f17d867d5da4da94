"""Gathering every score into scores.tsv, and the few that the terminal shows."""

import csv
from collections.abc import Iterator, Sequence

from treelens.files import atomic_path, write_text
from treelens.plan.settings import Settings
from treelens.report.run_data import Estimate, RunData
from treelens.report.table import spreadsheet_safe
from treelens.scores.rows import COLUMNS


def collect_scores(settings: Settings, files: Sequence[str], table: str, summary: str) -> None:
    run = RunData(settings, files)
    with atomic_path(table) as scratch, open(scratch, "w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(COLUMNS)
        for row in run.rows:
            cells = (row.get(column, "") for column in COLUMNS)
            writer.writerow(
                round(c, 3) if isinstance(c, float) else spreadsheet_safe(str(c)) for c in cells
            )
    write_text(summary, "\n".join(_summary(run)) + "\n")


def _summary(run: RunData) -> Iterator[str]:
    line = "{:9} {:12} {:18} {:5} {:>5} {:>5} {:>9} {:>6}".format
    yield line("language", "model", "method", "root", "UAS", "LAS", "sentences", "words")
    scores: list[tuple[Estimate | None, Estimate | None]] = []
    for pair in run.grid.pairs:
        scores.append((run.chain(pair, "best-chain"), None))
        scores += [(run.trees(pair, m), run.trees(pair, m, "las")) for m in run.grid.curve_methods]
    for pair in run.grid.reducibility:
        scores.append((run.estimate(pair, subset="first", method="r-punct"), None))
    for uas, las in scores:
        if uas:
            method = uas["method"].replace("r-punct", "reducibility R")
            values = f"{uas.value:.1f}", f"{las.value:.1f}" if las else "-"
            yield line(
                uas["language"],
                uas["model"],
                method,
                uas["root"],
                *values,
                uas["sentences"],
                uas["words"],
            )
    root = run.layout.root
    yield f"\nOpen {root}/report.html. Every score is in {root}/scores.tsv."
    yield f"Tables are in {root}/tables/, figures in {root}/figures/, trees in {root}/trees/."
