"""What reducibility runs and reports."""

from treelens.analyses.reducibility import plan
from treelens.plan.analysis import Analysis, Need, figures, tables
from treelens.plan.layout import Layout

_HERE = "treelens.analyses.reducibility"


def _scored_words(layout: Layout) -> list[str]:
    return [
        *plan.scores(layout),
        *(plan.trees(layout, setup, "r") for setup in plan.setups(layout)),
    ]


# fmt: off
_ITEMS = [
    *tables(f"{_HERE}.tables", plan.scores,
        ("reducibility_table1_parsing", "Table 1: parsing",
         "UAS with no gold root. Fallbacks are sentences too long for phrase scoring, which "
         "get Algorithm R's tree."),
        ("reducibility_section3_findings", "Section 3: what a word's score shows",
         "Accuracy of each rule, with its baseline and a paired test against it."),
        ("reducibility_exponent_sweep", "Algorithm D's exponent",
         "UAS by the exponent of span length. The default is the authors'; none is tuned "
         "here."),
    ),
    *figures(f"{_HERE}.figures", _scored_words,
        ("reducibility_figure1_pos", "Figure 1: scores by part of speech",
         "Each dot is a word, and each bar its tag's mean. A low score means more "
         "reducible."),
    ),
]
# fmt: on

ANALYSIS = Analysis(
    name="reducibility",
    order=7,
    sections={"Reducibility": _ITEMS},
    scores=plan.scores,
    findings=f"{_HERE}.findings:ReducibilityFindings",
    needs=[Need(plan.setups, "a language and a model under `reducibility`")],
    by_default=lambda layout: layout.grid.is_papers or plan.setups(layout),
    setups=plan.setups,
    has_treebank=True,
    settings=plan.ReducibilitySettings,
    complete_study=plan.complete_study,
)
