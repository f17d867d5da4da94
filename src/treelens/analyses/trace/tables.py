"""A study's tables of the heads behind agreement."""

from treelens.analyses.trace.findings import TraceFindings
from treelens.analyses.trace.record import other_languages
from treelens.analyses.trace.result import CHANGES
from treelens.grammar.kinds import kind_name
from treelens.report.table import Cell, Table, estimate_of

_NAMED_HEADS = 4


def trace_heads(run: TraceFindings) -> Table:
    settings = run.settings["trace"]
    rows: list[list[Cell]] = []
    notes = [CHANGES[settings["replacement"]], "Heads are written layer-head, from 0."]
    for setup in run.grid.setups:
        name = f"{setup.model} in {run.language_name(setup.language)}"
        if cause := run.refusal(setup):
            notes.append(f"{name}: {cause.rstrip('.')}.")
            continue
        (intact,), best = run.accuracies(setup, "intact"), run.accuracies(setup, "best")[-1]
        found, tracking = run.verdicts(setup), run.accuracies(setup, "tracking")
        if not found["traceable"]:
            notes.append(f"{name}: {run.find(setup, metric='traceable')[0]['verdict']}")
            continue
        rows.append(
            [
                *(
                    *setup,
                    kind_name(intact["paradigm"]),
                    ", ".join(best["head"].split()[:_NAMED_HEADS]),
                ),
                *(estimate_of(intact), estimate_of(best), run.median_control(setup).get("value")),
                f"{found['p']:.3f}" if "p" in found else None,
                int(found["turned_by"]) if "turned_by" in found else "none",
                estimate_of(tracking[0]) if tracking else None,
                f"{found['shared']:.0f} ({found['shared_by_chance']:.1f} by chance)"
                if tracking
                else None,
                *(intact["items"], intact["left_out"]),
            ]
        )
    notes.append(
        "“Turned by” is the fewest of the best heads that take accuracy surely below 50%. At most "
        f"the first {settings['pairs']} pairs are used on each side. Each row is tested alone."
    )
    columns = ["Language", "Model", "Agreement", "First heads", "Intact", f"Best {settings['top']}"]
    columns += [
        "Random",
        "p",
        "Turned by",
        "Tracking",
        "Shared",
        "Test pairs",
        "Left out, both sides",
    ]
    return Table(columns, rows, " ".join(notes))


def trace_transfer(run: TraceFindings) -> Table:
    setups = [p for p in run.grid.setups if other_languages(run.layout, p) and not run.refusal(p)]
    languages = list(dict.fromkeys(setup.language for setup in setups))
    rows: list[list[Cell]] = []
    notes = []
    for setup in setups:
        (intact,), own = run.accuracies(setup, "intact"), run.accuracies(setup, "best")[-1]
        moved = run.find(setup, experiment="trace-transfer", method="best", metric="accuracy")
        by_source = {row["source"]: row for row in moved} | {setup.language: own}
        cells = [estimate_of(by_source[code]) if code in by_source else None for code in languages]
        rows.append([*setup, estimate_of(intact), *cells, intact["items"]])
        for row in moved:
            if (row["paradigm"], row["items"]) != (intact["paradigm"], intact["items"]):
                source, target = map(run.language_name, (row["source"], setup.language))
                notes.append(
                    f"{source} on {target} is on {row['items']} pairs of "
                    f"{kind_name(row['paradigm'])}."
                )
    columns = [
        "Language",
        "Model",
        "Intact",
        *(f"{run.language_name(code)} heads" for code in languages),
    ]
    return Table([*columns, "Pairs"], rows, " ".join(notes))
