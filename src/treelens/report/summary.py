"""summary.txt: the few scores that the terminal shows, each beside its baseline and controls."""

import textwrap
from collections.abc import Iterator, Sequence

from treelens.plan.studies import REDUCIBILITY_TABLE_1
from treelens.plan.trials import EVALUATION, Pair, usual_root
from treelens.report.caveats import caveats
from treelens.report.estimate import Estimate, value_of
from treelens.report.run_data import RunData
from treelens.report.table import Cell, Table, to_text


def summary_text(run: RunData) -> str:
    controls = run.settings["controls"]
    trees: list[list[Cell]] = []
    depacc: list[list[Cell]] = []
    for pair in run.grid.pairs:
        others = [run.control(pair, name) for name in controls]
        for test in run.grid.tests(pair.language):
            named = [pair.language + ("" if test == EVALUATION else f"/{test}"), pair.model]
            trees += ([*named, *cells] for cells in _tree_lines(run, pair, test, others))
            scores = [run.depacc(own, test=test) for own in (pair, *others)]
            scores.insert(1, run.positional(pair, test=test))
            depacc.append([*named, *map(value_of, scores)])
    for pair in run.grid.reducibility:
        chains = (
            run.estimate(pair, subset="first", method=f"{s}-chain") for s in ("left", "right")
        )
        chain = max(filter(None, chains), key=lambda own: own.value)
        trees.append(
            [*pair, *_line("chain, reducibility's text", chain, [None] * (1 + len(controls)))]
        )
        for parser in (own for own in REDUCIBILITY_TABLE_1 if own.algorithm == "r"):
            if uas := run.estimate(pair, subset="first", method=parser.name):
                name = "reducibility R" + (" + punctuation" if parser.reducible_punct else "")
                trees.append([*pair, *_line(name, uas, [None] * (1 + len(controls)))])
    columns = ["language", "model", "method", "root", "UAS", "LAS", *controls]
    root = run.layout.root
    lines = [
        to_text(Table([*columns, "sentences", "words"], trees)),
        "A control's column has its UAS by the same method.\n" if controls else "",
        to_text(Table(["language", "model", "DepAcc", "baseline", *controls], depacc)) + "\n",
        *(textwrap.fill(text, 100) for text in caveats(run.rows_read)),
        f"Open {root}/report.html. Every score is in {root}/scores.tsv.",
        f"Tables are in {root}/tables/, figures in {root}/figures/, trees in {root}/trees/.",
    ]
    return "\n".join(lines) + "\n"


def _tree_lines(run: RunData, pair: Pair, test: str, controls: list[Pair]) -> Iterator[list[Cell]]:
    """The better chain, and then the methods that have the same kind of root."""
    methods = run.grid.curve_methods if run.grid.is_papers else run.grid.methods
    for root in ("gold", "free"):
        if chain := run.chain(pair, "best-chain", root, test=test):
            yield _line(chain["method"], chain, [None] * (1 + len(controls)))
        for method in (own for own in methods if usual_root(own) == root):
            if uas := run.trees(pair, method, test=test):
                others = [run.trees(own, method, test=test) for own in controls]
                yield _line(method, uas, [run.trees(pair, method, "las", test=test), *others])


def _line(name: str, uas: Estimate, others: Sequence[Estimate | None]) -> list[Cell]:
    return [name, uas["root"], uas.value, *map(value_of, others), uas["sentences"], uas["words"]]
