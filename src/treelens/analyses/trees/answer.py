"""The run's answer on trees, in sentences made from its scores."""

from treelens.analyses.trees.comparisons import comparisons
from treelens.plan.needs import STUDY
from treelens.plan.trials import EVALUATION, Setup, usual_root
from treelens.report.answers import Answer, Mark
from treelens.report.score import gap_between
from treelens.report.table import cell_text, listed
from treelens.views.tree_queries import TreeQueries

_CONTROLS = {"random": "untrained", "position": "position only", "nonce": "senseless words"}
_LISTED = 3


def _headline(run: TreeQueries) -> str:
    return "weighted" if "weighted" in run.grid.methods else "ensembles"


def on_trees(run: TreeQueries, setup: Setup) -> Answer | None:
    """It must beat every control, so no correction is needed. Nonce text is no rival to beat."""
    method = _headline(run)
    if not (ours := run.trees(setup, method)):
        return None
    controls = {
        _CONTROLS[n]: run.trees(run.control(setup, n), method) for n in run.settings["controls"]
    }
    controls["chain"] = run.chain(setup, "best-chain", usual_root(method))
    found = {name: control for name, control in controls.items() if control}
    rivals = {name: gap_between(ours, c) for name, c in found.items() if name != _CONTROLS["nonce"]}
    unbeaten = [name for name, gap in rivals.items() if not (gap.is_sure and gap.value > 0)]
    how = (
        "Weighted heads, a trained probe," if method == "weighted" else "Given the root, ensembles"
    )
    verdict = (
        f"not surely more than the control “{unbeaten[0]}”"
        if unbeaten
        else "more than the controls"
    )
    if list(rivals) == ["chain"] and not unbeaten:
        verdict = "more than a chain of neighbours"
    if nonce := found.get(_CONTROLS["nonce"]):
        verdict += f"; with senseless words, {nonce.value:.0f}%"
    sentence = f"{how} find the parent of {ours.value:.0f}% of words, {verdict}."
    marks = [Mark("model", ours), *(Mark(name, c, True) for name, c in found.items())]
    item = "study_trees" if STUDY.is_met(run.layout) else "beyond_methods"
    return Answer(setup, sentence, "words with the right parent (UAS)", marks, item)


def on_rivals(run: TreeQueries, language: str) -> str:
    """From the same tests as the table of differences."""
    wanted = (EVALUATION, _headline(run), "uas")
    found = [c for c in comparisons(run, language) if (c.test, c.method, c.metric) == wanted]
    parts = []
    for a, b, *_, gap in sorted(found, key=lambda each: each.gap.p)[:_LISTED]:
        size = f"{a.model} less {b.model}: {cell_text(gap.in_points)} points of UAS"
        if gap.is_sure:
            parts.append(f"{gap.better(a.model, b.model)} gives the better trees ({size})")
        else:
            parts.append(f"there is no sure difference in trees ({size})")
    more = f" The table of differences has all {len(found)}." if len(found) > _LISTED else ""
    return f"In {run.language_name(language)}, {listed(parts)}.{more}" if parts else ""
