"""summary.txt: the few scores that the terminal shows, each beside its baseline and controls."""

import textwrap

from treelens.plan.studies import REDUCIBILITY_TABLE_1
from treelens.plan.trials import EVALUATION, usual_root
from treelens.report.caveats import caveats
from treelens.report.estimate import value_of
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
            for method in run.grid.curve_methods if run.grid.is_papers else run.grid.methods:
                uas, las = (run.trees(pair, method, own, test=test) for own in ("uas", "las"))
                chain = run.chain(pair, "best-chain", usual_root(method), test=test)
                scores = [uas, las, chain, *(run.trees(own, method, test=test) for own in others)]
                if uas:
                    covered = [uas["sentences"], uas["words"]]
                    trees.append([*named, method, uas["root"], *map(value_of, scores), *covered])
            scores = [run.depacc(own, test=test) for own in (pair, *others)]
            scores.insert(1, run.positional(pair, test=test))
            depacc.append([*named, *map(value_of, scores)])
    for pair in run.grid.reducibility:
        chains = (
            run.estimate(pair, subset="first", method=f"{s}-chain") for s in ("left", "right")
        )
        best_chain = max(own.value for own in chains if own)
        for parser in (own for own in REDUCIBILITY_TABLE_1 if own.algorithm == "r"):
            if uas := run.estimate(pair, subset="first", method=parser.name):
                name = "reducibility R" + (" + punctuation" if parser.reducible_punct else "")
                cells: list[Cell] = [uas.value, None, best_chain, *[None] * len(controls)]
                trees.append([*pair, name, "free", *cells, uas["sentences"], uas["words"]])
    columns = ["language", "model", "method", "root", "UAS", "LAS", "chain", *controls]
    root = run.layout.root
    lines = [
        to_text(Table([*columns, "sentences", "words"], trees)),
        "The chain and the controls show UAS, with the same kind of root as their row.\n",
        to_text(Table(["language", "model", "DepAcc", "baseline", *controls], depacc)) + "\n",
        *(textwrap.fill(text, 100) for text in caveats(run.rows_read)),
        f"Open {root}/report.html. Every score is in {root}/scores.tsv.",
        f"Tables are in {root}/tables/, figures in {root}/figures/, trees in {root}/trees/.",
    ]
    return "\n".join(lines) + "\n"
