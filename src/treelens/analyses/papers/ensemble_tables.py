"""The tables of the head-ensembles paper."""

from collections.abc import Callable, Iterator

from treelens.analyses.papers.modifications import changed_words, modification_examples
from treelens.analyses.papers.published import quoted_figures
from treelens.plan.studies import SMALL_SELECTION
from treelens.plan.trials import Setup
from treelens.report.gap_table import gap_table
from treelens.report.run_data import coverage_note
from treelens.report.score import Score, gap_between, mean_of, value_of
from treelens.report.table import Cell, Table
from treelens.stats.gaps import Gap
from treelens.treebank.sentence import Sentence
from treelens.views.tree_queries import TreeQueries


def ensembles_table1_modifications(run: TreeQueries) -> Table:
    def arcs(sentence: Sentence, changed: list[bool]) -> str:
        words = ["ROOT", *sentence.words]
        every = zip(words[1:], sentence.heads, sentence.labels, changed, strict=True)
        return "; ".join(f"{label}({words[h]}, {word})" for word, h, label, show in every if show)

    rows = [
        [name, " ".join(old.words), *(arcs(s, changed_words(old, new)) for s in (old, new))]
        for name, old, new in modification_examples()
    ]
    return Table(["Modification", "Sentence", "UD", "Modified"], rows)


def ensembles_table3_trees(run: TreeQueries) -> Table:
    setup, size, heads = run.focus, run.grid.size, run.grid.heads
    rows: list[list[Cell]] = []
    for suffix, variant in (("", ""), ("-to-root", ", loose end on the root")):
        for side in ("left", "right"):
            uas = run.chain(setup, f"{side}-chain{suffix}")
            rows.append([f"{side.title()} chain{variant}", *[None] * 4, uas, *[None] * 4])
    for value in quoted_figures(run):
        rows.append(
            ["Translation model (quoted, not run)", "no", None, None, 1, value, *[None] * 4]
        )
    settings = [
        ("Single head, parent to dependent", "single-p2d", size, 0),
        ("Single head, dependent to parent", "single-d2p", size, 0),
        ("Ensembles", "unlabelled", size, 1),
        ("Ensembles", "ensembles", size, 1),
        ("Ensembles", "ensembles", SMALL_SELECTION, heads),
        ("Ensembles", "unlabelled", size, heads),
        ("Ensembles", "ensembles", size, heads),
    ]
    for name, method, sentences, k in dict.fromkeys(settings):
        uas, las, strict, uuas, root = (
            run.trees(setup, method, metric, size=sentences, heads=k)
            for metric in ("uas", "las", "las_strict", "uuas", "root")
        )
        if uas:
            labelled = method == "ensembles"
            described: list[Cell] = [name, "yes" if labelled else "no", uas["selected"], k or None]
            labels = [las, value_of(strict)] if labelled else [None, None]
            scores = [uas, *labels, value_of(uuas), value_of(root)]
            rows.append([*described, uas.average("heads_used"), *scores])
    columns = ["Setting", "Labels", "Selection sentences", "Heads per ensemble", "Heads used"]
    columns += ["UAS", "LAS", "LAS, paper's count", "UUAS", "Root"]
    note = coverage_note(run.trees(setup, "ensembles"))
    if run.is_causal(setup):
        note += " A single head is read in one direction, so it is blind to the other side's arcs."
    return Table(columns, rows, note)


def ensembles_table4_languages(run: TreeQueries) -> Table:
    measures: list[Callable[[Setup], Score | None]] = [
        lambda setup: run.positional(setup),
        lambda setup: run.depacc(setup),
        lambda setup: run.chain(setup, "best-chain"),
        lambda setup: run.trees(setup, "ensembles"),
        lambda setup: run.trees(setup, "ensembles", "las"),
        lambda setup: run.trees(setup, "ensembles", "las_strict"),
    ]

    def row(name: str, order: str, setups: list[Setup]) -> list[Cell]:
        base, depacc, chain, uas, las, strict = (
            mean_of(map(measure, setups)) for measure in measures
        )
        covered = [uas.total(key) if uas else None for key in ("sentences", "words")]
        models = ", ".join(dict.fromkeys(setup.model for setup in setups))
        scores = [value_of(base), depacc, value_of(chain), uas, las, value_of(strict)]
        return [name, models, order, *covered, *scores]

    main = run.grid.across_languages
    orders = {p.language: run.settings["languages"][p.language].get("word_order", []) for p in main}
    rows = [row(setup.language, ", ".join(orders[setup.language]), [setup]) for setup in main]
    in_ud = [setup for setup in main if run.scheme(setup).modifiable]
    features = dict.fromkeys(feature for setup in in_ud for feature in orders[setup.language])
    for feature in sorted(features, key=lambda name: -len(name)):
        setups = [setup for setup in in_ud if feature in orders[setup.language]]
        rows.append(
            row(f"Mean {feature} ({', '.join(p.language for p in setups)})", feature, setups)
        )
    others = [setup for setup in run.grid.setups if setup not in main]
    rows += [row(setup.language, ", ".join(orders[setup.language]), [setup]) for setup in others]
    columns = ["Language", "Model", "Word order", "Sentences", "Words", "DepAcc baseline", "DepAcc"]
    return Table(
        [*columns, "Chain", "UAS", "LAS", "LAS, paper's count"], rows, " ".join(_remarks(run))
    )


def _remarks(run: TreeQueries) -> Iterator[str]:
    for setup in run.grid.setups:
        trees, depacc = run.trees(setup, "ensembles"), run.depacc(setup)
        remarks = [depacc["note"]] if depacc and depacc["note"] else []
        if not run.scheme(setup).modifiable:
            remarks.append("SUD's labels, with DepAcc over its common relations, and in no mean")
        baseline = run.positional(setup)
        if baseline and depacc and baseline["relations"] != depacc["relations"]:
            remarks.append(f"the baseline covers {baseline['relations']} relations")
        if trees and trees["unknown_percent"] >= 1:
            remarks.append(f"{trees['unknown_percent']:.1f}% unknown pieces")
        if remarks:
            yield f"{setup.language} with {setup.model}: {'; '.join(remarks)}."


def ensembles_paired_tests(run: TreeQueries) -> Table:
    rows: list[list[Cell | Gap]] = []
    for setup in run.grid.setups:
        uas, depacc = run.trees(setup, "ensembles"), run.depacc(setup)
        tests = [
            ("DepAcc", "position", depacc, run.positional(setup)),
            ("UAS", "paper's chain", uas, run.chain(setup, "best-chain")),
            ("UAS", "chain to the root", uas, run.chain(setup, "best-chain-to-root")),
        ]
        for name in run.settings["controls"]:
            control = run.control(setup, name)
            tests.append(("DepAcc", f"{name} control", depacc, run.depacc(control)))
            tests.append(("UAS", f"{name} control", uas, run.trees(control, "ensembles")))
        for metric, against, ours, baseline in tests:
            if ours and baseline:
                covered = [ours["sentences"], ours["words"]]
                scores = (ours.value, baseline.value, gap_between(ours, baseline))
                rows.append([*setup, metric, against, *scores, *covered])
    columns = ["Language", "Model", "Score", "Against", "Ours", "Baseline", "Difference", "p"]
    return gap_table([*columns, "Sentences", "Words"], rows)
