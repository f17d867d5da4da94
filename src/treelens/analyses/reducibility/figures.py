"""Reducibility by part of speech."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from treelens.analyses.reducibility import plan
from treelens.analyses.reducibility.word_findings import is_leaf
from treelens.report.run_data import RunData
from treelens.report.style import BLUE, YELLOW, new_panels
from treelens.treebank.reader import read_treebank
from treelens.treebank.sentence import Sentence


def reducibility_figure1_pos(run: RunData) -> Figure:
    panels = []
    for setup in plan.setups(run.layout):
        gold = read_treebank(run.layout.treebank(setup.language, "reducibility"))
        scored = read_treebank(plan.trees(run.layout, setup, "r"))
        # The scored sentences are those of the treebank that passed the filter, in order.
        remaining = iter(gold)
        both = [(next(g for g in remaining if g.words == s.words), s) for s in scored]
        first = both[: run.settings["reducibility"]["sentences"]]
        panels += [(setup, part) for part in ([first, both] if len(both) > len(first) else [first])]
    figure, grid = new_panels(len(panels), columns=2, width=5.6, height=4.7)
    for axes, (setup, sentences) in zip(grid, panels, strict=True):
        words = _scatter(axes, sentences)
        axes.set_title(
            f"{run.title_of(setup)}: {len(sentences):,} sentences, {words:,} scored words"
        )
    entries = figure.axes[0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside upper center", ncols=3, markerscale=1.3)
    return figure


def _scatter(axes: Axes, sentences: list[tuple[Sentence, Sentence]]) -> int:
    words = [
        (tag, leaf, float(score))
        for gold, scored in sentences
        for tag, leaf, score in zip(
            gold.upos, is_leaf(gold), scored.misc("Reducibility"), strict=True
        )
        if score is not None
    ]
    tags, leaves, scores = (np.array([word[i] for word in words]) for i in range(3))
    means = {tag: scores[tags == tag].mean() for tag in sorted(set(tags))}
    order = sorted(means, key=means.__getitem__)
    # Leaves lie above their tag's line and the others below, so that neither hides the other.
    jitter = np.random.default_rng(0).uniform(0.03, 0.36, len(words)) * np.where(leaves, -1, 1)
    places = np.array([order.index(tag) for tag in tags]) + jitter
    size = 9 if len(words) < 2000 else 3
    for is_a_leaf, colour, marker, label in (
        (True, YELLOW, "o", "leaf"),
        (False, BLUE, "^", "not a leaf"),
    ):
        chosen = leaves == is_a_leaf
        axes.scatter(
            scores[chosen], places[chosen], size, colour, marker=marker, linewidths=0, label=label
        )
    axes.plot(
        [means[tag] for tag in order], range(len(order)), "k|", markersize=14, mew=2, label="mean"
    )
    axes.set_yticks(range(len(order)), order)
    axes.invert_yaxis()
    axes.set_xlabel("reducibility score (mean Euclidean distance)")
    return len(words)
