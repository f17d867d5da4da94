"""Where in each model the relations are found."""

from itertools import cycle

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from treelens.files import read_json
from treelens.report.figures.style import COLOURS, MARKERS, new_figure
from treelens.report.run_data import RunData
from treelens.treebank.labels import NON_CLAUSAL


def models_by_layer(run: RunData) -> Figure:
    figure = new_figure(8, 4)
    axes = figure.subplots()
    for pair, colour, marker in zip(run.grid.compared, cycle(COLOURS), cycle(MARKERS)):
        stored = read_json(run.layout.head_map(*pair))
        maps = [list(stored["depacc"][r].values()) for r in NON_CLAUSAL if r in stored["depacc"]]
        best_heads = np.array(maps).max(3)  # (relations, directions, layers)
        by_layer = (best_heads.sum(1) if stored["causal"] else best_heads.max(1)).mean(0)
        axes.plot(by_layer, color=colour, marker=marker, markersize=4, label=pair.model)
    axes.set(xlabel="layer", ylabel="DepAcc of the best head (%)", ylim=(0, 100))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(ncols=3)
    return figure
