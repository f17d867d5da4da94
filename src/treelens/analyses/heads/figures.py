"""Where in each model the relations are found."""

from matplotlib.figure import Figure

from treelens.report.run_data import RunData
from treelens.views.layer_curves import depacc_by_layer


def study_by_layer(run: RunData) -> Figure:
    return depacc_by_layer(run, run.grid.setups)
