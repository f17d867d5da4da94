"""What `ablate` prints."""

from typing import Any

from treelens.analyses.ablation.run import Ablation, Change, Outcome
from treelens.report.table import Cell, Table, to_text


def describe_ablation(found: Ablation) -> str:
    rows = [
        _outcome("Intact", found.intact),
        _outcome(f"Without the {found.relation} heads", found.ablated),
        *(_outcome(f"Control {n}", control) for n, control in enumerate(found.controls, 1)),
        _change("Without them, less intact", found.difference),
    ]
    if found.over_controls:
        rows.append(_change("Without them, less the controls' mean", found.over_controls))
    by_file: dict[str, Any] = found.files if len(found.files) > 1 else {}
    for name, file in by_file.items():
        rows.append(_outcome(f"{name} ({file['pairs']} pairs), intact", file["intact"]))
        rows.append(_outcome(f"{name}, without the heads", file["ablated"]))
    heads = ", ".join(f"{layer}-{head}" for layer, head in found.heads)
    return "\n".join(
        [
            f"{found.pairs:,} pairs ({found.words:,} words) under {found.scoring} scoring; "
            f"{found.left_out:,} more could not be scored so, and are left out.",
            f"Removed, as layer-head from 0: {heads}.\n",
            to_text(Table(["", "Accuracy", "Margin"], rows)),
            "A control removes as many random heads from the same layers. The margin is in nats.",
            "Brackets hold paired 95% intervals over pairs.\n",
            found.verdict,
        ]
    )


def _outcome(name: str, outcome: Outcome) -> list[Cell]:
    return [name, f"{outcome.accuracy:.1f}", f"{outcome.margin:.2f}"]


def _change(name: str, changes: dict[str, Change]) -> list[Cell]:
    accuracy, margin = changes["accuracy"], changes["margin"]
    return [
        name,
        f"{accuracy.difference:+.1f} [{accuracy.low:.1f}, {accuracy.high:.1f}]",
        f"{margin.difference:+.2f} [{margin.low:.2f}, {margin.high:.2f}]",
    ]
