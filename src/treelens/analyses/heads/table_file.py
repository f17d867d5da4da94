"""Reading the table that `treelens heads -o` wrote."""

import csv
import io
from typing import TYPE_CHECKING

import pandas as pd

from treelens.errors import TreelensError
from treelens.files import PathLike
from treelens.treebank.encoding import read_text

if TYPE_CHECKING:
    from treelens.plan.trials import Pair
    from treelens.report.run_data import RunData


def heads_of(run: "RunData", pair: "Pair") -> pd.DataFrame:
    return read_head_table(run.layout.head_table(*pair))


def read_head_table(path: PathLike) -> pd.DataFrame:
    """Also after a spreadsheet has saved it."""
    text = io.StringIO(read_text(path).lstrip())
    try:
        frame = pd.read_csv(text, sep=None, engine="python", keep_default_na=False, na_values="")
    except (ValueError, csv.Error) as error:
        raise TreelensError(f"{path} is no table of heads: {error}") from None
    frame = frame.rename(columns=lambda name: name.strip().lower()).dropna(how="all")
    for name in ("relation", "layer", "head", "selection_depacc"):
        if name not in frame.columns:
            raise TreelensError(f"{path} has no column {name!r}: make it with `treelens heads -o`")
    return frame.assign(relation=frame["relation"].astype(str).str.strip().str.removeprefix("'"))
