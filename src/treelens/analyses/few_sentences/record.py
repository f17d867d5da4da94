"""What the analysis of a new language runs and reports."""

from pathlib import Path
from typing import Annotated, TypedDict

from treelens.plan.analysis import Analysis, Need, figures, tables
from treelens.plan.layout import Layout
from treelens.plan.setting_types import COUNT, Count, Limit

_HERE = "treelens.analyses.few_sentences"


class Settings(TypedDict):
    start_sentences: Count
    sizes: Annotated[
        list[int], {"type": "array", "minItems": 1, "uniqueItems": True, "items": COUNT}
    ]
    samples: Count
    test_sentences: Limit


def _scores(layout: Layout) -> list[str]:
    return [layout.scores(*pair, "few") for pair in layout.grid.multilingual]


# fmt: off
_ITEMS = [
    *tables(f"{_HERE}.tables", _scores,
        ("few_sentences_scores", "A new language from twenty sentences",
         "UAS / LAS of weighted heads, with no gold root. Unseen is a parser fitted on the "
         "other languages; alone, one fitted on a sample; from the start, the first moved by "
         "that sample. Held out is the last fifth of the language's own selection treebank. "
         "The calibration error is the mean gap between Confidence and accuracy, in points."),
    ),
    *figures(f"{_HERE}.figures", _scores,
        ("few_sentences_curves", "From 5 sentences to 1,000",
         "LAS on the test data, with no gold root, as the mean over samples."),
    ),
]
# fmt: on

ANALYSIS = Analysis(
    name="few_sentences",
    package=_HERE,
    rules=Path(__file__).with_name("rules.smk"),
    sections={"A new language": _ITEMS},
    scores=_scores,
    needs=[
        Need(lambda layout: len(layout.grid.transfer_sources) > 1, "two `multilingual.sources`")
    ],
    pairs=lambda layout: layout.grid.multilingual,
    settings=Settings,
)
