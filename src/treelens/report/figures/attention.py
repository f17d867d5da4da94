"""Heat maps of attention within one sentence."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke

from treelens.conventions import Floats
from treelens.report.figures.examples import Example, choose_example, ensembles_of
from treelens.report.figures.style import ORANGE, new_figure
from treelens.report.run_data import RunData


class Panel(NamedTuple):
    title: str
    words: Sequence[str]
    matrix: Floats
    marks: Mapping[str, Sequence[tuple[int, int]]]


def draw_panels(rows: Sequence[Sequence[Panel]]) -> Figure:
    columns = max(map(len, rows))
    figure = new_figure(3.2 * columns + 0.9, 3.3 * len(rows))
    grid = figure.subplots(len(rows), columns, squeeze=False)
    outline = [withStroke(linewidth=2, foreground="white")]
    for panels, row in zip(rows, grid, strict=True):
        for unused in row[len(panels) :]:
            unused.set_axis_off()
        for panel, axes in zip(panels, row, strict=False):
            image = axes.imshow(panel.matrix, cmap="Blues", vmin=0, vmax=1)
            axes.set_xticks(range(len(panel.words)), panel.words, rotation=90, fontsize=8)
            axes.set_yticks(range(len(panel.words)), panel.words, fontsize=8)
            axes.set_title(panel.title)
            for mark, cells in panel.marks.items():
                for y, x in cells:
                    axes.text(
                        x,
                        y,
                        mark,
                        ha="center",
                        va="center",
                        color=ORANGE,
                        fontweight="bold",
                        path_effects=outline,
                    )
    figure.colorbar(
        image, ax=grid, shrink=min(0.8, 1.4 / len(rows)), label="attention from row to column"
    )
    return figure


def _ensemble_rows(run: RunData, wanted: Sequence[tuple[str, str]], most: int | None) -> Figure:
    ensembles = ensembles_of(run, run.focus)
    shown = [own for own in wanted if own[0] in ensembles] or [("all", "d2p")]
    example = choose_example(run, run.focus, [relation for relation, _ in shown])
    rows = []
    for relation, direction in shown:
        heads = list(ensembles[relation][direction].heads)
        words, marks = example.sentence.words, {"×": example.cells(relation, direction)}
        title = f"{relation} {direction}: mean of all {len(heads)}"
        mean = Panel(title, words, example.attention[heads].mean(0), marks)
        rows.append(
            [
                mean,
                *(Panel(example.name(h), words, example.attention[h], marks) for h in heads[:most]),
            ]
        )
    return draw_panels(rows)


def ensembles_figure1_heads(run: RunData) -> Figure:
    return _ensemble_rows(run, [("amod", "d2p"), ("obj", "d2p")], most=2)


def ensembles_figure8_ensembles(run: RunData) -> Figure:
    wanted = [("amod", "d2p"), ("obj", "d2p"), ("nsubj", "p2d"), ("aux", "d2p")]
    return _ensemble_rows(run, wanted, most=None)


def ensembles_figure5_multipurpose(run: RunData) -> Figure:
    letters = {"amod": "A", "aux": "X", "det": "D"}
    ensembles = ensembles_of(run, run.focus)
    present = [relation for relation in letters if relation in ensembles] or ["all"]
    uses = Counter(head for relation in present for head in ensembles[relation]["d2p"].heads)
    example = choose_example(run, run.focus, present)
    marks = {letter: example.cells(relation, "d2p") for relation, letter in letters.items()}
    panels = []
    for head, _ in uses.most_common(2):
        serves = ", ".join(r for r in present if head in ensembles[r]["d2p"].heads)
        panels.append(_head_panel(example, head, f"{example.name(head)}: {serves}", marks))
    return draw_panels([panels])


def ensembles_figure6_languages(run: RunData) -> Figure:
    pairs = run.shown("head_languages", 4)
    every = [ensembles_of(run, pair) for pair in pairs]
    relation = "amod" if any("amod" in own for own in every) else "all"
    members = [own[relation]["d2p"].heads if relation in own else () for own in every]
    ((head, _),) = Counter(head for heads in members for head in heads).most_common(1)
    panels = []
    for pair, heads in zip(pairs, members, strict=True):
        example = choose_example(run, pair, [relation])
        title = f"{pair.language}: {example.name(head)}" + (
            "" if head in heads else " (not selected)"
        )
        panels.append(_head_panel(example, head, title, {"×": example.cells(relation, "d2p")}))
    return draw_panels([panels[start : start + 2] for start in range(0, len(panels), 2)])


def _head_panel(
    example: Example, head: int, title: str, marks: Mapping[str, Sequence[tuple[int, int]]]
) -> Panel:
    return Panel(title, example.sentence.words, example.attention[head], marks)
