"""What a study says of grammar. It asks the results that the command `judge` would give."""

from collections.abc import Iterator, Sequence
from functools import cache

import pandas as pd

from treelens.analyses.judge import sentences
from treelens.analyses.judge.effects import ATTRACTION, Effect, headline_effects
from treelens.analyses.judge.methods import judge_statements
from treelens.analyses.judge.plan import (
    AGREEMENT,
    HARDER_TESTS,
    OWN_TESTS,
    Sitting,
    checkpoint_sittings,
    result_file,
    sittings,
)
from treelens.analyses.judge.result import Judgement
from treelens.analyses.judge.stored import StoredAnswers
from treelens.analyses.judge.summary import ModelScore, PairScore
from treelens.grammar.intake import ENOUGH_PAIRS
from treelens.grammar.kinds import PHENOMENA, phenomenon_name
from treelens.grammar.minimal_pairs import KEYS
from treelens.plan.grid import Settings
from treelens.plan.trials import Setup
from treelens.report.answers import NO_SCRIPT, Answer, Comparison, Mark, unanswered
from treelens.report.conditions import ComparedConditions
from treelens.report.downloads import Download, download_of
from treelens.report.findings import Caveat, Findings, Statement
from treelens.report.table import Table, to_tsv
from treelens.scores.rows import Row
from treelens.scores.stored_results import read_result
from treelens.stats.estimate import Estimate, Nats
from treelens.wording import amount


class JudgeFindings(Findings):
    def __init__(self, settings: Settings, files: Sequence[str]) -> None:
        super().__init__(settings, files)
        self.sittings = sittings(self.layout)
        self.tests = list(dict.fromkeys(sitting.test for sitting in self.sittings))
        self.stored = cache(self._read)
        self.judgements = cache(self._judgements)

    def _read(self, sitting: Sitting) -> StoredAnswers:
        return read_result(result_file(self.layout, sitting), StoredAnswers)

    def _place_of(self, sitting: Sitting) -> str:
        """The language under which models are compared. A suite is the same in all of them."""
        return sitting.setup.language if sitting.test in OWN_TESTS else self.grid.languages[0]

    def _judgements(self, test: str, step: int | None = None) -> dict[str, Judgement]:
        """For each language, the result of all the models that could be asked a test."""
        asked: dict[str, list[StoredAnswers]] = {}
        for sitting in self.sittings if step is None else checkpoint_sittings(self.layout):
            if (sitting.test, sitting.step) == (test, step) and self.stored(sitting).answers:
                asked.setdefault(self._place_of(sitting), []).append(self.stored(sitting))
        results = {}
        for language, stored in asked.items():
            answers = [each.answers for each in stored if each.answers]
            labels = [self.settings["models"][each.name].get("condition") for each in answers]
            results[language] = Judgement(answers, labels, stored[0].design)
        return results

    def score(self, sitting: Sitting) -> ModelScore | None:
        judgement = self.judgements(sitting.test, sitting.step).get(self._place_of(sitting))
        models = judgement.models if judgement else []
        return next((model for model in models if model.name == sitting.setup.model), None)

    def failures(self, sitting: Sitting) -> pd.DataFrame:
        frame = self.judgements(sitting.test)[self._place_of(sitting)].frame
        return frame[frame["model"].eq(sitting.setup.model) & frame["correct"].eq(0).fillna(False)]

    def _effects(self, setup: Setup) -> Iterator[Effect]:
        for test in HARDER_TESTS:
            if judgement := self.judgements(test).get(setup.language):
                effects = headline_effects(judgement.effects)
                yield from (effect for effect in effects if effect.model == setup.model)

    def answers(self) -> Iterator[Answer]:
        for setup in self.grid.setups:
            sitting = Sitting(setup, AGREEMENT)
            if (model := self.score(sitting)) is None:
                yield unanswered(setup, self.stored(sitting).cause, self.stored(sitting).details)
            elif not model.knows_script:
                yield Answer(setup, NO_SCRIPT)
            else:
                yield self._answer(setup, model)

    def _answer(self, setup: Setup, model: ModelScore) -> Answer:
        effects = list(self._effects(setup))
        lines = [*sentences.describe_model(model), *map(sentences.describe_effect, effects)]
        asked = {score.name for score in model.phenomena}
        if self.settings["judge"]["order_pairs"] == 0:
            asked.add("order")  # left out by choice, whatever the treebank has
        lacking = [f"for {phenomenon_name(name)}" for name in PHENOMENA if name not in asked]
        lacking += [
            f"with {name}"
            for test, name in HARDER_TESTS.items()
            if test in self.tests and not self.stored(Sitting(setup, test)).answers
        ]
        if lacking:
            lines.append(f"There are no pairs {', or '.join(lacking)}.")
        judged = [score for score in model.phenomena if score.has_enough]
        if not judged:
            lines.append("A larger treebank or a `lexicon` would give more.")
            return Answer(setup, "\n".join(lines), item="judge_agreement", cell="too few pairs")
        first = next((score for score in judged if score.name == "agreement"), judged[0])
        marks = [Mark(phenomenon_name(first.name), Estimate(*first))]
        marks.append(Mark("its baseline", Estimate(first.baseline or 50), True))
        marks += [Mark(phenomenon_name(s.name), Estimate(*s)) for s in judged if s is not first]
        further = [_score_line(setup, score) for score in judged if score is not first]
        further += [_effect_line(setup, each) for each in effects if each.items >= ENOUGH_PAIRS]
        return Answer(
            setup,
            "\n".join(lines),
            scale=f"accuracy on {phenomenon_name(first.name)}",
            marks=marks,
            item="judge_agreement",
            cell=_cell(first),
            axis="accuracy",
            further=further,
        )

    def answer(self) -> list[str]:
        """Name where each model scores lowest, given several languages."""
        if len(self.grid.languages) < 2 or self.grid.has_seeds:
            return []
        scores: dict[str, list[tuple[PairScore, str]]] = {}
        for setup in self.grid.setups:
            model = self.score(Sitting(setup, AGREEMENT))
            for score in model.phenomena if model and model.knows_script else ():
                if score.has_enough:
                    scores.setdefault(setup.model, []).append((score, setup.language))
        said = []
        for name, own in scores.items():
            score, language = min(own, key=lambda each: each[0].accuracy)
            if score.right < score.pairs:
                where = f"in {self.language_name(language)}, on {_cell(score)}"
                firmness = _among_the_rest(score, [each for each, _ in own])
                said.append(f"On grammar, {name} scores lowest {where}. {firmness}".strip())
        return said

    def comparisons(self) -> Iterator[Comparison]:
        for test in self.tests:
            for language, judgement in self.judgements(test).items():
                for sentence in judgement.describe_comparisons():
                    yield Comparison(language, sentence, "judge_differences")

    def compared_conditions(self) -> Iterator[ComparedConditions]:
        every = [*self.sittings, *checkpoint_sittings(self.layout)]
        for test, step in dict.fromkeys((sitting.test, sitting.step) for sitting in every):
            for language, judgement in self.judgements(test, step).items():
                means, tests = judgement.condition_scores, judgement.condition_tests
                for title in dict.fromkeys(mean.headline for mean in means if mean.headline):
                    own_means = [mean for mean in means if mean.headline == title]
                    own_tests = [each for each in tests if each.headline == title]
                    yield ComparedConditions(language, title, step, own_means, own_tests)

    def methods(self) -> Iterator[Statement]:
        scores = {sitting: score for sitting in self.sittings if (score := self.score(sitting))}
        sampled = (
            sitting
            for sitting, score in scores.items()
            if sum(each.pairs + each.left_out for each in score.groups)
            < self.stored(sitting).drawn_from
        )
        yield from judge_statements(scores, sampled)
        if self.settings["judge"]["order_pairs"] == 0:
            yield Statement("Word order was not scored.")

    def caveats(self, rows: Sequence[Row]) -> Iterator[Caveat]:
        yield from self.stated_caveats([row for row in rows if "step" not in row])

    def downloads(self) -> Iterator[tuple[str, Download]]:
        frames = [
            self.failures(sitting).assign(language=self.language_name(sitting.setup.language))
            for sitting in self.sittings
            if self.score(sitting)
        ]
        columns = ["language", "model", "pair_set", "paradigm", *KEYS]
        rows = []
        if frames:
            wrong = pd.concat(frames).sort_values("margin")
            texts = wrong[columns].astype(object).fillna("").to_numpy()
            rows = [
                [*own, Nats(margin)] for own, margin in zip(texts, wrong["margin"], strict=True)
            ]
        content = to_tsv(Table([*columns, "margin"], rows)).encode()
        yield "judge_failures", download_of(content, "all-wrong-pairs.tsv")


