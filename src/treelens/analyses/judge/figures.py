"""A study's figures of accuracy on minimal pairs."""

from collections import Counter
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from treelens.analyses.judge.drawing import draw_differences
from treelens.analyses.judge.effects import Effect, headline_effects
from treelens.analyses.judge.findings import JudgeFindings
from treelens.analyses.judge.plan import AGREEMENT, HARDER_TESTS, Sitting, checkpoint_sittings
from treelens.analyses.judge.shown import effect_cells
from treelens.analyses.judge.summary import ModelScore, PairScore
from treelens.grammar.intake import ENOUGH_PAIRS
from treelens.grammar.kinds import kind_name, phenomenon_name, phenomenon_of, phenomenon_rank
from treelens.plan.score_files import series_setups
from treelens.plan.trials import Setup
from treelens.report.style import COLOURS, COLUMN_WIDTH, GREY, MARKERS, empty_figure, new_figure
from treelens.views.checkpoint_queries import CheckpointFindings, followed_relations
from treelens.views.curves import draw_series, step_axis

_AGREEING = ("nsubj", "det", "amod")


def judge_through_training(run: JudgeFindings) -> Figure:
    setups = series_setups(run.layout)
    figure = new_figure(COLUMN_WIDTH * len(setups), 4.6)
    grid = figure.subplots(2, len(setups), sharex="col", squeeze=False)
    for (above, below), setup in zip(grid.T, setups, strict=True):
        _draw_behaviour(above, run, setup)
        _draw_heads(below, CheckpointFindings(run.settings, run.files), setup)
        above.set(title=run.title_of(setup), ylabel="accuracy (%)")
        below.set(xlabel="training step", ylabel="DepAcc (%)")
        for axes in (above, below):
            step_axis(axes, list(run.layout.series(setup.model)))
            if axes.get_legend_handles_labels()[0]:
                axes.legend(fontsize=8)
    return figure


def _draw_behaviour(axes: Axes, run: JudgeFindings, setup: Setup) -> None:
    curves: dict[str, dict[int, PairScore]] = {}
    for sitting in checkpoint_sittings(run.layout):
        if sitting.setup == setup and (model := run.score(sitting)):
            named = {phenomenon_name(each.name): each for each in model.phenomena}
            for name, score in (named or {sitting.test: model}).items():
                curves.setdefault(name, {})[sitting.step or 0] = score
    for (name, scores), colour, marker in zip(curves.items(), cycle(COLOURS), cycle(MARKERS)):
        steps = sorted(scores)
        draw_series(axes, steps, [scores[step].estimate for step in steps], colour, marker, name)
    if not curves:
        axes.text(0.5, 0.6, "no pairs could be scored", ha="center", transform=axes.transAxes)
    axes.axhline(50, color=GREY, linestyle=":", linewidth=1)


def _draw_heads(axes: Axes, run: CheckpointFindings, setup: Setup) -> None:
    followed = followed_relations(run, setup)
    relations = [name for name in _AGREEING if name in followed] or followed[: len(_AGREEING)]
    steps = run.steps(setup)
    for relation, colour, marker in zip(relations, cycle(COLOURS[1:]), cycle(MARKERS)):
        scores = [run.depacc(setup, relation, step=step) for step in steps]
        draw_series(axes, steps, scores, colour, marker, relation)
        if baseline := run.positional(setup, relation, step=steps[0]):
            axes.axhline(baseline.value, color=colour, linestyle="--", linewidth=1)


def judge_attraction(run: JudgeFindings) -> Figure:
    panels: dict[str, dict[tuple[str, str], Effect]] = {}
    for test in HARDER_TESTS:
        for language, judgement in run.judgements(test).items():
            for effect in headline_effects(judgement.leading_effects):
                if effect.items >= ENOUGH_PAIRS:
                    title = str(effect_cells(effect)[0])
                    panels.setdefault(title, {})[language, effect.model] = effect
    if not panels:
        return empty_figure(f"No treebank gives {ENOUGH_PAIRS} items.")
    places = [place for effects in panels.values() for place in effects]
    languages = sorted({language for language, _ in places}, key=run.language_name)
    models = list(dict.fromkeys(model for _, model in places))
    height = 1.3 + len(languages) * (0.12 + 0.08 * len(models))
    figure = new_figure(1 + 2.8 * len(panels), height)
    grid = figure.subplots(1, len(panels), squeeze=False)[0]
    for axes, (title, effects) in zip(grid, panels.items(), strict=True):
        series = {model: [effects.get((code, model)) for code in languages] for model in models}
        draw_differences(axes, list(map(run.language_name, languages)), series)
        axes.set_title(title)
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure


def judge_matrix(run: JudgeFindings) -> Figure:
    scores = {
        setup: score
        for setup in run.grid.setups
        if (score := run.score(Sitting(setup, AGREEMENT))) and score.knows_script
    }
    if not scores:
        return empty_figure("No pairs could be scored.")
    languages = sorted(
        {s.language for s in scores}, key=lambda code: (run.family(code), run.language_name(code))
    )
    models = list(dict.fromkeys(setup.model for setup in scores))
    cells = {
        (setup, kind.name): kind
        for setup, score in scores.items()
        for kind in _columns_of(score)
        if kind.has_enough
    }
    counts = Counter(kind for _, kind in cells)
    kinds = sorted(counts, key=lambda kind: (phenomenon_rank(kind), kind))
    if not kinds:
        return empty_figure(f"No kind has {ENOUGH_PAIRS} different pairs.")
    figure = new_figure(
        max(2.2 + 0.55 * len(kinds), 5), len(models) * (1.85 + 0.24 * len(languages))
    )
    panels = figure.subplots(len(models), squeeze=False)[:, 0]
    for axes, model in zip(panels, models, strict=True):
        gains = np.full((len(languages), len(kinds)), np.nan)
        for row, column in np.ndindex(gains.shape):
            if cell := cells.get((Setup(languages[row], model), kinds[column])):
                gains[row, column] = gain = cell.accuracy - (cell.baseline or 0)
                text = f"{cell.accuracy:.0f}|{cell.baseline:.0f}"
                axes.text(
                    column,
                    row,
                    text,
                    ha="center",
                    va="center",
                    fontsize=7,
                    color="white" if abs(gain) > 30 else "black",
                )
        image = axes.imshow(gains, cmap="RdBu", vmin=-50, vmax=50, aspect="auto")
        axes.set_xticks(
            range(len(kinds)),
            [phenomenon_name(kind_name(kind)) for kind in kinds],
            rotation=40,
            ha="right",
            rotation_mode="anchor",
        )
        axes.set_yticks(range(len(languages)), list(map(run.language_name, languages)))
        axes.set_title(f"{model}\naccuracy | baseline")
    figure.colorbar(image, ax=panels, label="points above the baseline", fraction=0.03, pad=0.01)
    return figure


def _columns_of(score: ModelScore) -> list[PairScore]:
    """The kinds of word order share one small sample, and so one column."""
    kinds = [kind for kind in score.paradigms if phenomenon_of(kind.name) != "order"]
    return [*kinds, *(group for group in score.phenomena if group.name == "order")]
