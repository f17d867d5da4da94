"""What `pairs` made, as text and as a file."""

import json
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

import pandas as pd

from treelens.analyses.pairs.run import Harvest, Record
from treelens.files import PathLike, open_output
from treelens.report.shown import Block, Shown
from treelens.report.table import Cell, Table

_CONTEXT = 24


class AgreementPairs(Shown):
    """`frame` has a row for each pair. `judge`, `trace` and `ablate` take this as it is."""

    def __init__(self, harvest: Harvest) -> None:
        self._harvest = harvest

    @cached_property
    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self._harvest.records)

    def __len__(self) -> int:
        return len(self._harvest.records)

    def __iter__(self) -> Iterator[Record]:
        return iter(self._harvest.records)

    def save(self, path: PathLike) -> None:
        """As JSON lines, with BLiMP's names for the sentences."""
        with open_output(path) as file:
            file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in self)

    def _blocks(self) -> list[Block]:
        harvest = self._harvest
        rows: list[list[Cell]] = []
        for kind, reasons in harvest.left_out.items():
            made = [record for record in self if (record["relation"], record["feature"]) == kind]
            rows.append([*kind, len(made), reasons.total(), example_of(made) if made else None])
        kinds = Table(
            ["Relation", "Feature", "Pairs", "Arcs left out", "Example"],
            rows,
            "An example has the good form, and after a star the bad one.",
        )
        every = sum(harvest.left_out.values(), Counter[str]()).most_common()
        reasons_table = Table(["Arcs", "Left out because"], [[n, reason] for reason, n in every])
        absent: dict[str, list[str]] = {}
        for kind, cause in harvest.absent.items():
            absent.setdefault(cause, []).append(" ".join(kind))
        return [
            f"{len(self):,} pairs from {harvest.sentences:,} sentences ({harvest.words:,} words).",
            kinds,
            reasons_table if every else "",
            "\n".join(
                f"No pairs for {', '.join(names)}: {cause}." for cause, names in absent.items()
            ),
        ]


def example_of(records: list[Record]) -> str:
    """The words around the arc of a short sentence."""
    record = min(records, key=lambda record: abs(len(record["sentence_good"]) - 2 * _CONTEXT))
    text, (start, end) = record["sentence_good"], record["target"]
    first, last = min(start, record["controller"][0]), max(end, record["controller"][1])
    first = 0 if first < _CONTEXT else text.rfind(" ", 0, first - 1) + 1
    last = len(text) if len(text) - last < _CONTEXT else last
    shown = f"{text[first:end]} / *{record['word_bad']}{text[end:last]}"
    return ("… " if first else "") + shown + (" …" if last < len(text) else "")
