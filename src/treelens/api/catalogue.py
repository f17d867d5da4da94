"""Which treebanks there are."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from treelens.options.declaring import with_keywords
from treelens.report.shown import Block, Shown
from treelens.report.table import Cell, Table
from treelens.treebank.catalogue import (
    RELEASE,
    UdTreebank,
    catalogue,
    find_treebank,
    treebanks_named,
)

_QUESTIONS = (
    "trees: can trees be read from a model? heads: do single heads track a relation? judge: does "
    "it get the grammar right? trace: which heads make it do so?"
)


class Treebanks(Shown):
    """`frame` has a row for each treebank. `splits` maps each split to its sentences."""

    def __init__(self, treebanks: list[UdTreebank]) -> None:
        self._treebanks = treebanks
        self.frame = pd.DataFrame(self.to_json())

    def __len__(self) -> int:
        return len(self._treebanks)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self.to_json())

    def to_json(self) -> list[dict[str, Any]]:
        return [
            {
                "treebank": treebank.name,
                "language": treebank.language,
                "code": treebank.code,
                "family": treebank.family,
                "licence": treebank.licence,
                "release": RELEASE,
                "splits": {name: split.sentences for name, split in treebank.splits.items()},
                "text": treebank.has_text,
                "lemmas": treebank.has_lemmas,
                "features": treebank.has_features,
                "questions": treebank.questions,
                "default": treebank == find_treebank(treebank.language),
            }
            for treebank in self._treebanks
        ]

    def _blocks(self) -> list[Block]:
        rows: list[list[Cell]] = []
        for treebank, row in zip(self._treebanks, self, strict=True):
            lacking = [name for name in ("text", "lemmas", "features") if not row[name]]
            why_none = "none: too small" if treebank.has_text else "none: text withheld"
            rows.append(
                [
                    treebank.name + " *" * row["default"],
                    treebank.code,
                    treebank.family,
                    *map(row["splits"].get, ("train", "dev", "test")),
                    ", ".join(lacking) or None,
                    treebank.licence + ("" if treebank.is_commercial else " (non-commercial)"),
                    ", ".join(treebank.questions) or why_none,
                ]
            )
        columns = ["Treebank", "Code", "Family", "Train", "Dev", "Test", "Lacks", "Licence"]
        note = f"Sentences in UD {RELEASE[1:]}. A star marks a language's default. {_QUESTIONS}"
        return [Table([*columns, "Questions"], rows, note)]


@with_keywords
def treebanks(query: str | None = None) -> Treebanks:
    """UD's treebanks: all, or those of a language, a code, a family or a part of a name."""
    wanted = (query or "").strip().casefold().removeprefix("ud:")
    partly = [
        treebank
        for treebank in catalogue().values()
        if wanted in f"{treebank.name} {treebank.language} {treebank.family}".casefold()
    ]
    # The last of these refuses the name, and says which are close.
    return Treebanks(treebanks_named(wanted) or partly or [find_treebank(wanted)])
