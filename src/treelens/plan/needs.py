"""The conditions under which several analyses show a table or figure."""

from treelens.plan.analysis import Need
from treelens.plan.score_files import series_setups

PAPERS = Need(lambda layout: layout.grid.is_papers)
STUDY = Need(
    lambda layout: (
        not layout.grid.is_papers
        or any(len(layout.grid.tests(code)) > 1 for code in layout.grid.languages)
    )
)
RIVALS = Need(lambda layout: layout.grid.rival_languages)


CHECKPOINTS = Need(series_setups, "a model with `checkpoints`")


SMALL = Need(lambda layout: not layout.grid.is_large)
