"""The run's answer, in sentences made from its scores."""

from treelens.analyses.trees.queries import TreeQueries
from treelens.plan.trials import usual_root
from treelens.report.estimate import Estimate, difference, is_tie
from treelens.report.table import listed

_CONTROLS = {"random": "its untrained copy", "position": "heads that know only position"}
_LISTED = 3


def on_language(run: TreeQueries, language: str) -> str:
    method = "weighted" if "weighted" in run.grid.methods else "ensembles"
    pairs = [pair for pair in run.grid.pairs if pair.language == language]
    scores = {pair: uas for pair in pairs if (uas := run.trees(pair, method))}
    best, *others = sorted(scores, key=lambda pair: -scores[pair].value)
    top = scores[best]
    tied = [pair.model for pair in others if is_tie(difference(top, scores[pair]))]
    if tied:
        opening = f"In {language}, {' and '.join([best.model, *tied])} tie for the most syntax."
    elif others:
        opening = f"In {language}, the attention of {best.model} holds the most syntax."
    else:
        opening = f"In {language}, only {best.model} was run."
    how = "Weighted heads" if method == "weighted" else "Given the gold root, head ensembles"
    sentences = [
        opening,
        f"{how} of {best.model} find the parent of {top.value:.1f}% of the words (UAS "
        f"{_bounds(top)}; {top['sentences']:,} sentences, {top['words']:,} words).",
    ]
    if others:
        gaps = (_gap(top, scores[pair], pair.model) for pair in others[:_LISTED])
        sentences.append(f"That is {listed(list(gaps))}.")
    controls = {
        _CONTROLS[n]: run.trees(run.control(best, n), method) for n in run.settings["controls"]
    }
    controls["a chain"] = run.chain(best, "best-chain", usual_root(method))
    sentences.append(
        f"It is {listed([_gap(top, control, n) for n, control in controls.items() if control])}."
    )
    return " ".join(sentences)


def _bounds(estimate: Estimate) -> str:
    low, high = estimate.bounds or (estimate.value, estimate.value)
    return f"[{low:.1f}, {high:.1f}]"


def _gap(ours: Estimate, other: Estimate, name: str) -> str:
    gap = difference(ours, other)
    if is_tie(gap):
        return f"a tie with {name} ({gap.value:+.1f} {_bounds(gap)})"
    if gap.value < 0:
        return f"{-gap.value:.1f} points {_bounds(difference(other, ours))} below {name}"
    return f"{gap.value:.1f} points {_bounds(gap)} above {name}"
