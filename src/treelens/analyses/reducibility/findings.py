"""What reducibility says in words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from treelens.analyses.reducibility.plan import PARSERS, setups
from treelens.defaults import REDUCIBILITY_LAYERS
from treelens.report.findings import Caveat, Findings, Statement
from treelens.report.table import Cell, Table, to_text
from treelens.scores.rows import Row

_OTHER_SENTENCES = (
    "each model's vocabulary keeps different sentences, so their reducibility scores are not "
    "comparable; `filter: none` gives all the same"
)


class ReducibilityFindings(Findings):
    def summary(self) -> list[str]:
        titles = {"left-chain": "Left chain", "right-chain": "Right chain"}
        titles |= {parser.name: parser.title for parser in PARSERS if parser.algorithm == "r"}
        rows: list[list[Cell]] = [
            [*setup, title, uas.value, uas["sentences"], uas["words"]]
            for setup in setups(self.layout)
            for method, title in titles.items()
            if (uas := self.estimate(setup, subset="first", method=method))
        ]
        columns = ["language", "model", "reducibility", "UAS", "sentences", "words"]
        return [to_text(Table(columns, rows))]

    def methods(self) -> list[Statement]:
        layers = ", ".join(map(str, self.settings["reducibility"]["layers"] or REDUCIBILITY_LAYERS))
        text = f"Reducibility (Rosa and Mareček, 2019) was measured on layers {layers}."
        return [Statement(text, ["rosa2019"])]

    def caveats(self, rows: Sequence[Row]) -> Iterator[Caveat]:
        yield from super().caveats(rows)
        texts = defaultdict(set)
        for row in rows:
            texts[row["language"], row["subset"]].add(row["text"])

        for (language, _), digests in texts.items():
            if len(digests) > 1:
                yield Caveat(language, _OTHER_SENTENCES)
