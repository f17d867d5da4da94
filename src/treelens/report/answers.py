"""An analysis's answer to its question, at the top of the report."""

from collections.abc import Sequence
from typing import NamedTuple

from treelens.plan.trials import Setup
from treelens.stats.estimate import Estimate

NO_SCRIPT = (
    "No verdict: the model does not know this language's script, and reads it as unknown pieces."
)


class Mark(NamedTuple):
    """One row of an answer's picture, in percent."""

    label: str
    score: Estimate
    is_control: bool = False


class Answer(NamedTuple):
    """What an analysis found for one language and model.

    The first of the `marks` is the answer's score. Without any, there is no verdict.

    scale: what the marks measure
    item: the table that the answer rests on, or another place in the page
    covers: a few words on what the score is of, since two languages' may differ in that
    cell: the answer in a few words that read alone, for the overview, as "92 of 100; baseline 61"
    details: what a reader may want after the sentence; the page keeps it behind a link
    axis: what all the marks measure, where `scale` is true only of the first
    further: more lines for the overview's cell, each of which leads to its own evidence
    """

    setup: Setup
    sentence: str
    scale: str = ""
    marks: Sequence[Mark] = ()
    item: str | None = None
    covers: str = ""
    cell: str = ""
    details: str = ""
    axis: str = ""
    further: Sequence["Answer"] = ()


class Comparison(NamedTuple):
    """How two models or conditions differ on an analysis's question, in one language.

    sentence: names the two sides, but not the language, which the page puts before it
    item: the table that the comparison rests on
    question: the name of the analysis under whose question it stands, if that is another's
    details: what a reader may want after the sentence; the page keeps it behind a link
    """

    language: str
    sentence: str
    item: str | None = None
    question: str = ""
    details: str = ""


def unanswered(setup: Setup, cause: str, details: str = "") -> Answer:
    return Answer(setup, f"Not asked: {cause.rstrip('.')}.", cell="Not asked", details=details)
