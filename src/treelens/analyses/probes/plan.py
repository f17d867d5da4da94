"""Which probes on hidden states are fitted, and where."""

from treelens.analyses.trees.studies import trials
from treelens.plan.grid import Grid
from treelens.plan.layout import Layout
from treelens.plan.trials import EMBEDDINGS_SUFFIX, Pair, Setting, Trial

PROBES = ("structural", "bilinear", "combined")


def configured(grid: Grid) -> list[str]:
    return [method for method in PROBES if method in grid.methods]


def probed_in_full(grid: Grid) -> list[Pair]:
    """The pairs that get every probe, its controls, and every layer."""
    return [grid.focus] if grid.is_papers else grid.pairs


def scores(layout: Layout) -> list[str]:
    grid, full = layout.grid, probed_in_full(layout.grid)
    has_untrained = "random" in grid.settings["controls"]
    untrained = [grid.control(pair, "random", False) for pair in full if has_untrained]
    by_method = [layout.scores(*pair, "probes") for pair in (*grid.pairs, *untrained)]
    return [*by_method, *(layout.scores(*pair, "layers") for pair in full)]


def probe_trials(grid: Grid, pair: Pair) -> list[Trial]:
    """Those that the analysis of trees lacks. The papers' further languages get only the last."""
    names = configured(grid) or list(PROBES)
    if pair in probed_in_full(grid):
        names = [*names, *dict.fromkeys(map(embeddings_control, names))]
    elif pair in grid.pairs:
        names = names[-1:]
    wanted = (trial for name in names for trial in grid.trials_of(pair, Setting(name)))
    return [trial for trial in wanted if trial not in trials(grid, pair)]


def embeddings_control(method: str) -> str:
    """Alone: so without the attention that `combined` adds."""
    return ("bilinear" if method == "combined" else method) + EMBEDDINGS_SUFFIX
