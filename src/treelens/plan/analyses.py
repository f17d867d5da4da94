"""The analyses that have targets of their own: probes, checkpoints, ablation and few sentences.

Each joins the whole run, and its report, once the config asks for it or it has been run.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from treelens.plan.trials import Pair

if TYPE_CHECKING:
    from treelens.plan.layout import Layout


def probed_in_full(layout: "Layout") -> list[Pair]:
    """The pairs that get every probe, its controls, and every layer."""
    return [layout.grid.focus] if layout.grid.is_papers else layout.grid.pairs


def probe_scores(layout: "Layout") -> list[str]:
    grid = layout.grid
    full = probed_in_full(layout)
    untrained = [
        grid.control(pair, "random", False)
        for pair in full
        if "random" in grid.settings["controls"]
    ]
    return [
        *(layout.scores(*pair, "probes") for pair in (*grid.pairs, *untrained)),
        *(layout.scores(*pair, "layers") for pair in full),
    ]


def checkpoint_steps(layout: "Layout") -> list[tuple[Pair, int]]:
    return [(pair, step) for pair in layout.grid.pairs for step in layout.series(pair.model)]


def checkpoint_scores(layout: "Layout") -> list[str]:
    return [layout.scores(*pair, f"checkpoint-{step}") for pair, step in checkpoint_steps(layout)]


def ablated_pairs(layout: "Layout") -> list[Pair]:
    own = layout.settings["ablation"]
    language = own["language"]
    in_language = [pair.model for pair in layout.grid.pairs if pair.language == language]
    return [Pair(language, model) for model in own["models"] or in_language]


def paradigms(layout: "Layout") -> dict[str, str]:
    """By name: a paradigm of BLiMP's, or the user's own file."""
    return {Path(own).name.split(".")[0]: own for own in layout.settings["ablation"]["paradigms"]}


def ablation_scores(layout: "Layout") -> list[str]:
    pairs = ablated_pairs(layout)
    return [
        layout.scores(*pair, f"ablation-{name}") for pair in pairs for name in paradigms(layout)
    ]


def few_scores(layout: "Layout") -> list[str]:
    grid = layout.grid
    return [
        layout.scores(*pair, "few") for pair in grid.multilingual if len(grid.transfer_sources) > 1
    ]


def included(layout: "Layout") -> dict[str, list[str]]:
    """Each included analysis, with its files of scores."""
    files = {
        "probes": probe_scores(layout),
        "checkpoints": checkpoint_scores(layout),
        "ablation": ablation_scores(layout),
        "few": few_scores(layout),
    }
    asked = {"probes": bool(layout.grid.configured_probes), "checkpoints": True}
    return {
        name: own
        for name, own in files.items()
        if own and (asked.get(name) or all(Path(path).exists() for path in own))
    }
