"""The picture of a trace: the heads' effects, curve and sources, and the feature's path."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.image import AxesImage
from matplotlib.ticker import MaxNLocator

from treelens.analyses.trace.records import KindTrace, PathCell, Route
from treelens.analyses.trace.shown import sources_by_role
from treelens.analyses.trace.verdicts import CHANCE
from treelens.grammar.kinds import kind_name
from treelens.grammar.roles import ROLES
from treelens.interventions.trial import Measured
from treelens.models.identity import head_name
from treelens.report.style import BLUE, GREEN, GREY, ORANGE, PINK, SKY, YELLOW, new_figure
from treelens.views.changed_heads import draw_controls_at

_MOST_KINDS, _NAMED_HEADS = 12, 4
_ROLE_COLOURS = dict(zip(ROLES, (SKY, BLUE, GREEN, ORANGE, PINK, YELLOW, GREY), strict=True))


def draw_kinds(kinds: Sequence[tuple[str, KindTrace]], with_paths: bool = True) -> Figure:
    """Each kind comes with its title, and gets a row of panels, below its path if it has one."""
    shown = kinds[:_MOST_KINDS]
    columns = 3 + any(kind.depacc and kind.alone for _, kind in shown)
    heights = [3.1 + 4.4 * bool(with_paths and kind.route) for _, kind in shown]
    figure = new_figure(3.3 * columns, sum(heights))
    parts = figure.subfigures(len(shown), squeeze=False, height_ratios=heights).flat
    for part, (title, kind) in zip(parts, shown, strict=True):
        doubt = "" if kind.traceable else f"\n{kind.verdict}"
        part.suptitle(
            f"{title}: {kind_name(kind.kind)}, {kind.pairs} test pairs, {kind.replacement}{doubt}",
            fontsize=10,
        )
        if with_paths and kind.route:
            above, part = part.subfigures(2, height_ratios=[4.4, 3.1])
            _draw_path_over_example(above, kind, kind.route)
        panels = part.subplots(1, columns)
        _draw_map(part, panels[0], kind)
        _draw_curve(panels[1], kind)
        _draw_sources(panels[2], kind)
        for axes in panels[3:]:
            _draw_against_depacc(axes, kind)
    if len(kinds) > len(shown):
        figure.supxlabel(f"The first {len(shown)} of {len(kinds)}")
    return figure


def draw_path(axes: Axes, kind: KindTrace, roles: Sequence[str]) -> AxesImage:
    """A column for each role's state, and one for the MLP. The colour is the margin removed."""
    columns = [*(("state", role) for role in roles), ("mlp", "target")]
    shares = np.full((len(kind.estimates), len(columns)), np.nan)
    for cell in kind.path:
        if cell.significant and (cell.site, cell.role) in columns:
            shares[cell.layer, columns.index((cell.site, cell.role))] = _share_removed(cell)
    top = 100 if kind.replacement == "patch" else 200
    image = axes.imshow(shares, cmap="YlGnBu", vmin=0, vmax=top, origin="lower", aspect="auto")
    axes.axvline(len(roles) - 0.5, color=GREY, linewidth=0.8)
    axes.yaxis.set_major_locator(MaxNLocator(12, integer=True))
    return image


def _draw_path_over_example(part: SubFigure, kind: KindTrace, route: Route) -> None:
    axes, present = part.subplots(), {cell.role for cell in kind.path}
    roles = [role for role in dict.fromkeys([*route.example, *ROLES]) if role in present]
    image = draw_path(axes, kind, roles)
    for cell in (cell for cell in kind.path if cell.significant):
        column = roles.index(cell.role) if cell.site == "state" else len(roles)
        is_dark = _share_removed(cell) > image.get_clim()[1] / 2
        text = f"{cell.accuracy:.0f} / {cell.margin:.1f}"
        axes.text(
            column,
            cell.layer,
            text,
            ha="center",
            va="center",
            fontsize=8,
            color="white" if is_dark else "black",
        )
    words = [
        textwrap.fill(route.example.get(role, ""), 16, max_lines=3, placeholder=" …")
        for role in roles
    ]
    labels = [f"{text}\n({role})".strip() for text, role in zip(words, roles, strict=True)]
    axes.set_xticks(range(len(roles) + 1), [*labels, "MLP at\nthe target"])
    intact = (
        f"Accuracy / margin with that state changed; intact, {route.accuracy:.0f} / "
        f"{route.margin:.1f}"
    )
    axes.set(
        ylabel="block",
        title=f"{route.sentence}\n{intact}. Empty cells do not beat a random shift.",
    )
    part.colorbar(image, ax=axes, label="margin removed (%)", pad=0.01)


