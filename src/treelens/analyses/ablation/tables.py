"""The table of minimal pairs with and without each relation's heads."""

from treelens.analyses.ablation.plan import pairs, paradigms
from treelens.analyses.heads.chosen import best_for
from treelens.analyses.heads.table_file import heads_of
from treelens.analyses.judge.suites import known_paradigms
from treelens.plan.trials import Pair
from treelens.report.findings import Findings, Statement
from treelens.report.run_data import RunData
from treelens.report.table import Cell, Table, nats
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
    notes, exceeding = [], []
    for pair in pairs(run.layout):
        for paradigm in paradigms(run.layout):
            title = paradigm.replace("_", " ")
            for row in run.find(pair, paradigm=paradigm, metric="not_asked"):
                notes.append(f"For {pair.model} on {title}, {row['note']}")
            for relation in settings["relations"]:
                if values := ablation_values(run, pair, paradigm, relation):
                    match = {"paradigm": paradigm, "relation": relation, "metric": "margin"}
                    (loss,) = run.find(pair, method="difference", **match)
                    exceeding.append(values["ablated exceeds_controls"][0])
                    p = values["ablated p"][0] if "ablated p" in values else None
                    rows.append(
                        [
                            *(pair.model, title, relation, loss["items"], loss["left_out"]),
                            *(_both(values, "intact"), _both(values, "ablated")),
                            nats(loss["value"], loss["low"], loss["high"]),
                            None if p is None else f"{p:.3f}{' *' if exceeding[-1] else ''}",
                        ]
                    )
    note = (
        f"The {settings['top']} best heads of each relation on the selection data, up to "
        f"{settings['controls']} controls, and {settings['scoring']} scoring. Each model has its "
        f"own eligible pairs. {sum(exceeding):.0f} of these {len(rows)} tests exceed their "
        f"controls. Chance alone would give about {LEVEL * len(rows):.1f}, and no single star "
        f"survives a correction for them all unless its p is below {LEVEL / max(len(rows), 1):.4f}."
    )
    if settings["controls"] < ENOUGH_CONTROLS:
        note += f" A verdict takes at least {ENOUGH_CONTROLS} controls, so there is none."
    columns = ["Model", "Paradigm", "Heads of", "Pairs", "Left out", "Intact", "Without them"]
    return Table([*columns, "Change in margin", "p"], rows, " ".join([note, *notes]))


def ablation_heads(run: RunData) -> Table:
    settings = run.settings["ablation"]
    rows: list[list[Cell]] = []
    for pair in pairs(run.layout):
        table = heads_of(run, pair)
        for relation in settings["relations"]:
            heads = best_for(table, relation, settings["top"]).details()
            named = [
                f"{head['layer']}-{head['head']} "
                f"({head.get('depacc', head['selection_depacc']):.0f}{'' if head.get('beats_position') else '†'})"
                for head in heads
            ]
            beating = sum(bool(head.get("beats_position")) for head in heads)
            rows.append([pair.model, relation, beating, ", ".join(named)])
    return Table(["Model", "Relation", "Beat position", "Heads (DepAcc)"], rows)


def _both(values: dict[str, list[float]], method: str) -> str:
    return f"{values[f'{method} accuracy'][0]:.1f} / {values[f'{method} margin'][0]:.2f}"
