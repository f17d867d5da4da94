"""A study's tables of single heads."""

import pandas as pd

from treelens.analyses.heads.record import differences_file
from treelens.analyses.heads.result import BASELINES, HEAD_COLUMNS, NO_TAGS, head_cells
from treelens.head_ranking.ranking import commonest_best_heads
from treelens.report.run_data import RunData
from treelens.report.table import Cell, Table
from treelens.stats.estimate import Estimate
from treelens.stats.gaps import NO_SURE_DIFFERENCE, p_text

_RELATIONS_SHOWN, _HEADS_SHOWN = 12, 15
_TESTED = ["Arcs", "A", "B", "Difference", "p", "Better"]


def study_heads(run: RunData) -> Table:
    rows: list[list[Cell]] = []
    notes = {BASELINES: True}
    for setup in run.grid.setups:
        heads = run.head_table(setup)
        for row in commonest_best_heads(heads, _RELATIONS_SHOWN).to_dict("records"):
            place = [row[key] for key in ("relation", "direction", "layer", "head")]
            rows.append([*setup, *place, *head_cells(row)])
            covered = f"{row['sentences']:,} sentences, {row['words']:,} words"
            notes[f"{run.language_name(setup.language)}: {covered}."] = True
        if heads["tag_baseline"].isna().all():
            notes[NO_TAGS] = True
    rows.sort(key=lambda row: (run.grid.languages.index(str(row[0])), row[2]))
    columns = ["Language", "Model", "Relation", "Direction", "Layer", "Head", *HEAD_COLUMNS]
    return Table(columns, rows, " ".join(notes))


def read_differences(run: RunData, language: str, level: str) -> pd.DataFrame:
    text = dict.fromkeys(("model_a", "model_b", "relation", "better"), str)
    path = differences_file(run.layout, language)
    frame = pd.read_csv(path, sep="\t", dtype=text, keep_default_na=False, na_values="")
    return frame[frame["level"] == level]


def _tested(row: dict) -> list[Cell]:
    gap = Estimate(row["difference"], row["low"], row["high"])
    return [row["arcs"], row["a"], row["b"], gap, p_text(row["p"]), row["better"]]


def study_relation_differences(run: RunData) -> Table:
    rows: list[list[Cell]] = []
    notes = []
    for language in run.grid.rival_languages:
        differences = read_differences(run, language, "relation")
        for row in differences.to_dict("records"):
            rows.append([language, row["model_a"], row["model_b"], row["relation"], *_tested(row)])
        name = run.language_name(language)
        notes.append(
            f"In {name}, intervals and p are corrected for {len(differences)} tests (Bonferroni)."
        )
    return Table(["Language", "Model A", "Model B", "Relation", *_TESTED], rows, " ".join(notes))


def study_head_differences(run: RunData) -> Table:
    rows: list[list[Cell]] = []
    notes = []
    for language in run.grid.rival_languages:
        differences, name = read_differences(run, language, "head"), run.language_name(language)
        if differences.empty:
            notes.append(f"In {name}, no two models have the same shape.")
            continue
        sure = differences[differences["better"] != NO_SURE_DIFFERENCE]
        largest = sure.sort_values("difference", key=abs, ascending=False).head(_HEADS_SHOWN)
        for row in largest.to_dict("records"):
            head = f"{row['layer']:.0f}-{row['head']:.0f} {row['direction']}"
            rows.append(
                [language, row["model_a"], row["model_b"], row["relation"], head, *_tested(row)]
            )
        notes.append(
            f"In {name}, {len(sure):,} of {len(differences):,} differences are sure after a "
            f"correction for them all (Bonferroni). The {len(largest)} largest stand here, and "
            f"every one is in differences/{language}.tsv."
        )
    columns = ["Language", "Model A", "Model B", "Relation", "Head", *_TESTED]
    return Table(columns, rows, " ".join(notes))
