"""The published figures beside ours."""

import csv
from typing import Any

import yaml

from treelens.plan.grid import Pair
from treelens.plan.home import HOME
from treelens.plan.settings import load_settings
from treelens.report.run_data import Estimate, RunData
from treelens.report.table import Cell, Table

CLOSE = 1.5
_REDUCIBILITY_SETTINGS = ("layers", "filter", "sentences", "longest_phrase")


def _published() -> list[dict[str, str]]:
    with open(HOME / "resources/published.tsv", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def quoted_figures() -> list[float]:
    """Those of systems that treelens does not run."""
    return [float(entry["published"]) for entry in _published() if not entry["match"]]


def comparison_published(run: RunData) -> Table:
    defaults = RunData(load_settings(), [])
    rows: list[list[Cell]] = []
    left_out = 0
    for entry in _published():
        published = float(entry["published"])
        paper = "Reducibility" if "reducibility" in entry["match"] else "Ensembles"
        named: list[Cell] = [f"{paper}, {entry['item']}", entry["figure"], entry["language"]]
        if not entry["match"]:
            rows.append([*named, None, published, None, None, "quoted, not run", None, None])
            continue
        pairs = (part.split("=") for part in entry["match"].split())
        match = {key: yaml.safe_load(value) for key, value in pairs}
        keys = [key for key, own in run.settings["models"].items() if own["name"] == entry["model"]]
        found = (_ours(run, Pair(entry["language"], key), match) for key in keys)
        if (ours := next(filter(None, found), None)) is None:
            left_out += 1
            continue
        difference = round(ours.value, 1) - published
        verdict = "close" if round(abs(difference), 1) <= CLOSE else "differs"
        if not _uses_papers_setup(run, defaults, entry["language"], match["experiment"]):
            verdict = "other data: not comparable"
        covered = [ours["sentences"], ours["words"]]
        rows.append([*named, ours["model"], published, ours, difference, verdict, *covered])
    papers = "; ".join(dict.fromkeys(entry["paper"] for entry in _published()))
    note = f"Published figures: {papers}."
    if left_out:
        note += f" {left_out} more need languages, models or settings that this run leaves out."
    columns = ["Source", "Figure", "Language", "Model", "Published", "Ours", "Difference"]
    return Table([*columns, "Verdict", "Sentences", "Words"], rows, note)


def _ours(run: RunData, pair: Pair, match: dict[str, Any]) -> Estimate | None:
    if match.get("method") == "best-chain":
        return run.chain(pair, "best-chain")
    if match.get("size") == 1000:  # the paper's full selection, whatever ours is
        match = match | {"size": run.grid.size}
    return run.estimate(pair, **match)


def _uses_papers_setup(run: RunData, defaults: RunData, language: str, experiment: str) -> bool:
    def setup(data: RunData) -> list[object]:
        if experiment == "reducibility":
            own = data.settings["reducibility"]
            return [own["treebanks"].get(language), *(own[key] for key in _REDUCIBILITY_SETTINGS)]
        return [data.settings["languages"][language]["evaluation"], data.grid.size]

    return setup(run) == setup(defaults)
