"""The settings and paths of tracing in a study."""

from collections import Counter
from dataclasses import dataclass

from treelens.options.declaring import Number, declare
from treelens.options.interventions import TraceOptions
from treelens.plan.layout import Layout
from treelens.plan.run_plan import RunPlan
from treelens.plan.trials import Setup


@dataclass(frozen=True, kw_only=True)
class TraceSettings(TraceOptions):
    kind: str = declare("nsubj_Number", "The kind of pair to trace first.")
    other_pairs: Number = declare(60, "The pairs for each further phenomenon.")
    transfer: Number = declare(3, "The first so many languages lend their heads to the others.")
    skip_languages: list[str] = declare([], "The languages that are not traced.")


def trace_file(layout: Layout, setup: Setup, extension: str) -> str:
    """`tsv` is what `treelens trace -o` writes, `json` the results, and `npz` the heads' means."""
    return f"{layout.root}/traces/{setup.language}/{setup.model}.{extension}"


def transfer_file(layout: Layout, setup: Setup) -> str:
    return f"{layout.root}/traces/{setup.language}/borrowed/{setup.model}.json"


def lenders(layout: Layout, setup: Setup) -> list[Setup]:
    """Give the other languages of the model, whose heads are tried in this one."""
    skipped, count = (layout.settings["trace"][key] for key in ("skip_languages", "transfer"))
    if setup.language in skipped:
        return []
    every = [s for s in layout.grid.setups if s.model == setup.model and s.language not in skipped]
    return [other for other in every[:count] if other != setup]


def tracking_table(layout: RunPlan, setup: Setup) -> list[str]:
    """Name the heads to compare with, if the study ranks heads anyway."""
    is_ranked = any(analysis.name == "heads" for analysis in layout.analyses)
    return [layout.head_table(*setup)] if is_ranked else []


def own_scores(layout: Layout) -> list[str]:
    return [layout.scores(*setup, "trace") for setup in layout.grid.setups]


def transfer_scores(layout: Layout) -> list[str]:
    return [
        layout.scores(*setup, "trace-transfer")
        for setup in layout.grid.setups
        if lenders(layout, setup)
    ]


def scores(layout: Layout) -> list[str]:
    return [*own_scores(layout), *transfer_scores(layout)]


def results(layout: Layout) -> list[str]:
    return [
        *own_scores(layout),
        *(trace_file(layout, setup, "json") for setup in layout.grid.setups),
    ]


def transfers(layout: Layout) -> list[str]:
    borrowing = (setup for setup in layout.grid.setups if lenders(layout, setup))
    return [*transfer_scores(layout), *(transfer_file(layout, setup) for setup in borrowing)]


def has_several_models(layout: Layout) -> bool:
    return max(Counter(setup.language for setup in layout.grid.setups).values()) > 1


def has_several_languages(layout: Layout) -> bool:
    return max(Counter(setup.model for setup in layout.grid.setups).values()) > 1