def _cell(score: PairScore) -> str:
    counts = f"{score.right:,} of {score.pairs:,} right, baseline {score.baseline:.0f}%"
    return f"{phenomenon_name(score.name)}: {score.accuracy:.0f}% ({counts})"


def _among_the_rest(lowest: PairScore, scores: Sequence[PairScore]) -> str:
    """Say how firm the last place is, since one wrong pair may decide it."""
    others = [score for score in scores if score is not lowest]
    if not others:
        return ""
    close = sum(score.low <= lowest.high for score in others)
    return (
        f"Its interval, {lowest.low:.0f} to {lowest.high:.0f}, overlaps that of {close} of the "
        f"model's {amount(len(others), 'other score')}."
    )


def _score_line(setup: Setup, score: PairScore) -> Answer:
    sentence, marks = sentences.describe_phenomenon(score), [Mark(score.name, Estimate(*score))]
    return Answer(setup, sentence, marks=marks, item="judge_agreement", cell=_cell(score))


def _effect_line(setup: Setup, effect: Effect) -> Answer:
    name = f"{effect.grafts} attractors" if effect.kind == ATTRACTION else "senseless words"
    cell = f"{name}: {effect.harder.value:.0f}% (control {effect.control.value:.0f}%)"
    sentence, marks = sentences.describe_effect(effect), [Mark(name, Estimate(*effect))]
    return Answer(setup, sentence, marks=marks, item="judge_effects", cell=cell)
