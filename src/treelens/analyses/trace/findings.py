"""What tracing says in words."""

from collections.abc import Iterator, Sequence

from treelens.analyses.pairs.findings import kind_name
from treelens.plan.trials import Pair
from treelens.report.answers import Answer, as_summary, mark_of, unanswered
from treelens.report.findings import Caveat, Findings, Statement
from treelens.scores.rows import Row

_CHANGES = {
    "swap": "shifted by its mean under the wrong value less its mean under the right one",
    "mean": "replaced by its mean",
    "zero": "set to zero",
}


class TraceFindings(Findings):
    def accuracies(self, pair: Pair, method: str) -> list[Row]:
        return self.find(pair, experiment="trace", method=method, metric="accuracy")

    def verdicts(self, pair: Pair) -> dict[str, float]:
        return {
            row["metric"]: row["value"]
            for row in self.find(pair, method="verdict", experiment="trace")
        }

    def refusal(self, pair: Pair) -> str | None:
        return next(
            (row["note"] for row in self.find(pair, experiment="trace", metric="not_asked")), None
        )

    def median_control(self, pair: Pair) -> Row:
        controls = sorted(self.accuracies(pair, "control"), key=lambda row: row["value"])
        return controls[len(controls) // 2] if controls else Row()

    def answers(self) -> Iterator[Answer]:
        for pair in self.grid.pairs:
            if cause := self.refusal(pair):
                yield unanswered("causes", pair, cause)
                continue
            (intact,), best = self.accuracies(pair, "intact"), self.accuracies(pair, "best")[-1]
            count = best["heads_used"]
            marks = [mark_of("intact", intact), mark_of(f"{count} best", best)]
            if control := self.median_control(pair):
                marks.append(mark_of(f"{count} random", control, True))
            marks += [
                mark_of(f"{row['heads_used']} tracking", row, True)
                for row in self.accuracies(pair, "tracking")
            ]
            scale = f"accuracy on {kind_name(intact['paradigm'])}"
            yield Answer("causes", pair, self._sentence(pair, count), scale, marks, "trace_heads")

    def _sentence(self, pair: Pair, count: int) -> str:
        found = self.verdicts(pair)
        if not found["traceable"]:
            return self.find(pair, experiment="trace", metric="traceable")[0]["verdict"]
        if turned_by := int(found.get("turned_by", 0)):
            sentence = (
                f"Changing {'one head' if turned_by == 1 else f'{turned_by} heads'} turns its "
                "choice"
            )
        else:
            sentence = f"No set of up to {count} heads surely turns its choice"
        if turned_by and not found["exceeds_controls"]:
            sentence += ", though random heads are not ruled out"
        if "shared" in found:
            sentence += (
                f"; {found['shared']:.0f} of the best {count} are among those that track the "
                "relation"
            )
        return f"{sentence}."

    def summary(self) -> list[str]:
        return as_summary(self.answers(), self.language_name)

    def methods(self) -> list[Statement]:
        if all(map(self.refusal, self.grid.pairs)):
            return []
        settings = self.settings["trace"]
        text = (
            "To find the heads behind agreement, a head's output was "
            f"{_CHANGES[settings['replacement']]}, at the positions that predict the agreeing "
            f"word. Heads were ranked by attribution patching on at most {settings['pairs']} pairs "
            f"of the selection treebank, and the best {settings['top']} were measured exactly on "
            "as many of the test treebank, in a permutation test against up to "
            f"{settings['controls']} random sets with as many heads in each layer."
        )
        return [Statement(text)]

    def caveats(self, rows: Sequence[Row]) -> Iterator[Caveat]:
        yield from self.stated_caveats(rows)
