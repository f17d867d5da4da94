"""The table of what a few sentences of a new language give."""

from collections.abc import Sequence

from treelens.plan.studies import SMALL_SELECTION
from treelens.plan.trials import Setup
from treelens.report.run_data import RunData
from treelens.report.score import Score, mean_of, value_of
from treelens.report.table import Cell, Table

SOURCES = {"unseen": "Unseen", "alone": "alone", "from": "from the start"}


def few_score(
    run: RunData,
    setups: Sequence[Setup],
    source: str,
    size: int,
    metric: str,
    subset: str = "evaluation",
) -> Score | None:
    match = {"experiment": "few", "fitted": source, "metric": metric, "subset": subset}
    sized = {} if source == "unseen" else {"size": size}
    return mean_of(run.estimate(setup, **match, **sized) for setup in setups)


def few_groups(run: RunData) -> dict[str, list[Setup]]:
    """Each language, and the mean of those that the starting parsers are made from."""
    sources = run.grid.transfer_sources
    others = [setup for setup in run.grid.multilingual if setup not in sources]
    return (
        {run.language_name(p.language): [p] for p in sources}
        | {f"Mean of {len(sources)}": sources}
        | {run.language_name(p.language): [p] for p in others}
    )


def few_sentences_scores(run: RunData) -> Table:
    settings = run.settings["few_sentences"]
    size = min(settings["sizes"], key=lambda size: abs(size - SMALL_SELECTION))
    rows: list[list[Cell]] = []
    for name, setups in few_groups(run).items():
        cells: list[Cell] = []
        for subset in ("evaluation", "held-out"):
            for source in SOURCES:
                uas, las = (few_score(run, setups, source, size, m, subset) for m in ("uas", "las"))
                cells.append(f"{uas.value:.1f} / {las.value:.1f}" if uas and las else None)
        errors = [
            few_score(run, setups, source, size, "calibration_error")
            for source in ("unseen", "from")
        ]
        tested = few_score(run, setups, "unseen", size, "uas")
        covered = [tested.total(key) if tested else None for key in ("sentences", "words")]
        rows.append([name, *cells, *map(value_of, errors), *covered])
    names = [
        title if source == "unseen" else f"{size} {title}" for source, title in SOURCES.items()
    ]
    columns = ["Language", *names, *(f"Held out: {name.lower()}" for name in names)]
    columns += [
        "Calibration, unseen",
        "Calibration, from the start",
        "Test sentences",
        "Test words",
    ]
    note = (
        f"A starting parser has {settings['start_sentences']} sentences of each other language. A "
        f"sample's score is the mean of {settings['samples']}."
    )
    return Table(columns, rows, note)
