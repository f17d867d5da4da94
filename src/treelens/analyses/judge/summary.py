"""From one model's answers to its accuracies."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from treelens.analyses.judge.answers import Answers, prediction_column
from treelens.analyses.judge.pair_rows import (
    OWN_KIND,
    clusters_of,
    commoner_answers,
    first_phenomenon,
    formulas_of,
    hard_rows,
    headline_rows,
    is_from_a_treebank,
    numbers_in,
    sample_rows,
    scored_rows,
    sets_of,
    texts_in,
    weights_of,
)
from treelens.grammar.boundaries import count_words
from treelens.grammar.groups import groups_of
from treelens.grammar.intake import ENOUGH_PAIRS
from treelens.grammar.kinds import phenomenon_rank
from treelens.grammar.minimal_pairs import KEYS
from treelens.stats.accuracy import accuracy_interval
from treelens.stats.estimate import Estimate, Nats
from treelens.stats.gaps import Gap, mean_gap, mean_nats

CHANCE = 50.0
PIECE_GROUPS = {
    "equal": "as many pieces",
    "good_longer": "good side has more",
    "bad_longer": "bad side has more",
}
_BINS = {
    "distance": ([0, 1, 3, 7, np.inf], ["1", "2 to 3", "4 to 7", "8 or more"]),
    "attractors": ([-1, 0, 1, np.inf], ["0", "1", "2 or more"]),
}


@dataclass(frozen=True, kw_only=True)
class Share(Estimate):
    """The percentage of some pairs that are right. It is NaN if none could be scored."""

    right: int
    pairs: int

    @property
    def accuracy(self) -> float:
        return self.value

    @property
    def estimate(self) -> Estimate | None:
        return Estimate(*self) if self.pairs else None


@dataclass(frozen=True, kw_only=True)
class PairScore(Share):
    """A model's score on a group of pairs.

    formulas: how many pairs differ in their deciding word or their forms
    baseline: what the commoner form would get, or chance if that is more; None without counts
    over_baseline: the paired difference between the model and the baseline
    pieces: the score on each of the `PIECE_GROUPS`
    predictions: for a SyntaxGym suite, each `formula` with its `accuracy`
    """

    name: str
    nats: Nats
    sentences: int
    words: int
    left_out: int
    formulas: int
    baseline: float | None
    over_baseline: Gap | None = field(repr=False)
    pieces: dict[str, Share] = field(repr=False)
    predictions: list[dict[str, Any]] = field(repr=False)

    @property
    def margin(self) -> float:
        return self.nats.value

    @property
    def margin_low(self) -> float:
        return self.nats.low

    @property
    def margin_high(self) -> float:
        return self.nats.high

    @property
    def lead(self) -> Estimate | None:
        """The points above the baseline. No score is more than 50 from chance."""
        if self.over_baseline is None:
            return None
        limit = CHANCE if self.baseline == CHANCE else 100
        low, high = self.over_baseline.bounds
        return Estimate(self.over_baseline.value, max(low, -limit), min(high, limit))

    @property
    def has_enough(self) -> bool:
        """Whether there are enough different pairs for a verdict."""
        return self.formulas >= ENOUGH_PAIRS

    @property
    def has_unequal_pieces(self) -> bool:
        return any(share.pairs for name, share in self.pieces.items() if name != "equal")


@dataclass(frozen=True, kw_only=True)
class ModelScore(PairScore):
    """A model's scores, and how it was asked.

    set: what the headline covers; beside other sets, a published suite is never pooled with them
    sets: a headline for each suite, folder or file
    phenomena: a score for each phenomenon, if the pairs are from a treebank
    groups: by phenomenon, or by the columns that were asked for
    hard, hard_of: the `HARD_GROUPS` of a treebank's pairs, and the phenomenon that they are of
    subjects: the pairs of subject and verb, by their `distance` and by their `attractors`
    limit: how many of the first pairs of each paradigm were taken, if not all
    reasons: why pairs were left out, each with its count
    """

    set: str
    condition: str | None
    scoring: str
    per: str | None
    limit: int | None
    pll: str | None
    start: str | None
    unknown_percent: float
    knows_script: bool
    reasons: dict[str, int]
    caveats: list[str]
    hard_of: str | None
    sets: list[PairScore] = field(repr=False)
    phenomena: list[PairScore] = field(repr=False)
    groups: list[PairScore] = field(repr=False)
    paradigms: list[PairScore] = field(repr=False)
    hard: list[PairScore] = field(repr=False)
    subjects: dict[str, list[PairScore]] = field(repr=False)


def share_of(scored: pd.DataFrame) -> Share:
    right = scored["correct"].to_numpy(float)
    if not len(right):
        return Share(np.nan, right=0, pairs=0)
    accuracy = accuracy_interval(right, weights_of(scored), clusters_of(scored))
    return Share(*accuracy, right=int(right.sum()), pairs=len(right))


def score_pairs(name: str, rows: pd.DataFrame, formulas: Sequence[str] = ()) -> PairScore:
    scored = scored_rows(rows)
    weights, clusters = weights_of(scored), clusters_of(scored)
    baseline, over_baseline = None, None
    if is_from_a_treebank(scored):
        answers = 100 * commoner_answers(scored).to_numpy(float)
        if weights @ answers < CHANCE:  # a coin is then the better guess
            answers = np.full(len(scored), CHANCE)
        baseline = round(float(weights @ answers), 10)
        gains = 100 * scored["correct"].to_numpy(float) - answers
        over_baseline = mean_gap(gains, 100, weights, clusters)
    longer = np.sign(numbers_in(scored, "pieces_good") - numbers_in(scored, "pieces_bad"))
    sentences = scored[list(KEYS)].dropna().to_numpy().ravel()
    words = formulas_of(scored)
    return PairScore(
        **vars(share_of(scored)),
        name=name,
        nats=mean_nats(scored["margin"].to_numpy(float), weights, clusters),
        sentences=len(sentences),
        # A SyntaxGym item has no good and bad sentence, so its row holds its count.
        words=sum(map(count_words, sentences)) + int(numbers_in(scored, "item_words").sum()),
        left_out=len(rows) - len(scored),
        formulas=len(set(words) - {""}) + words.count(""),
        baseline=baseline,
        over_baseline=over_baseline,
        pieces={
            group: share_of(scored[longer == sign])
            for group, sign in zip(PIECE_GROUPS, (0, 1, -1), strict=True)
        },
        predictions=[
            {"formula": formula, "accuracy": 100 * float(scored[prediction_column(n)].mean())}
            for n, formula in enumerate(formulas if len(scored) else ())
        ],
    )


def score_model(
    answers: Answers, rows: pd.DataFrame, by: Sequence[str], condition: str | None
) -> ModelScore:
    """`rows` is the frame of the answers, with the items of its design if it has one."""
    covered, headline = headline_rows(rows)
    sample = sample_rows(rows)
    reasons = rows.loc[rows["left_out"] != "", "left_out"].value_counts()
    of_treebanks = rows[commoner_answers(rows).notna()]
    kinds = list(groups_of(sample_rows(rows, OWN_KIND), ["paradigm"]))
    hard, hard_of = [], None
    if len(of_treebanks):
        first = first_phenomenon(of_treebanks)
        hard = [score_pairs(name, sample_rows(own, name)) for name, own in hard_rows(first).items()]
        hard_of = first["phenomenon"].iloc[0]
        kinds.sort(key=lambda kind: phenomenon_rank(kind[0]))
    return ModelScore(
        **vars(score_pairs(answers.name, headline)),
        **vars(answers.reading),
        set=covered,
        condition=condition,
        scoring=answers.options.scoring,
        per=answers.options.per,
        limit=answers.options.pairs,
        reasons={str(reason): int(count) for reason, count in reasons.items()},
        sets=[score_pairs(*each) for each in sets_of(rows).items()],
        phenomena=_phenomenon_scores(sample_rows(of_treebanks)),
        groups=[score_pairs(*each) for each in groups_of(sample, by or ["phenomenon"])],
        paradigms=[score_pairs(name, own, answers.formulas.get(name, ())) for name, own in kinds],
        hard=hard,
        hard_of=hard_of,
        subjects=_subject_scores(sample) if hard else {},
    )


def _phenomenon_scores(sample: pd.DataFrame) -> list[PairScore]:
    """Two files may be of two languages, so their phenomena stay apart."""
    sets = sets_of(sample)
    return [
        score_pairs(name if len(sets) == 1 else f"{name} in {of_set}", own)
        for of_set, rows in sets.items()
        for name, own in sorted(
            groups_of(rows, ["phenomenon"]), key=lambda x: phenomenon_rank(x[0])
        )
    ]


def _subject_scores(sample: pd.DataFrame) -> dict[str, list[PairScore]]:
    rows = sample[texts_in(sample, "relation").eq("nsubj") & sample["phenomenon"].eq("agreement")]
    scores = {}
    for column, (edges, names) in _BINS.items():
        bins = pd.cut(numbers_in(rows, column), edges, labels=names)
        scores[column] = [score_pairs(str(n), own) for n, own in rows.groupby(bins, observed=True)]
    return scores
