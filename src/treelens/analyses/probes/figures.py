"""UAS by layer, from states and from heads."""

import numpy as np
from matplotlib.figure import Figure

from treelens.analyses.probes.plan import probed_in_full
from treelens.report.style import BLUE, GREEN, GREY, ORANGE, new_panels
from treelens.views.tree_queries import TreeQueries

_CURVES = {
    "bilinear": ("states, bilinear probe", BLUE, "o"),
    "structural": ("states, structural probe", GREEN, "^"),
    "tree": ("the layer's best heads", ORANGE, "s"),
}


def probes_by_layer(run: TreeQueries) -> Figure:
    setups = probed_in_full(run.grid)
    figure, panels = new_panels(len(setups), columns=2, width=5.5, height=3.8)
    for axes, setup in zip(panels, setups, strict=True):
        depth = 0
        for method, (label, colour, marker) in _CURVES.items():
            if rows := run.find(setup, experiment="layers", method=method, metric="uas"):
                layers = [-1 if row["layer"] == "embeddings" else int(row["layer"]) for row in rows]
                values, low, high = np.transpose([[r["value"], r["low"], r["high"]] for r in rows])
                axes.plot(layers, values, color=colour, marker=marker, markersize=4, label=label)
                axes.fill_between(layers, low, high, color=colour, alpha=0.2, linewidth=0)
                depth = max(depth, layers[-1] + 1)
        if chain := run.chain(setup, "best-chain", "free"):
            axes.axhline(chain.value, color=GREY, linestyle="--", label="chain")
        ticks = range(0, depth, depth // 16 + 1)
        axes.set_xticks([-1, *ticks], ["emb.", *map(str, ticks)])
        axes.set(title=run.title_of(setup), xlabel="layer", ylabel="UAS (%)", ylim=(0, 100))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure
