"""The four questions at the top of the report, and an analysis's answer to one of them."""

import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from treelens.plan.trials import Pair
from treelens.report.estimate import Estimate
from treelens.scores.rows import Row

QUESTIONS = {
    "trees": "Can trees be read from it?",
    "heads": "Do single heads track a relation?",
    "agreement": "Does it get agreement right?",
    "causes": "Which heads make it agree?",
}


class Mark(NamedTuple):
    """One row of an answer's picture: a percentage, with its interval if it has one."""

    label: str
    value: float
    bounds: tuple[float, float] | None
    is_control: bool = False


class Answer(NamedTuple):
    """`scale` says what the marks measure, and `item` is the table that the answer rests on."""

    question: str
    pair: Pair
    sentence: str
    scale: str = ""
    marks: Sequence[Mark] = ()
    item: str | None = None


def mark_of(label: str, score: Row | Estimate, is_control: bool = False) -> Mark:
    if isinstance(score, Estimate):
        return Mark(label, score.value, score.bounds, is_control)
    return Mark(label, score["value"], (score["low"], score["high"]), is_control)


def unanswered(question: str, pair: Pair, cause: str) -> Answer:
    return Answer(question, pair, f"Not asked: {cause.rstrip('.')}.")


def as_summary(answers: Iterable[Answer], language_name: Callable[[str], str]) -> list[str]:
    """The answers to one question, as a block for the terminal."""
    answers = list(answers)
    texts = (f"{a.pair.model} in {language_name(a.pair.language)}: {a.sentence}" for a in answers)
    lines = (textwrap.fill(text, 100, subsequent_indent="  ") for text in texts)
    return ["\n".join([QUESTIONS[answers[0].question], *lines])] if answers else []
