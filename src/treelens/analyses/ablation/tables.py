"""The table of minimal pairs with and without each relation's heads."""

from itertools import product

from treelens.analyses.ablation.plan import paradigms, setups
from treelens.grammar.suites import known_paradigms
from treelens.head_ranking.chosen import best_for
from treelens.plan.trials import Setup
from treelens.report.findings import Findings, Statement
from treelens.report.run_data import RunData
from treelens.report.table import Cell, Table
from treelens.stats.controls import ENOUGH_CONTROLS
from treelens.stats.gaps import LEVEL


class AblationFindings(Findings):
    def methods(self) -> list[Statement]:
        settings = self.settings["ablation"]
        is_blimp = known_paradigms().keys() & settings["paradigms"]
        source = " (Warstadt et al., 2020)" if is_blimp else ""
        text = (
            f"We replaced the output of the {settings['top']} heads with the highest DepAcc for "
            f"each relation by {'zero' if settings['replacement'] == 'zero' else 'its mean'}, and "
            f"scored minimal pairs{source}. A permutation test ranked the loss of margin among "
            f"those of up to {settings['controls']} random sets with as many heads in each layer."
        )
        return [Statement(text, ["warstadt2020"] if is_blimp else [])]


def ablation_values(
    run: RunData, setup: Setup, paradigm: str, relation: str
) -> dict[str, list[float]]:
    """By method and metric, such as `intact margin`. Empty if no pair could be scored."""
    values: dict[str, list[float]] = {}
    for row in run.find(setup, experiment="ablation", paradigm=paradigm, relation=relation):
        values.setdefault(f"{row['method']} {row['metric']}", []).append(row["value"])
    return values


def ablation_scores(run: RunData) -> Table:
    settings = run.settings["ablation"]
    relations = settings["relations"]
    rows: list[list[Cell]] = []
    notes, exceeding = [], []
    for setup, paradigm in product(setups(run.layout), paradigms(run.layout)):
        title = paradigm.replace("_", " ")
        first, *_ = run.find(setup, experiment="ablation", paradigm=paradigm)
        if first["metric"] == "not_asked":
            notes.append(f"For {setup.model} on {title}, {first['note']}")
            rows.append([setup.model, title, 0, *[None] * (2 + 3 * len(relations))])
            continue
        cells: list[Cell] = []
        for relation in relations:
            values = ablation_values(run, setup, paradigm, relation)
            exceeding.append(values["ablated exceeds_controls"][0])
            controls = values.get("control margin")
            cells += [
                _both(values, "ablated") + (" *" if exceeding[-1] else ""),
                f"{min(controls):.2f} to {max(controls):.2f}" if controls else None,
                f"{values['ablated p'][0]:.3f}" if controls else None,
            ]
        counts = [first["items"], first["left_out"]]
        rows.append([setup.model, title, *counts, _both(values, "intact"), *cells])
    note = (
        f"The {settings['top']} best heads of each relation on the selection data, up to "
        f"{settings['controls']} controls, and {settings['scoring']} scoring. Each model has its "
        f"own eligible pairs. Of these {len(exceeding)} tests, {sum(exceeding):.0f} have a star, "
        f"where chance alone would give about {LEVEL * len(exceeding):.1f}. The stars are not "
        "corrected for their number, so read their pattern and not a single one."
    )
    if settings["controls"] < ENOUGH_CONTROLS:
        note += f" A verdict takes at least {ENOUGH_CONTROLS} controls, so there is none."
    titles = [
        f"{part} {name}" for name in relations for part in ("Without", "Controls for", "p for")
    ]
    columns = ["Model", "Paradigm", "Pairs", "Left out", "Intact", *titles]
    return Table(columns, rows, " ".join([note, *notes]))


def ablation_heads(run: RunData) -> Table:
    settings = run.settings["ablation"]
    rows: list[list[Cell]] = []
    for setup in setups(run.layout):
        table = run.head_table(setup)
        for relation in settings["relations"]:
            heads = best_for(table, relation, settings["top"]).details()
            named = list(map(_named, heads))
            beating = sum(bool(head.get("beats_position")) for head in heads)
            rows.append([setup.model, relation, beating, ", ".join(named)])
    return Table(["Model", "Relation", "Beat position", "Heads (DepAcc)"], rows)


def _named(head: dict) -> str:
    depacc = head.get("depacc", head["selection_depacc"])
    dagger = "" if head.get("beats_position") else "†"
    return f"{head['layer']}-{head['head']} ({depacc:.0f}{dagger})"


def _both(values: dict[str, list[float]], method: str) -> str:
    return f"{values[f'{method} accuracy'][0]:.1f} / {values[f'{method} margin'][0]:.2f}"
