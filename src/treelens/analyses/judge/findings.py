"""What judging says in words."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
import pandas as pd

from treelens.analyses.judge.plan import AGREEMENT, ALL, items_file, judged, summary_file
from treelens.analyses.judge.summary import ModelScore
from treelens.files import read_json
from treelens.grammar.intake import ENOUGH_PAIRS
from treelens.grammar.kinds import PHENOMENA
from treelens.grammar.minimal_pairs import KEYS
from treelens.grammar.suites import known_paradigms, paradigms_named
from treelens.plan.analysis import all_analyses
from treelens.plan.trials import Setup
from treelens.report.answers import NO_SCRIPT, Answer, Mark, as_summary, unanswered
from treelens.report.downloads import Download, download_of
from treelens.report.findings import Caveat, Findings, Measure, Statement
from treelens.report.score import Score
from treelens.report.table import Table, estimate_of, to_tsv
from treelens.scores.rows import Row, replicates_of
from treelens.stats.estimate import Nats
from treelens.treebank.spreadsheet import without_protection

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
            score = self.score(setup)
            if score is None:
                yield unanswered(
                    setup, (self.one(setup, subset=AGREEMENT, metric="not_asked") or Row())["note"]
                )
            elif not score.knows_script:
                yield Answer(setup, NO_SCRIPT)
            elif score.pairs < ENOUGH_PAIRS:
                cause = f"only {score.pairs} pairs can be asked, and {ENOUGH_PAIRS} are needed"
                yield Answer(
                    setup,
                    f"No verdict: {cause}. A larger treebank or a `lexicon` would give more.",
                    item="judge_agreement",
                )
            else:
                yield self._answer(setup, score)

    def summary(self) -> list[str]:
        return as_summary(all_analyses()["judge"].question, self.verdicts(), self.language_name)

    def methods(self) -> Iterator[Statement]:
        rows = [row for row in self.rows if row.get("experiment") == "judge" and "scoring" in row]
        if not rows:
            return
        settings = self.settings["judge"]
        named = (name for given in settings["suites"] for name in paradigms_named(given))
        if cites := sorted({known_paradigms()[name][0].citation for name in named}):
            yield Statement(f"We also used {' and '.join(_SUITES[key] for key in cites)}.", cites)
        ways = dict.fromkeys(
            f"{_COMPARED[r['scoring']]} for {r['model']} on "
            + ("the treebanks' pairs" if r["subset"] == AGREEMENT else r["subset"])
            for r in rows
        )
        sample = (
            f"a seeded sample of {settings['pairs']} pairs" if settings["pairs"] else "all pairs"
        )
        yield Statement(
            f"We scored {sample} of each kind ({settings['order_pairs'] or 'all'} for word order, "
            f"as whole sentences), by the log-probabilities of {', '.join(ways)}. Hard pairs were "
            "drawn more often, and each pair was weighted by the number that it stands for. "
            "Intervals are Wilson's."
        )
        if any("pll" in row for row in rows):
            yield _MASKING[settings["pll"]]

    def caveats(self, rows: Sequence[Row]) -> Iterator[Caveat]:
        yield from self.stated_caveats([row for row in rows if "step" not in row])

    def score(self, setup: Setup, suite: str = AGREEMENT) -> ModelScore | None:
        return msgspec.convert(
            read_json(summary_file(self.layout, setup, suite)), ModelScore | None
        )

    def items(self, setup: Setup, suite: str = AGREEMENT) -> pd.DataFrame:
        texts = dict.fromkeys(("paradigm", "phenomenon", "pair_set", *KEYS), str)
        frame = pd.read_csv(
            items_file(self.layout, setup, suite),
            sep="\t",
            dtype=texts,
            keep_default_na=False,
            na_values="",
        )
        return frame.assign(
            **{key: frame[key].map(without_protection, na_action="ignore") for key in KEYS}
        )

    def _answer(self, setup: Setup, score: ModelScore) -> Answer:
        ours, baseline, gain = (
            self.one(setup, subset=AGREEMENT, paradigm=ALL, method=method) or Row()
            for method in ("model", "commoner-form", "over-commoner-form")
        )
        is_sure = gain["low"] > 0 or gain["high"] < 0
        verdict = ("" if is_sure else "not surely ") + ("less" if gain["value"] < 0 else "more")
        present = [group for group in score.groups if group.pairs]
        lacking = [name for name in PHENOMENA if name not in {group.name for group in present}]
        sentence = (
            f"It prefers the good sentence in {score.accuracy:.0f}% of pairs, {verdict} than the "
            f"{baseline['value']:.0f}% of always choosing the commoner words. It was asked "
            + ", ".join(
                f"{group.pairs} pairs for {group.name} ({group.accuracy:.0f}%)" for group in present
            )
            + (f". The treebank gives none for {' or '.join(lacking)}." if lacking else ".")
        )
        marks = [
            Mark(
                "model",
                Score(score.accuracy, [ours], replicates_of(ours)).bounded_as(estimate_of(ours)),
            )
        ]
        marks += [Mark("hard pairs", hard) for hard in [score.hard[-1].estimate] if hard]
        marks.append(Mark("commoner words", estimate_of(baseline), True))
        covers = ", ".join(group.name for group in present)
        return Answer(setup, sentence, "accuracy", marks, "judge_failures", covers)

    def downloads(self) -> Iterator[tuple[str, Download]]:
        frames = (
            self.items(setup, suite)
            .query("correct == 0")
            .assign(language=self.language_name(setup.language))
            for setup, suite in judged(self.layout)
        )
        wrong = pd.concat(frames).sort_values("margin")[
            ["language", "model", "paradigm", *KEYS, "margin"]
        ]
        table = Table(
            list(wrong.columns),
            [
                [*row[:-1], Nats(row[-1])]
                for row in wrong.fillna(dict.fromkeys(KEYS, "")).to_numpy()
            ],
        )
        yield "judge_failures", download_of(to_tsv(table).encode(), "all-wrong-pairs.tsv")

    def measures(self) -> Iterator[Measure]:
        yield from super().measures()
        for setup, suite in judged(self.layout):
            title = "accuracy" if suite == AGREEMENT else f"accuracy on {suite}"
            for row in self.find(setup, subset=suite, paradigm=ALL, method="model"):
                if row["step"] is not None or suite != AGREEMENT:
                    yield Measure(
                        setup, title, Score(row["value"], [row], replicates_of(row)), row["step"]
                    )
