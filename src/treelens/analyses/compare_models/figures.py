"""Where in each of the compared models the relations are found."""

from matplotlib.figure import Figure

from treelens.analyses.compare_models.record import compared
from treelens.report.run_data import RunData
from treelens.views.layer_curves import depacc_by_layer


def models_by_layer(run: RunData) -> Figure:
    return depacc_by_layer(run, compared(run.layout))
