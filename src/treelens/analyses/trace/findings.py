"""What tracing says in words."""

from collections.abc import Iterator, Sequence

from treelens.grammar.kinds import kind_name
from treelens.plan.analysis import all_analyses
from treelens.plan.trials import Setup
from treelens.report.answers import Answer, Mark, as_summary, unanswered
from treelens.report.findings import Caveat, Findings, Statement
from treelens.report.table import estimate_of
from treelens.scores.rows import Row

_CHANGES = {
    "swap": "shifted by its mean under the wrong value less its mean under the right one",
    "mean": "replaced by its mean",
    "zero": "set to zero",
}


class TraceFindings(Findings):
    def accuracies(self, setup: Setup, method: str) -> list[Row]:
        return self.find(setup, experiment="trace", method=method, metric="accuracy")

    def verdicts(self, setup: Setup) -> dict[str, float]:
        return {
            row["metric"]: row["value"]
            for row in self.find(setup, method="verdict", experiment="trace")
        }

    def refusal(self, setup: Setup) -> str | None:
        return next(
            (row["note"] for row in self.find(setup, experiment="trace", metric="not_asked")), None
        )

    def median_control(self, setup: Setup) -> Row:
        controls = sorted(self.accuracies(setup, "control"), key=lambda row: row["value"])
        return controls[len(controls) // 2] if controls else Row()

    def answers(self) -> Iterator[Answer]:
        for setup in self.grid.setups:
            if cause := self.refusal(setup):
                yield unanswered(setup, cause)
                continue
            (intact,), best = self.accuracies(setup, "intact"), self.accuracies(setup, "best")[-1]
            count = best["heads_used"]
            marks = [Mark("intact", estimate_of(intact)), Mark(f"{count} best", estimate_of(best))]
            if control := self.median_control(setup):
                marks.append(Mark(f"{count} random", estimate_of(control), True))
            marks += [
                Mark(f"{row['heads_used']} tracking", estimate_of(row), True)
                for row in self.accuracies(setup, "tracking")
            ]
            scale = f"accuracy on {kind_name(intact['paradigm'])}"
            yield Answer(setup, self._sentence(setup, count), scale, marks, "trace_heads")

    def _sentence(self, setup: Setup, count: int) -> str:
        found = self.verdicts(setup)
        if not found["traceable"]:
            return self.find(setup, experiment="trace", metric="traceable")[0]["verdict"]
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
        return as_summary(all_analyses()["trace"].question, self.answers(), self.language_name)

    def methods(self) -> list[Statement]:
        if all(map(self.refusal, self.grid.setups)):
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
