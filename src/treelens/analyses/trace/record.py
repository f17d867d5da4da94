"""What tracing runs and reports."""

from treelens.analyses.trace import plan
from treelens.plan.analysis import Analysis, Need, figures, tables

_HERE = "treelens.analyses.trace"
_SEVERAL = [Need(plan.has_several_languages)]

# fmt: off
_ITEMS = [
    *tables(f"{_HERE}.tables", plan.results,
        ("trace_heads", "Which heads make the model choose the good sentence?",
         "Accuracy in percent, intact and with the named heads changed where the model predicts "
         "the word. Heads are ranked on the selection's pairs and measured on the test pairs, "
         "whose values weigh equally. “Random” is the median of as many heads from the same "
         "layers, and p ranks the loss of margin among those. “Shared” counts the best heads that "
         "are also among those that most often attend along the relation, with its own p."),
        ("trace_findings", "What each trace shows, in words",
         "A claim is made for each value of the feature apart, and only where it is sure."),
    ),
    *figures(f"{_HERE}.figures", plan.results,
        ("trace_effects", "The heads' effects, and the feature's path",
         "The path has the accuracy and the margin when the state that enters a block is told the "
         "other value at the words of one role. Below it are the margin that each head alone is "
         "estimated to carry, the accuracy with the best heads changed together, and the words "
         "from which each head takes its effect. A large study shows only its first traces here."),
    ),
    *figures(f"{_HERE}.figures", plan.results,
        ("trace_paths", "The paths side by side",
         "The share of the margin that is removed when the state that enters a block is told the "
         "other value. Above 100% the model prefers the bad sentence. A cell that does not beat a "
         "random shift is empty."),
        ("trace_shared", "Which languages share their heads?",
         "For each two languages, how many of their best heads are the same, less the count that "
         "random heads from the same layers would share. A dot marks an overlap beyond chance, at "
         "a false discovery rate of 5% for each model."),
        needs=_SEVERAL),
    *tables(f"{_HERE}.tables", plan.scores,
        ("trace_transfer", "Heads found in one language, changed in another",
         "Accuracy on one language's pairs, with the best heads and the means of another. Only a "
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
