"""What tracing runs and reports."""

from treelens.analyses.trace import plan
from treelens.plan.analysis import Analysis, Need, figures, tables

_HERE = "treelens.analyses.trace"
_SEVERAL = [Need(plan.has_several_languages)]

# fmt: off
_ITEMS = [
    *tables(f"{_HERE}.tables", plan.results,
        ("trace_heads", "Which heads make the model choose the good sentence?",
         "The share of the margin that is removed when the listed heads are changed where the "
         "model predicts the word. Above 100% the model prefers the bad sentence on average. Heads "
         "are ranked on the selection's pairs and measured on the test pairs, whose values weigh "
         "equally. “Random” is the median set of as many heads from the same layers, and p ranks "
         "the loss among those sets."),
        ("trace_findings", "What each trace shows, in words",
         "First what the heads remove, and then for which values of the feature they surely turn "
         "the choice."),
    ),
    *tables(f"{_HERE}.tables", plan.results,
        ("trace_models", "Do two models use the same heads?",
         "How many heads are among the best of both, against random heads from the same layers; "
         "and the share of the margin that each model's own best heads remove, on the pairs that "
         "both were asked. Each p is corrected for the pairs of models in its language. A model "
         "with nothing to trace is left out."),
        needs=[Need(plan.has_several_models)]),
    *figures(f"{_HERE}.figures", plan.results,
        ("trace_effects", "The heads' effects, and the feature's path",
         "The path has the share of the margin that is removed when the state that enters a block "
         "is changed at the words of one role. Below it are the margin that each head alone is "
         "estimated to carry, the share that the best heads remove together, and the words from "
         "which each head takes its effect. A large study shows only its first traces here."),
    ),
    *figures(f"{_HERE}.figures", plan.results,
        ("trace_paths", "The paths side by side",
         "The share of the margin that is removed when the state that enters a block is told the "
         "other value. Above 100% the model prefers the bad sentence. Only the cells that were "
         "measured and surely beat a random shift are drawn, and only the traces that have one."),
        ("trace_shared", "Which languages share their heads?",
         "For each two languages, how many of their best heads are the same, less the count that "
         "random heads from the same layers would share. A dot marks an overlap beyond chance, at "
         "a false discovery rate of 5% for each model."),
        needs=_SEVERAL),
    *tables(f"{_HERE}.tables", plan.transfers,
        ("trace_transfer", "Heads found in one language, changed in another",
         "One language's pairs, changed with the best heads and the means of another. Only a "
         "language's own heads have controls, in the first table."),
        needs=[Need(plan.transfer_scores)]),
]
# fmt: on

ANALYSIS = Analysis(
    name="trace",
    order=6,
    question="Which heads make it do so?",
    sections={"The heads behind the grammar": _ITEMS},
    scores=plan.scores,
    files=plan.results,
    findings=f"{_HERE}.findings:TraceFindings",
    brings=["pairs", "conditions"],
    roles=(),
    settings=plan.TraceSettings,
)
