"""The explorer: one offline page of trees, with the attention behind their arcs."""

import base64
import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from treelens.arcs.scorer import HeadReader
from treelens.parsers.fitted_parser import FittedParser
from treelens.report.arc_layout import arc_levels, is_right_to_left
from treelens.report.table import LATEX_ESCAPES
from treelens.report.templating import render_template
from treelens.signals.word_attention import WordAttention, widen
from treelens.treebank.labels import universal
from treelens.treebank.sentence import Sentence

HEADS_PER_ARC = 3


class Explorer:
    def __init__(self, title: str, sentences: Sequence[Sentence], attention_mb: float) -> None:
        self._title = title
        self._budget = attention_mb * 1e6
        self._sizes: dict[int, int] = {}
        self._has_parser = False
        self._entries: list[dict[str, Any]] = [
            {
                "id": sentence.comment("sent_id") or str(number),
                "words": sentence.words,
                "rtl": is_right_to_left(sentence.words),
                "gold": _arcs(sentence) if sentence.has_tree else None,
                "reducibility": _numbers(sentence, "Reducibility"),
            }
            for number, sentence in enumerate(sentences, 1)
        ]

    def add_prediction(self, number: int, tree: Sentence) -> None:
        entry = self._entries[number]
        entry["predicted"] = _arcs(tree)
        entry["reducibility"] = entry["reducibility"] or _numbers(tree, "Reducibility")
        if gold := entry["gold"]:
            columns = zip(gold["heads"], tree.heads, gold["labels"], tree.labels, strict=True)
            entry["errors"] = [
                "head" if a != b else "label" if universal(x) != universal(y) else ""
                for a, b, x, y in columns
            ]

    def add_heads(self, number: int, tree: Sentence, features: Any, parser: FittedParser) -> None:
        """Embed the heads behind each arc. Over the budget, later sentences lose their maps."""
        if not isinstance(parser.scorer, HeadReader):
            return
        self._has_parser = True
        attention = features if isinstance(features, WordAttention) else features[0]
        behind = [
            parser.scorer.behind(features, word, head - 1, label)[:HEADS_PER_ARC] if head else []
            for word, (head, label) in enumerate(zip(tree.heads, tree.labels, strict=True))
        ]
        names = {
            head: "{}-{}".format(*parser.model.locate(head)) for own in behind for head, _ in own
        }
        entry = self._entries[number]
        entry["behind"] = [[(names[head], direction) for head, direction in own] for own in behind]
        size = len(names) * len(attention) ** 2 * 4 // 3
        if size > self._budget:
            return
        entry["maps"] = {name: _pack(attention, head) for head, name in names.items()}
        self._sizes[number] = size
        while sum(self._sizes.values()) > self._budget:
            last = max(self._sizes)
            del self._sizes[last], self._entries[last]["maps"]

    def attention_note(self) -> str:
        if not self._has_parser:
            return "Give --parser to see the heads behind each arc."
        return (
            f"Heat maps are embedded for {len(self._sizes):,} of {len(self._entries):,} sentences, "
            f"within a limit of {self._budget / 1e6:g} MB (--attention-mb)."
        )

    def render(self) -> str:
        data = {"sentences": self._entries, "latex": LATEX_ESCAPES}
        return render_template(
            "explorer.html", title=self._title, note=self.attention_note(), data=data
        )


def _arcs(tree: Sentence) -> dict[str, Any]:
    arcs = {"heads": tree.heads, "labels": tree.labels, "levels": arc_levels(tree.heads)}
    return arcs | {"confidence": _numbers(tree, "Confidence")}


def _numbers(sentence: Sentence, key: str) -> list[float] | None:
    with suppress(ValueError):
        numbers = [float(value or "") for value in sentence.misc(key)]
        return numbers if all(map(math.isfinite, numbers)) else None
    return None


def _pack(attention: WordAttention, head: int) -> str:
    levels = np.rint(255 * widen(attention.between[head]).clip(0, 1)).astype(np.uint8)
    return base64.b64encode(levels.tobytes()).decode()
