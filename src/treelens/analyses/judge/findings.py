"""What judging says in words."""

from collections.abc import Iterator, Sequence
from typing import Any

from treelens.analyses.judge.plan import AGREEMENT, ALL
from treelens.grammar.suites import known_paradigms, paradigms_named
from treelens.plan.analysis import all_analyses
from treelens.plan.trials import Setup
from treelens.report.answers import Answer, Mark, as_summary, unanswered
from treelens.report.findings import Caveat, Findings, Statement
from treelens.report.table import estimate_of
from treelens.scores.rows import Row

_SUITES = {"warstadt2020": "BLiMP (Warstadt et al., 2020)", "hu2020": "SyntaxGym (Hu et al., 2020)"}
_MASKING = {
    "word": Statement(
        "In masked models each piece was masked with the later pieces of its word (Kauf and "
        "Ivanova, 2023).",
        ["kauf2023"],
    ),
    "original": Statement("In masked models each piece was masked alone."),
}
_COMPARED = {
    "sentence": "whole sentences",
    "word": "the differing words",
    "slot": "the differing piece",
}


class JudgeFindings(Findings):
    def one(self, setup: Setup, **match: Any) -> Row | None:
        """Of the model itself, and not of a checkpoint."""
        return next(iter(self.find(setup, experiment="judge", **match)), None)

    def answers(self) -> Iterator[Answer]:
        for setup in self.grid.setups:
            if refused := self.one(setup, subset=AGREEMENT, metric="not_asked"):
                yield unanswered(setup, refused["note"])
                continue
            ours, baseline, gain = (
                self.one(setup, subset=AGREEMENT, paradigm=ALL, method=method) or Row()
                for method in ("model", "commoner-form", "over-commoner-form")
            )
            verdict = (
                "more" if gain["low"] > 0 else "less" if gain["high"] < 0 else "not surely more"
            )
            sentence = (
                f"It picks the right form {ours['value']:.0f}% of the time (a mean over kinds; "
                f"{ours['items']:,} pairs), {verdict} than picking the commoner form does."
            )
            marks: list[Mark] = [
                Mark("model", estimate_of(ours)),
                Mark("commoner form", estimate_of(baseline), True),
            ]
            yield Answer(setup, sentence, "accuracy", marks, "judge_agreement")

    def summary(self) -> list[str]:
        return as_summary(all_analyses()["judge"].question, self.answers(), self.language_name)

    def methods(self) -> Iterator[Statement]:
        rows = [row for row in self.rows if row.get("experiment") == "judge" and "scoring" in row]
        if not rows:
            return
        settings = self.settings["judge"]
        named = (name for given in settings["suites"] for name in paradigms_named(given))
        if cites := sorted({known_paradigms()[name][0].citation for name in named}):
            yield Statement(f"We also used {' and '.join(_SUITES[key] for key in cites)}.", cites)
        ways = dict.fromkeys(
            f"{_COMPARED[r['scoring']]} for {r['model']} on {r['subset']}" for r in rows
        )
        sample = f"the first {settings['pairs']} pairs" if settings["pairs"] else "all pairs"
        yield Statement(
            f"We scored {sample} of each kind, by the log-probabilities of {', '.join(ways)}. "
            "Accuracy is the mean over the kinds, with Wilson's interval."
        )
        if any("pll" in row for row in rows):
            yield _MASKING[settings["pll"]]

    def caveats(self, rows: Sequence[Row]) -> Iterator[Caveat]:
        yield from self.stated_caveats([row for row in rows if "step" not in row])
