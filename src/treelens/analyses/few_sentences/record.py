"""What the analysis of a new language runs and reports."""

from dataclasses import dataclass
from typing import Annotated

import msgspec

from treelens.options.declaring import Count, Options, declare
from treelens.plan.analysis import Analysis, Need, figures, tables
from treelens.plan.layout import Layout

_HERE = "treelens.analyses.few_sentences"


@dataclass(frozen=True, kw_only=True)
class FewSentencesSettings(Options):
    start_sentences: Count = declare(
        400, "Sentences of each other language in the starting parser."
    )
    sizes: Annotated[list[Count], msgspec.Meta(min_length=1)] = declare([20], "Sizes of a sample.")
    samples: Count = declare(3, "Samples of each size.")
    test_sentences: Count | None = declare(400, "Score on the first so many.")


def _scores(layout: Layout) -> list[str]:
    return [layout.scores(*setup, "few") for setup in layout.grid.multilingual]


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
    order=12,
    sections={"A new language": _ITEMS},
    scores=_scores,
    needs=[
        Need(lambda layout: len(layout.grid.transfer_sources) > 1, "two `multilingual.sources`")
    ],
    setups=lambda layout: layout.grid.multilingual,
    settings=FewSentencesSettings,
)
