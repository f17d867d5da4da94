"""summary.txt: the few scores that the terminal shows, each beside its baseline and controls."""

from collections.abc import Iterator, Sequence

from treelens.analyses.trees.queries import TreeQueries
from treelens.plan.trials import EVALUATION, Pair, usual_root
from treelens.report.estimate import Estimate, value_of
from treelens.report.table import Cell, Table, to_text


def summary_blocks(run: TreeQueries) -> list[str]:
    controls = run.settings["controls"]
    trees: list[list[Cell]] = []
    depacc: list[list[Cell]] = []
    for pair in run.grid.pairs:
        others = [run.control(pair, name) for name in controls]
        for test in run.grid.tests(pair.language):
            named = [pair.language + ("" if test == EVALUATION else f"/{test}"), pair.model]
            trees += ([*named, *cells] for cells in _tree_lines(run, pair, test, others))
            scores = [run.depacc(scored, test=test) for scored in (pair, *others)]
            scores.insert(1, run.positional(pair, test=test))
            depacc.append([*named, *map(value_of, scores)])
    columns = ["language", "model", "method", "root", "UAS", "LAS", *controls]
    note = "A control's column has its UAS by the same method." if controls else ""
    return [
        to_text(Table([*columns, "sentences", "words"], trees, note)),
        to_text(Table(["language", "model", "DepAcc", "baseline", *controls], depacc)),
    ]


def _tree_lines(
    run: TreeQueries, pair: Pair, test: str, controls: list[Pair]
) -> Iterator[list[Cell]]:
    """The better chain, and then the methods that have the same kind of root."""
    methods = run.grid.curve_methods if run.grid.is_papers else run.grid.methods
    for root in ("gold", "free"):
        if chain := run.chain(pair, "best-chain", root, test=test):
            yield _line(chain["method"], chain, [None] * (1 + len(controls)))
        for method in (name for name in methods if usual_root(name) == root):
            if uas := run.trees(pair, method, test=test):
                others = [run.trees(control, method, test=test) for control in controls]
                yield _line(method, uas, [run.trees(pair, method, "las", test=test), *others])


def _line(name: str, uas: Estimate, others: Sequence[Estimate | None]) -> list[Cell]:
    return [name, uas["root"], uas.value, *map(value_of, others), uas["sentences"], uas["words"]]
