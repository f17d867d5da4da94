"""What `ablate` prints."""

from typing import TYPE_CHECKING, Any

from treelens.grammar.intake import describe_convention, describe_left_out
from treelens.interventions.verdict import Outcome
from treelens.report.shown import Block
from treelens.report.table import Cell, Table
from treelens.stats.estimate import Estimate, Nats

if TYPE_CHECKING:
    from treelens.analyses.ablation.run import Ablation


def ablation_blocks(found: "Ablation") -> list[Block]:
    convention = describe_convention(found.scoring, None if found.causal else "word", found.start)
    introduction = (
        f"{found.pairs:,} pairs ({found.words:,} words); {convention}. "
        f"{describe_left_out(found.reasons)}"
    )
    return [introduction, _removed(found), _outcomes(found), found.verdict]


def _removed(found: "Ablation") -> Block:
    how = "set to zero" if found.replacement == "zero" else "replaced by their means"
    if not any("selection_depacc" in head for head in found.removed):
        names = ", ".join(f"{layer}-{head}" for layer, head in found.heads)
        return f"Heads {how}, as layer-head from 0: {names}."
    beats = {True: "yes", False: "no"}
    rows: list[list[Cell]] = [
        [
            f"{head['layer']}-{head['head']}",
            *(head.get(key) for key in ("direction", "selection_depacc", "depacc", "baseline")),
            beats.get(head.get("beats_position")),  # type: ignore[arg-type]
        ]
        for head in found.removed
    ]
    columns = ["Head", "Direction", "Selection DepAcc", "Test DepAcc", "Baseline", "Beats position"]
    return Table(
        columns, rows, f"The heads that are {how}, with their DepAcc for {found.relation}."
    )


def _outcomes(found: "Ablation") -> Table:
    accuracy, margin = (vars(found.difference[key]).values() for key in ("accuracy", "margin"))
    rows: list[list[Cell]] = [
        _row("Intact", found.intact),
        _row("Without the heads", found.ablated),
        ["Difference", Estimate(*accuracy), Nats(*margin)],
    ]
    if controls := sorted(found.controls, key=lambda control: control.margin):
        places = {"most": 0, "median": len(controls) // 2, "least": -1}
        rows += [_row(f"Control with the {name} effect", controls[n]) for name, n in places.items()]
    by_file: dict[str, Any] = found.files if len(found.files) > 1 else {}
    for name, file in by_file.items():
        rows.append(_row(f"{name} ({file['pairs']} pairs), intact", file["intact"]))
        rows.append(_row(f"{name}, without the heads", file["ablated"]))
    note = "The margin is in nats. Brackets hold paired 95% intervals over pairs."
    if controls:
        note = f"{len(controls)} controls each remove as many random heads in each layer. {note}"
    return Table(["", "Accuracy", "Margin"], rows, note)


def _row(name: str, outcome: Outcome) -> list[Cell]:
    return [name, outcome.accuracy, Nats(outcome.margin)]
