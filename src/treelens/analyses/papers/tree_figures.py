"""Two trees of one sentence, above it and below."""

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from treelens.analyses.papers.modifications import changed_words, modification_examples
from treelens.analyses.papers.record import languages_shown
from treelens.plan.trials import Setting
from treelens.report.arc_layout import arc_levels, is_right_to_left, word_centres
from treelens.report.run_data import RunData
from treelens.report.style import BLUE, GREY, ORANGE, new_figure
from treelens.scores.attachment import count_attachments
from treelens.treebank.reader import read_treebank
from treelens.treebank.sentence import Sentence

_READABLE_LENGTHS = range(8, 13)


class TreePair(NamedTuple):
    title: str
    above: Sentence
    below: Sentence
    marked: Sequence[bool]


def ensembles_table1_modifications_drawn(run: RunData) -> Figure:
    examples = modification_examples()
    return draw_pairs([TreePair(n, old, new, changed_words(old, new)) for n, old, new in examples])


def ensembles_figure3_trees(run: RunData) -> Figure:
    panels = []
    for setup in languages_shown(run.layout, "tree_languages"):
        gold = read_treebank(run.layout.treebank(setup.language, "evaluation"))
        (trial,) = run.grid.trials_of(setup, Setting("ensembles"))
        predicted = read_treebank(run.layout.trees(trial))
        uas = count_attachments(gold, predicted)["uas"]
        by_sentence = 100 * uas.hits / uas.totals
        misfit = [max(_READABLE_LENGTHS[0] - n, n - _READABLE_LENGTHS[-1], 0) for n in uas.totals]
        _, _, best = min(zip(misfit, abs(by_sentence - uas.percent), range(len(gold)), strict=True))
        wrong = [a != b for a, b in zip(gold[best].heads, predicted[best].heads, strict=True)]
        title = f"{run.title_of(setup)}: UAS {by_sentence[best]:.0f} here, "
        title += f"{uas.percent:.1f} overall"
        panels.append(TreePair(title, gold[best], predicted[best], wrong))
    return draw_pairs(panels)


def draw_pairs(panels: Sequence[TreePair]) -> Figure:
    heights = [sum(max(arc_levels(s.heads)) for s in (p.above, p.below)) + 3.5 for p in panels]
    width = max(word_centres(panel.above.words)[1] for panel in panels)
    figure = new_figure(max(4, 0.085 * width), 0.24 * sum(heights) + 0.2 * len(panels))
    grid = figure.subplots(len(panels), squeeze=False, height_ratios=heights)
    for axes, panel in zip(grid[:, 0], panels, strict=True):
        words = panel.above.words
        centres, _ = word_centres(words)
        for centre, word in zip(centres, words, strict=True):
            axes.text(centre, 0, word, ha="center", va="center", fontsize=10)
        top = _draw_arcs(axes, centres, panel.above, 1, [False] * len(words))
        bottom = _draw_arcs(axes, centres, panel.below, -1, panel.marked)
        axes.set(
            xlim=(width, 0) if is_right_to_left(words) else (0, width), ylim=(bottom - 1, top + 1)
        )
        axes.set_title(panel.title, loc="left", fontweight="bold")
        axes.set_axis_off()
    return figure


def _draw_arcs(
    axes: Axes, centres: Sequence[float], tree: Sentence, side: int, marked: Sequence[bool]
) -> float:
    levels = arc_levels(tree.heads)
    for x, head, label, level, mark in zip(
        centres, tree.heads, tree.labels, levels, marked, strict=True
    ):
        colour = ORANGE if mark else GREY if side > 0 else BLUE
        foot, top = 0.6 * side, (level + 0.6) * side
        start = centres[head - 1] + (0.7 if centres[head - 1] < x else -0.7) if head else x
        heights = [foot if head else top, top, top, foot]
        axes.plot([start, start, x, x], heights, "--" if mark else "-", color=colour, linewidth=1)
        axes.plot(x, foot, "v" if side > 0 else "^", color=colour, markersize=4)
        place = "bottom" if side > 0 else "top"
        middle, height = (start + x) / 2, top + 0.08 * side
        axes.text(middle, height, label, ha="center", va=place, fontsize=7.5, color=colour)
    return (max(levels) + 0.6) * side
