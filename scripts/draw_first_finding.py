"""The README's picture, from the atlas's German pairs: `draw_first_finding.py RESULTS`."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import treelens

PAIRS = Path(sys.argv[1], "atlas/agreement/de")
MODEL = "google-bert/bert-base-multilingual-uncased"
# The docs hold no treebank's text, so a sentence of our own names the roles.
EXAMPLE = {
    "before": "Der",
    "controller": "Hund",
    "between": "dort",
    "target": "ist",
    "after": "müde.",
}


def subject_pairs(role: str) -> list[dict[str, object]]:
    lines = (PAIRS / f"{role}.jsonl").read_text(encoding="utf-8").splitlines()
    return [pair for pair in map(json.loads, lines) if pair["UID"] == "nsubj_Number"]


options = {"pairs": 100, "scoring": "slot", "path": True, "path_pairs": 40}
traced = treelens.trace(
    subject_pairs("selection"), MODEL, test=subject_pairs("evaluation"), **options
)
(kind,) = traced.kinds
traced.kinds = [replace(kind, route=replace(kind.route, examples=[EXAMPLE]))]
traced.plot(Path(__file__).parent.parent / "docs/figures/causes.png")
