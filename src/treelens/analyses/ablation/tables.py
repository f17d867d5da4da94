"""The table of minimal pairs with and without each relation's heads."""

from treelens.analyses.ablation.paradigms import known_paradigms
from treelens.analyses.ablation.plan import pairs, paradigms
from treelens.plan.trials import Pair
from treelens.report.findings import Findings, Statement
from treelens.report.run_data import RunData
from treelens.report.table import Cell, Table


class AblationFindings(Findings):
    def methods(self) -> list[Statement]:
        settings = self.settings["ablation"]
        is_blimp = known_paradigms().keys() & settings["paradigms"]
        source = " (Warstadt et al., 2020)" if is_blimp else ""
        text = (
            f"We zeroed the output of each relation's {settings['top']} best heads and scored "
            f"minimal pairs{source}, against {settings['controls']} sets of random heads from the "
            "same layers."
        )
        return [Statement(text, ["warstadt2020"] if is_blimp else [])]


def ablation_values(
    run: RunData, pair: Pair, paradigm: str, relation: str
) -> dict[str, list[float]]:
    """By method and metric, such as `intact margin`. Empty if no pair could be scored."""
    found: dict[str, list[float]] = {}
    for row in run.find(pair, experiment="ablation", paradigm=paradigm, relation=relation):
        found.setdefault(f"{row['method']} {row['metric']}", []).append(row["value"])
    return found


def ablation_scores(run: RunData) -> Table:
    settings = run.settings["ablation"]
    rows: list[list[Cell]] = []
    for pair in pairs(run.layout):
        for paradigm in paradigms(run.layout):
            found = run.find(pair, experiment="ablation", paradigm=paradigm)
            if not found:
                rows.append(
                    [pair.model, paradigm, 0, *[None] * (2 + 2 * len(settings["relations"]))]
                )
                continue
            cells: list[Cell] = []
            for relation in settings["relations"]:
                values = ablation_values(run, pair, paradigm, relation)
                star = " *" if values["ablated exceeds_controls"][0] else ""
                controls = values["control margin"]
                cells += [
                    _both(values, "ablated") + star,
                    f"{min(controls):.2f} to {max(controls):.2f}",
                ]
            counts = [found[0]["items"], found[0]["left_out"]]
            rows.append(
                [pair.model, paradigm.replace("_", " "), *counts, _both(values, "intact"), *cells]
            )
    columns = [
        name for r in settings["relations"] for name in (f"Without {r}", f"Controls for {r}")
    ]
    note = (
        f"The {settings['top']} best heads of each relation on the selection data, "
        f"{settings['controls']} controls, and {settings['scoring']} scoring. Each model has its "
        "own eligible pairs, so compare within a row. "
        "The stars are not corrected for multiple tests."
    )
    return Table(["Model", "Paradigm", "Pairs", "Left out", "Intact", *columns], rows, note)


def _both(values: dict[str, list[float]], method: str) -> str:
    return f"{values[f'{method} accuracy'][0]:.1f} / {values[f'{method} margin'][0]:.2f}"
