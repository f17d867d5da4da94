"""The run's answer, in sentences made from its scores."""

from collections.abc import Iterator

from treelens.plan.trials import Pair, usual_root
from treelens.report.estimate import Estimate, difference, is_tie
from treelens.report.run_data import RunData
from treelens.report.tables.published import CLOSE, Reproduction, reproductions
from treelens.report.tables.study import commonest_best_heads

# Each paper's title, and the figure that it leads with.
_PAPERS = {
    "Ensembles": ("Head ensembles", "UAS, 4 heads"),
    "Reducibility": ("Reducibility", "UAS, Algorithm R, reducible punctuation"),
}
_CONTROLS = {"random": "its untrained copy", "position": "heads that know only position"}
_NAMED_RELATIONS = ("nsubj", "obj", "amod", "subj", "comp:obj", "mod")
_LISTED = 3


def answer(run: RunData) -> list[str]:
    """A paragraph for each paper, or for each language of a study of one's own."""
    if run.grid.is_papers:
        return [*_on_the_papers(run), _on_language(run, run.focus.language)]
    return [_on_language(run, language) for language in run.grid.languages]


def _on_the_papers(run: RunData) -> Iterator[str]:
    found = list(reproductions(run))
    comparable = [own for own in found if not own.changes]
    if not comparable:
        changes = ", ".join(dict.fromkeys(change for own in found for change in own.changes))
        yield (
            f"This run differs from the papers' set-up ({changes or 'languages or models'}), so it "
            "does not say whether they reproduce."
        )
    for paper, (title, headline) in _PAPERS.items():
        if own := [entry for entry in comparable if entry.paper == paper]:
            far = sorted((e for e in own if e.verdict == "differs"), key=lambda e: -abs(e.gap))
            text = (
                f"{title}: {len(own) - len(far)} of {len(own)} published figures reproduce within "
                f"{CLOSE} points."
            )
            if leading := [e for e in own if e.entry["figure"] == headline]:
                text += f" The headline is {_versus(leading[0])}."
            if far:
                furthest = _listed(list(map(_versus, far[:_LISTED])))
                text += f" The other {len(far)} do not. Furthest off: {furthest}."
            yield text


def _versus(own: Reproduction) -> str:
    name = f"{own.entry['figure']} in {own.entry['language']} ({own.entry['item']})"
    return f"{name}, {own.ours.value:.1f} against {own.entry['published']}"


def _on_language(run: RunData, language: str) -> str:
    method = "weighted" if "weighted" in run.grid.methods else "ensembles"
    pairs = [pair for pair in run.grid.pairs if pair.language == language]
    scores = {pair: own for pair in pairs if (own := run.trees(pair, method))}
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
        sentences.append(f"That is {_listed(list(gaps))}.")
    controls = {
        _CONTROLS[n]: run.trees(run.control(best, n), method) for n in run.settings["controls"]
    }
    controls["a chain"] = run.chain(best, "best-chain", usual_root(method))
    sentences.append(f"It is {_listed([_gap(top, own, n) for n, own in controls.items() if own])}.")
    return " ".join([*sentences, _on_heads(run, best)])


def _on_heads(run: RunData, pair: Pair) -> str:
    every = run.heads(pair)
    best = commonest_best_heads(every, len(every))
    named = [relation for relation in _NAMED_RELATIONS if relation in best.index] or list(
        best.index
    )
    found = []
    for row in best.loc[named[:_LISTED]].query("arcs > 0").to_dict("records"):
        lead = "against" if row["beats_position"] else "not surely above"
        found.append(
            f"layer {row['layer']}, head {row['head']} for {row['relation']} (DepAcc "
            f"{row['depacc']:.1f}, {lead} {row['baseline']:.1f} by position)"
        )
    return f"Its best heads are {_listed(found)}." if found else ""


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


def _listed(parts: list[str]) -> str:
    return parts[0] if len(parts) == 1 else f"{'; '.join(parts[:-1])}; and {parts[-1]}"
