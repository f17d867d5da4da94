"""The tables of the head-ensembles paper."""

from collections.abc import Callable, Iterator

from treelens.analyses.papers.modifications import changed_words, modification_examples
from treelens.analyses.papers.published import quoted_figures
from treelens.analyses.trees.queries import TreeQueries
from treelens.analyses.trees.studies import SMALL_SELECTION
from treelens.plan.trials import Pair
from treelens.report.estimate import Estimate, gap_between, mean_of, value_of
from treelens.report.gap_table import gap_table
from treelens.report.run_data import coverage_note
from treelens.report.table import Cell, Table
from treelens.stats.gaps import Gap
from treelens.treebank.sentence import Sentence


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
    pair, size, heads = run.focus, run.grid.size, run.grid.heads
    rows: list[list[Cell]] = []
    for suffix, variant in (("", ""), ("-to-root", ", loose end on the root")):
        for side in ("left", "right"):
            uas = run.chain(pair, f"{side}-chain{suffix}")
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
            run.trees(pair, method, metric, size=sentences, heads=k)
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
    note = coverage_note(run.trees(pair, "ensembles"))
    if run.is_causal(pair):
        note += " A single head is read in one direction, so it is blind to the other side's arcs."
    return Table(columns, rows, note)


def ensembles_table4_languages(run: TreeQueries) -> Table:
    measures: list[Callable[[Pair], Estimate | None]] = [
        lambda pair: run.positional(pair),
        lambda pair: run.depacc(pair),
        lambda pair: run.chain(pair, "best-chain"),
        lambda pair: run.trees(pair, "ensembles"),
        lambda pair: run.trees(pair, "ensembles", "las"),
        lambda pair: run.trees(pair, "ensembles", "las_strict"),
    ]

    def row(name: str, order: str, pairs: list[Pair]) -> list[Cell]:
        base, depacc, chain, uas, las, strict = (
            mean_of(map(measure, pairs)) for measure in measures
        )
        covered = [uas.total(key) if uas else None for key in ("sentences", "words")]
        models = ", ".join(dict.fromkeys(pair.model for pair in pairs))
        scores = [value_of(base), depacc, value_of(chain), uas, las, value_of(strict)]
        return [name, models, order, *covered, *scores]

    main = run.grid.across_languages
    orders = {p.language: run.settings["languages"][p.language].get("word_order", []) for p in main}
    rows = [row(pair.language, ", ".join(orders[pair.language]), [pair]) for pair in main]
    in_ud = [pair for pair in main if run.scheme(pair).modifiable]
    features = dict.fromkeys(feature for pair in in_ud for feature in orders[pair.language])
    for feature in sorted(features, key=lambda name: -len(name)):
        pairs = [pair for pair in in_ud if feature in orders[pair.language]]
        rows.append(row(f"Mean {feature} ({', '.join(p.language for p in pairs)})", feature, pairs))
    others = [pair for pair in run.grid.pairs if pair not in main]
    rows += [row(pair.language, ", ".join(orders[pair.language]), [pair]) for pair in others]
    columns = ["Language", "Model", "Word order", "Sentences", "Words", "DepAcc baseline", "DepAcc"]
    return Table(
        [*columns, "Chain", "UAS", "LAS", "LAS, paper's count"], rows, " ".join(_remarks(run))
    )


def _remarks(run: TreeQueries) -> Iterator[str]:
    for pair in run.grid.pairs:
        trees, depacc = run.trees(pair, "ensembles"), run.depacc(pair)
        remarks = [depacc["note"]] if depacc and depacc["note"] else []
        if not run.scheme(pair).modifiable:
            remarks.append("SUD's labels, with DepAcc over its common relations, and in no mean")
        baseline = run.positional(pair)
        if baseline and depacc and baseline["relations"] != depacc["relations"]:
            remarks.append(f"the baseline covers {baseline['relations']} relations")
        if trees and trees["unknown_percent"] >= 1:
            remarks.append(f"{trees['unknown_percent']:.1f}% unknown pieces")
        if remarks:
            yield f"{pair.language} with {pair.model}: {'; '.join(remarks)}."


def ensembles_paired_tests(run: TreeQueries) -> Table:
    rows: list[list[Cell | Gap]] = []
    for pair in run.grid.pairs:
        uas, depacc = run.trees(pair, "ensembles"), run.depacc(pair)
        tests = [
            ("DepAcc", "position", depacc, run.positional(pair)),
            ("UAS", "paper's chain", uas, run.chain(pair, "best-chain")),
            ("UAS", "chain to the root", uas, run.chain(pair, "best-chain-to-root")),
        ]
        for name in run.settings["controls"]:
            control = run.control(pair, name)
            tests.append(("DepAcc", f"{name} control", depacc, run.depacc(control)))
            tests.append(("UAS", f"{name} control", uas, run.trees(control, "ensembles")))
        for metric, against, ours, baseline in tests:
            if ours and baseline:
                covered = [ours["sentences"], ours["words"]]
                scores = (ours.value, baseline.value, gap_between(ours, baseline))
                rows.append([*pair, metric, against, *scores, *covered])
    columns = ["Language", "Model", "Score", "Against", "Ours", "Baseline", "Difference", "p"]
    return gap_table([*columns, "Sentences", "Words"], rows)
