"""The report's grid of relations by models, and what lies behind each cell."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import pandas as pd

from treelens.head_ranking.ranking import by_selection_hits, commonest_best_heads, with_enough_arcs
from treelens.parsing.arcs.depacc import Arcs, group_arcs
from treelens.plan.trials import EVALUATION, Setup
from treelens.report.arc_layout import is_right_to_left
from treelens.report.run_data import RunData
from treelens.signals.word_attention import peaks_of, widen
from treelens.store.attention_store import AttentionStore
from treelens.treebank.reader import read_treebank
from treelens.treebank.sentence import Sentence

_RELATIONS_OF_EACH, _HEADS_OF_EACH = 14, 5
_EXAMPLE_WORDS, _MOST_CELLS = 10, 500
_SHOWN = (
    *("layer", "head", "direction", "depacc", "low", "high"),
    *("arcs", "baseline", "beats_position", "tag_baseline", "beats_tags", "hard_depacc"),
)


def head_grid(run: RunData) -> dict[str, Any]:
    tables = {setup: run.head_table(setup) for setup in run.grid.setups}
    common = (commonest_best_heads(table, _RELATIONS_OF_EACH).index for table in tables.values())
    relations = [name for name, _ in Counter(r for ranked in common for r in ranked).most_common()]
    if run.grid.is_large:  # so that the page stays small; the tables have every relation
        subjects = [name for name in ("nsubj", "subj") if name in relations]
        relations = list(dict.fromkeys([*subjects, *relations]))[
            : max(4, _MOST_CELLS // len(tables))
        ]
    columns = [
        {
            "language": run.language_name(setup.language),
            "causal": bool(table["causal"].iloc[0]),
            "model": setup.model,
            "cells": _cells(run, setup, table, relations),
        }
        for setup, table in tables.items()
    ]
    return {"relations": relations, "columns": columns}


def _cells(run: RunData, setup: Setup, heads: pd.DataFrame, relations: list[str]) -> dict[str, Any]:
    sentences = read_treebank(run.layout.treebank(setup.language, EVALUATION))
    store = AttentionStore(
        run.layout.store(setup, EVALUATION), [sentence.words for sentence in sentences]
    )
    label = run.scheme(setup).label
    arcs = group_arcs(sentences, lambda name: [label(name)])
    cells = {}
    for relation in relations:
        rows = with_enough_arcs(heads[heads["relation"] == relation])
        ranked = by_selection_hits(rows).head(_HEADS_OF_EACH).to_dict("records")
        if not ranked or not ranked[0]["arcs"]:
            continue
        best = ranked[0]
        grid = rows[rows["direction"] == best["direction"]].pivot(
            index="layer", columns="head", values="depacc"
        )
        visible = arcs[relation].visible(best["direction"], store.model.causal)
        cells[relation] = {
            "id": cell_id(setup, relation),
            "heads": [
                {key: None if pd.isna(row[key]) else row[key] for key in _SHOWN}
                for row in ranked
                if row["arcs"]
            ],
            "layers": grid.index.tolist(),
            "map": grid.round().astype(int).to_numpy().tolist(),
            "examples": _examples(sentences, store, visible, best),
        }
    return cells


def _examples(
    sentences: Sequence[Sentence], store: AttentionStore, arcs: Arcs, head: dict[str, Any]
) -> dict[str, dict[str, Any]]:
    """A `hit` and a `miss`, where the head has them, in sentences of readable length."""
    lengths = [covered.words for covered in store.coverage]
    index = store.model.index(head["layer"], head["head"])
    wanted = {"hit"} if head["depacc"] == 100 else {"hit", "miss"} if head["depacc"] else {"miss"}
    examples: dict[str, dict[str, Any]] = {}
    for arc in sorted(
        range(arcs.size), key=lambda n: abs(lengths[arcs.sentence[n]] - _EXAMPLE_WORDS)
    ):
        number = int(arcs.sentence[arc])
        reader, target = (int(ends[arc]) for ends in arcs.cells(head["direction"]))
        attention, words = store[number].between, sentences[number].words
        example = {
            "words": words,
            "rtl": is_right_to_left(words),
            "reader": reader,
            "target": target,
        }
        example["shares"] = (100 * widen(attention[index, reader])).round().astype(int).tolist()
        examples.setdefault(
            "hit" if peaks_of(attention)[index, reader] == target else "miss", example
        )
        if examples.keys() >= wanted:
            break
    return examples


def cell_id(setup: Setup, relation: str) -> str:
    return f"heads-{setup.language}-{setup.model}-{relation}"
