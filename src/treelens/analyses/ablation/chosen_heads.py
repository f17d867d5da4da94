"""Which heads an ablation removes, and which its controls do."""

import logging
import random
from collections.abc import Sequence

import pandas as pd

from treelens.analyses.heads.run import by_selection_hits
from treelens.errors import TreelensError
from treelens.models.identity import Head, ModelInfo

log = logging.getLogger(__name__)


def top_heads(table: pd.DataFrame, relation: str, top: int) -> list[Head]:
    """By the selection alone, each head in its better direction."""
    if top < 1:
        raise TreelensError(f"at least one head must be removed, not {top}")
    rows = table[table["relation"] == relation]
    if rows.empty:
        known = ", ".join(dict.fromkeys(table["relation"]))
        raise TreelensError(f"the table of heads has no relation {relation!r}. It has: {known}")
    best = by_selection_hits(_with_counts(rows)).drop_duplicates(["layer", "head"]).head(top)
    if best.empty:
        raise TreelensError(f"no head finds any arc of {relation}, so there is none to remove")
    if len(best) < top:
        log.warning("only %d heads find an arc of %s, not %d", len(best), relation, top)
    return [
        (int(layer), int(head)) for layer, head in zip(best["layer"], best["head"], strict=True)
    ]


def _with_counts(rows: pd.DataFrame) -> pd.DataFrame:
    """One relation's rows, with what ranks them; or the reason why they cannot be ranked."""
    if "model" in rows and rows["model"].nunique() > 1:
        raise TreelensError("the table of heads joins several models: keep the rows of one")
    if "selection_arcs" in rows:
        hits = rows["selection_depacc"] * rows["selection_arcs"] / 100
        slack = 0.25 + rows["selection_arcs"] / 10**5
        if "rank" in rows and (abs(hits - hits.round()) > slack).any():
            raise TreelensError(
                "selection_depacc in the table of heads has lost its decimals, so close heads "
                "cannot be told apart: save it with all three, or make it again"
            )
        return rows
    # In an encoder both directions cover the same arcs, so percentages rank as counts do.
    is_encoder = "causal" in rows and rows["causal"].eq(False).all()
    if rows.duplicated(["layer", "head"]).any() and not is_encoder:
        raise TreelensError(
            "the table of heads has no column 'selection_arcs', without which a causal model's two "
            "directions cannot be weighed against each other: make it again"
        )
    return rows.assign(selection_arcs=10**5)


def draw_controls(model: ModelInfo, heads: Sequence[Head], count: int) -> list[list[Head]]:
    """Sets of as many other heads: from the same layers, or the nearest if those run out."""
    others = [model.locate(index) for index in range(model.layers * model.heads)]
    others = [head for head in others if head not in heads]
    if count and len(others) < len(heads):
        raise TreelensError(f"{model.name} has too few other heads for a control: remove fewer")
    generator = random.Random(0)
    controls = []
    for _ in range(count):
        free = generator.sample(others, len(others))
        chosen: list[tuple[int, Head]] = []
        for distance in range(model.depth):
            matched = [layer for layer, _ in chosen]
            for layer, _ in heads:
                if layer in matched:
                    matched.remove(layer)
                elif near := [head for head in free if abs(head[0] - layer) == distance]:
                    chosen.append((layer, near[0]))
                    free.remove(near[0])
        controls.append(sorted(head for _, head in chosen))
    if controls and [layer for layer, _ in controls[0]] != sorted(layer for layer, _ in heads):
        log.warning("a layer has too few other heads, so the controls take some from the nearest")
    return controls
