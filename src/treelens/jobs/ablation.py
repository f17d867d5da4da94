"""Rows of scores for one paradigm, without each relation's heads in turn."""

import logging
from collections.abc import Iterator
from typing import Any

from treelens.scores.ablated_heads import top_heads
from treelens.scores.ablation import PairTest
from treelens.scores.frame import read_head_table
from treelens.scores.rows import Row
from treelens.signals.identity import ModelSpec
from treelens.signals.language_model import load_language_model
from treelens.treebank.minimal_pairs import read_pairs

log = logging.getLogger(__name__)


def ablation_rows(
    spec: ModelSpec, heads_file: str, pairs_file: str, settings: dict[str, Any], columns: Row
) -> Iterator[Row]:
    table = read_head_table(heads_file)
    removed = {own: top_heads(table, own, settings["top"]) for own in settings["relations"]}
    files = {pairs_file: read_pairs(pairs_file)}
    test = PairTest(load_language_model(spec), files, settings["scoring"], settings["pairs"])
    if not test.pairs:
        log.warning("no pair of %s can be scored under %s scoring", pairs_file, settings["scoring"])
        return
    for relation, heads in removed.items():
        found = test.ablate(relation, heads, settings["controls"])
        shared = columns | {"experiment": "ablation", "relation": relation, "causal": found.causal}
        shared |= {"items": found.pairs, "sentences": 2 * found.pairs, "words": found.words}
        shared |= {"heads_used": len(heads), "fallbacks": found.left_out, "source": found.scoring}
        for metric in ("accuracy", "margin"):
            own = shared | {"metric": metric}
            yield own | {"method": "intact", "value": getattr(found.intact, metric)}
            note = found.verdict
            yield own | {"method": "ablated", "value": getattr(found.ablated, metric), "note": note}
            for seed, control in enumerate(found.controls):
                yield own | {"method": "control", "seed": seed, "value": getattr(control, metric)}
            for method, changes in (
                ("difference", found.difference),
                ("over-controls", found.over_controls),
            ):
                if change := changes.get(metric):
                    yield own | {
                        "method": method,
                        "value": change.difference,
                        "low": change.low,
                        "high": change.high,
                    }
        yield shared | {
            "metric": "exceeds_controls",
            "method": "ablated",
            "value": float(found.exceeds_controls),
        }
