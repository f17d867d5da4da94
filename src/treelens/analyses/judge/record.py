"""What judging runs and reports."""

from treelens.analyses.judge import plan
from treelens.plan.analysis import Analysis, Need, figures, tables
from treelens.plan.needs import CHECKPOINTS, RIVALS

_HERE = "treelens.analyses.judge"

# fmt: off
_ITEMS = [
    *tables(f"{_HERE}.tables", plan.final_scores,
        ("judge_agreement", "Does the model get agreement right?",
         "The percentage of pairs in which the model prefers the treebank's form, with its 95% "
         "interval. The baseline always chooses the form that is commoner in the treebanks."),
        ("judge_attractors", "Agreement by distance and attractors",
         "Accuracy on subject and verb. An attractor is a noun between them that has the wrong "
         "value, as “cabinets” has in “the key to the cabinets is”."),
    ),
    *tables(f"{_HERE}.tables", plan.final_scores,
        ("judge_suites", "Suites of minimal pairs",
         "The percentage of items that the model gets right, as the mean of the paradigms' own, "
         "with its 95% interval."),
        needs=[Need(lambda layout: layout.settings["judge"]["suites"])]),
    *tables(f"{_HERE}.tables", plan.scores_and_items,
        ("judge_differences", "Differences between models in accuracy",
         "A less B, on the pairs that both could be asked, with a 95% interval and a two-sided p."),
        needs=[RIVALS]),
    *figures(f"{_HERE}.figures",
        plan.checkpoint_scores,
        ("judge_through_training", "Behaviour and heads through training",
         "Above, accuracy on minimal pairs; below, the DepAcc of the heads that are selected at "
         "each step. A band is the accuracy's 95% interval. The dotted line is chance, and a "
         "dashed one the relation's positional baseline."),
        needs=[CHECKPOINTS._replace(words="")], reads=["checkpoints"]),
]
# fmt: on

ANALYSIS = Analysis(
    name="judge",
    order=5,
    question="Does it get agreement right?",
    sections={"Agreement": _ITEMS},
    scores=lambda layout: [*plan.final_scores(layout), *plan.checkpoint_scores(layout)],
    findings=f"{_HERE}.findings:JudgeFindings",
    brings=["pairs", "checkpoints"],
    roles=(),
    settings=plan.JudgeSettings,
)
