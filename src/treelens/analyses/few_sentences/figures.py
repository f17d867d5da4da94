"""Learning curves for a new language."""

from matplotlib.figure import Figure

from treelens.analyses.few_sentences.tables import SOURCES, few_groups, few_score
from treelens.report.run_data import RunData
from treelens.report.score import value_of
from treelens.report.style import BLUE, GREY, ORANGE, new_panels


def few_sentences_curves(run: RunData) -> Figure:
    groups, sizes = few_groups(run), sorted(run.settings["few_sentences"]["sizes"])
    figure, panels = new_panels(len(groups), columns=4, width=2.6, height=2.1)
    for axes, (name, setups) in zip(panels, groups.items(), strict=True):
        for source, colour, marker in (("from", BLUE, "o"), ("alone", ORANGE, "s")):
            values = [value_of(few_score(run, setups, source, size, "las")) or 0 for size in sizes]
            axes.plot(
                sizes, values, color=colour, marker=marker, markersize=4, label=SOURCES[source]
            )
        if unseen := few_score(run, setups, "unseen", 0, "las"):
            axes.axhline(unseen.value, color=GREY, linestyle="--", label="unseen")
        axes.set(title=name, xscale="log", ylim=(0, 100))
        axes.set_xticks(sizes, list(map(str, sizes)))
        axes.minorticks_off()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    figure.supxlabel("sentences of the new language, at most (log scale)")
    figure.supylabel("LAS (%)")
    return figure