def _draw_map(part: SubFigure, axes: Axes, kind: KindTrace) -> None:
    reach = float(np.abs(kind.estimates).max()) or 1
    image = axes.imshow(
        kind.estimates, cmap="RdBu_r", vmin=-reach, vmax=reach, origin="lower", aspect="auto"
    )
    layers, heads = np.transpose(kind.heads)
    axes.plot(heads, layers, ".", color="black", markeredgecolor="white", markeredgewidth=0.5)
    axes.set(xlabel="head", ylabel="layer", title="Estimated effects; dots mark the best")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(6, integer=True))
    part.colorbar(image, ax=axes, label="margin lost (nats)")


def _draw_curve(axes: Axes, kind: KindTrace) -> None:
    is_patched = kind.replacement == "patch"

    def draw(points: Sequence[Measured], style: str, colour: str, label: str) -> None:
        sizes = [len(point.heads) for point in points]
        values, low, high = zip(
            *(p.nats if is_patched else p.estimate for p in points), strict=True
        )
        axes.vlines(sizes, low, high, colour)
        axes.plot(sizes, values, style, color=colour, markersize=4, label=label)

    draw([kind.intact, *kind.curve], "o-", BLUE, "the best heads")
    if kind.controls:
        values = [control.margin if is_patched else control.accuracy for control in kind.controls]
        draw_controls_at(axes, len(kind.named.heads), values, 0.4, GREY)
    if kind.tracking:
        draw([kind.tracking.changed], "s", ORANGE, "highest DepAcc")
    axes.axhline(0 if is_patched else CHANCE, color=GREY, linestyle=":", linewidth=1)
    axes.set_xticks([len(point.heads) for point in (kind.intact, *kind.curve)])
    axes.set(xlabel="heads changed", title="Changed together")
    axes.set(
        **{"ylabel": "margin (nats)"}
        if is_patched
        else {"ylabel": "accuracy (%)", "ylim": (-3, 103)}
    )
    axes.legend(fontsize=8, loc="best")


def _draw_sources(axes: Axes, kind: KindTrace) -> None:
    sources = sources_by_role(kind)
    above, below = np.zeros((2, len(sources)))
    for role, effects in sources.items():
        left = np.where(effects > 0, above, below)
        axes.barh(sources.index, effects, left=left, color=_ROLE_COLOURS[str(role)], label=role)
        above, below = above + effects.clip(lower=0), below + effects.clip(upper=0)
    axes.invert_yaxis()
    axes.set(
        xlabel="estimated margin lost (nats)",
        ylabel="layer-head",
        title="Where each head takes it from",
    )
    axes.legend(fontsize=7, loc="lower right", handlelength=1, labelspacing=0.2)


def _draw_against_depacc(axes: Axes, kind: KindTrace) -> None:
    if not (depacc := dict(kind.depacc)):
        axes.set_axis_off()
        return
    others = [head for head in depacc if head not in kind.heads]
    estimates = [kind.estimates[layer][head] for layer, head in others]
    axes.plot(
        [depacc[head] for head in others], estimates, ".", color=GREY, alpha=0.5, label="estimated"
    )
    places = [depacc.get(head, np.nan) for head in kind.heads]
    effects, low, high = zip(*(point.lost for point in kind.alone), strict=True)
    axes.vlines(places, low, high, BLUE)
    axes.plot(places, effects, "o", color=BLUE, markersize=4, label="exact")
    for head, *point in zip(kind.heads[:_NAMED_HEADS], places, effects, strict=False):
        axes.annotate(
            head_name(head),
            (point[0], point[1]),
            (4, 0),
            textcoords="offset points",
            va="center",
            fontsize=8,
        )
    axes.set(
        xlabel="DepAcc (%)",
        ylabel="margin lost (nats)",
        xlim=(-3, 103),
        title="Effect against DepAcc",
    )
    axes.legend(fontsize=8, loc="best")


def _share_removed(cell: PathCell) -> float:
    return 100 * cell.effect / abs(cell.effect + cell.margin)
