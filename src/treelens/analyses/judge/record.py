"""What judging runs and reports."""

from treelens.analyses.judge import plan
from treelens.plan.analysis import Analysis, Need, figures, tables
from treelens.plan.needs import CHECKPOINTS, SMALL

_HERE = "treelens.analyses.judge"

# fmt: off
_ITEMS = [
    *tables(f"{_HERE}.tables", plan.of_own_pairs,
        ("judge_failures", "The pairs that the model got wrong",
         "The worst come first. The brackets hold the treebank's words, and after a star those "
         "that the model preferred. The margin is the log-probability of the good sentence less "
         "that of the bad one, in nats."),
        ("judge_agreement", "Does the model get the grammar right?",
         "The percentage of pairs in which the model prefers the treebank's sentence, with its 95% "
         "interval. It estimates the share over all pairs from a sample. The baseline chooses the "
         "form, or for word order the pairs of words, that the treebanks have more often."),
    ),
    *figures(f"{_HERE}.figures", plan.of_own_pairs,
        ("judge_matrix", "Where the model fails",
         "Each cell has the model's accuracy, and after the bar the baseline's on the same pairs. "
         "Red marks a kind on which the model is below the baseline. A kind with fewer than ten "
         "pairs is left empty."),
        needs=[Need(lambda layout: len(layout.grid.languages) > 1)]),
    *tables(f"{_HERE}.tables", plan.of_own_pairs,
        ("judge_hard", "The hard pairs",
         "Accuracy where counting neighbours is not enough. An attractor is a noun between the two "
         "words that has the wrong value, as “cabinets” has in “the key to the cabinets is”."),
    ),
    *tables(f"{_HERE}.tables", plan.of_own_pairs,
        ("judge_attractors", "Agreement by distance and attractors",
         "Accuracy on subject and verb."),
        needs=[SMALL]),
    *tables(f"{_HERE}.tables", plan.of_suites,
        ("judge_suites", "Suites of minimal pairs",
         "The percentage of items that the model gets right, with its 95% interval. A published "
         "suite gets the mean of its paradigms."),
        needs=[Need(lambda layout: layout.settings["judge"]["suites"])]),
    *tables(f"{_HERE}.tables", plan.scores_and_items,
        ("judge_differences", "Differences between models in accuracy",
         "A less B, on the pairs that both could be asked, with a 95% interval and a two-sided p."),
        needs=[Need(plan.compares_models)]),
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
    question="Does it get the grammar right?",
    sections={"Grammar": _ITEMS},
    files=plan.scores_and_items,
    scores=lambda layout: [*plan.final_scores(layout), *plan.checkpoint_scores(layout)],
    findings=f"{_HERE}.findings:JudgeFindings",
    brings=["pairs", "checkpoints", "conditions"],
    roles=(),
    settings=plan.JudgeSettings,
)
