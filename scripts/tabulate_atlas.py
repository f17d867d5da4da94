"""The atlas in one table, for the docs: `tabulate_atlas.py RESULTS`.

The table goes to RESULTS/atlas/tables/atlas.md.
"""

import sys
from pathlib import Path

import pandas as pd
import yaml

import treelens
from treelens.analyses.trace.records import KindTrace, StoredTrace
from treelens.analyses.trace.verdicts import is_turned
from treelens.files import write_text
from treelens.grammar.kinds import kind_name
from treelens.models.identity import head_name
from treelens.report.table import Cell, Table, to_markdown
from treelens.scores.stored_results import read_result
from treelens.views.changed_heads import count_range

ATLAS = Path(sys.argv[1], "atlas")
STUDY = Path(__file__).parent.parent / "docs/studies/atlas.yaml"
MODELS = {"mbert": "mBERT", "xlm-r": "XLM-R"}
SUBJECT_NUMBER = "nsubj_Number"


def whole(value: float, low: float, high: float) -> str:
    return f"{value:.0f} [{low:.0f}, {high:.0f}]"


def agreement_cells(scores: pd.DataFrame) -> list[Cell]:
    """The models' samples differ where one of them cannot read a pair."""
    own = scores[scores["method"] == "model"].set_index("model").loc[list(MODELS)]
    baselines = scores.loc[scores["method"] == "commoner-form", "value"].round()
    counts = [count_range(map(int, each)) for each in (own["items"], own["words"], baselines)]
    return [*counts, *(whole(row.value, row.low, row.high) for row in own.itertuples())]


def trace_of(language: str, model: str) -> KindTrace | None:
    record = read_result(ATLAS / f"traces/{language}/{model}.json", StoredTrace).record
    return record.kinds[0] if record and record.kinds else None


def heads_cell(kind: KindTrace | None) -> Cell:
    if not (kind and kind.traceable and kind.changed.removed):
        return None
    stars = "*" * sum(map(is_turned, kind.values))
    return f"{head_name(kind.heads[0])}: {whole(*kind.changed.removed)}{stars}"


def trace_cells(language: str) -> list[Cell]:
    kinds = [trace_of(language, model) for model in MODELS]
    traced = [kind for kind in kinds if kind]
    if not traced:
        return [None] * (1 + len(MODELS))
    (name,) = {kind.kind for kind in traced}
    covered = count_range(kind.pairs for kind in traced)
    if name != SUBJECT_NUMBER:
        covered += f", {kind_name(name)}"
    return [covered, *map(heads_cell, kinds)]


agreement = treelens.read_scores(ATLAS).query(
    "experiment == 'judge' and subset == 'agreement' and paradigm == 'agreement' "
    "and metric == 'accuracy'"
)
treebanks = yaml.safe_load(STUDY.read_text(encoding="utf-8"))["languages"]
rows = [
    [treebank.removeprefix("ud:").partition("-")[0], *agreement_cells(own), *trace_cells(code)]
    for code, treebank in treebanks.items()
    if len(own := agreement[agreement["language"] == code])
]
columns = ["Language", "Pairs", "Words", "Baseline", *MODELS.values(), "Traced"]
columns += [f"Heads of {name}" for name in MODELS.values()]
write_text(ATLAS / "tables/atlas.md", to_markdown(Table(columns, rows)))
