"""What `pairs` made, as text and as a file."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from treelens.analyses.pairs.phenomenon import PairRecord
from treelens.analyses.pairs.run import Harvest, describe_causes
from treelens.files import PathLike, open_output, write_json
from treelens.report.shown import Block, Shown, is_document
from treelens.report.table import Cell, Table

_CONTEXT = 24


class TreebankPairs(Shown):
    """`frame` has a row for each pair. `judge`, `trace` and `ablate` take this as it is.

    lexicon: what the forms were taken from; each pair records it too
    left_out: for each kind, how many arcs gave no pair for each reason
    """

    def __init__(self, harvest: Harvest, lexicon: Sequence[str]) -> None:
        self._harvest, self.lexicon, self.left_out = harvest, list(lexicon), harvest.left_out
        self._records = [record | {"lexicon": "; ".join(lexicon)} for record in harvest.records]
        self.frame = pd.DataFrame(self._records)

    def __len__(self) -> int:
        return len(self._records)

    def __iter__(self) -> Iterator[PairRecord]:
        return iter(self._records)

    def save(self, path: PathLike) -> None:
        """As JSON lines, with BLiMP's names for the sentences, unless the name promises a table."""
        suffixes = Path(str(path).lower()).suffixes
        if is_document(path) or {".csv", ".tsv"} & set(suffixes):
            super().save(path)
        elif ".json" in suffixes:
            write_json(path, self._records)
        else:
            with open_output(path) as file:
                file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in self)

    def kinds(self) -> Iterator[tuple[str, int, int, str | None]]:
        """Each kind with its pairs, the arcs that were left out, and an example."""
        for kind, reasons in self.left_out.items():
            made = [record for record in self if record["UID"] == kind]
            yield kind, len(made), reasons.total(), _example_of(made) if made else None

    def _blocks(self) -> list[Block]:
        harvest = self._harvest
        reasons: list[list[Cell]] = [
            [kind if not place else "", count, reason]
            for kind, own in self.left_out.items()
            for place, (reason, count) in enumerate(own.most_common())
        ]
        absent = describe_causes(harvest.absent)
        return [
            f"{len(self):,} pairs from {harvest.sentences:,} sentences ({harvest.words:,} words). "
            f"The lexicon is {'; '.join(self.lexicon)}.",
            Table(
                ["Kind", "Pairs", "Arcs left out", "Example"],
                list(self.kinds()),
                "An example has the good words, and after a star the bad ones.",
            ),
            Table(["Kind", "Arcs", "Left out because"], reasons) if reasons else "",
            "\n".join(["These kinds were not tried.", *absent]) if absent else "",
        ]


def _example_of(records: list[PairRecord]) -> str:
    """The words around the arc of a short sentence."""
    record = min(records, key=lambda record: abs(len(record["sentence_good"]) - 2 * _CONTEXT))
    text, (start, end) = record["sentence_good"], record["target"]
    first, last = min(start, record["controller"][0]), max(end, record["controller"][1])
    if record["phenomenon"] == "order":
        return f"{text[first:last]} / *{record['sentence_bad'][first:last]}"
    first = 0 if first < _CONTEXT else text.rfind(" ", 0, first - 1) + 1
    last = len(text) if len(text) - last < _CONTEXT else last
    shown = f"{text[first:end]} / *{record['word_bad']}{text[end:last]}"
    return ("… " if first else "") + shown + (" …" if last < len(text) else "")
