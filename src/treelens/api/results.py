"""Reading a finished run."""

from pathlib import Path

import pandas as pd

from treelens.errors import TreelensError
from treelens.files import PathLike
from treelens.options.declaring import with_keywords
from treelens.scores.frame import read_frame


@with_keywords
def read_scores(results_folder: PathLike) -> pd.DataFrame:
    """Every score of a run: a row for each, with its settings, interval and coverage."""
    path = Path(results_folder)
    path = path if path.is_file() else path / "scores.tsv"
    if not path.is_file():
        raise TreelensError(f"{results_folder} holds no scores.tsv: has the run finished?")
    return read_frame(path)
