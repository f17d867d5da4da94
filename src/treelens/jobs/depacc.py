"""Measuring DepAcc and its positional baseline."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, cast

from treelens.arcs.ensembles import EnsembleScorer
from treelens.files import write_json
from treelens.jobs.corpus import open_corpus
from treelens.jobs.evaluation import describe_corpus
from treelens.parsers.storage import load_parser
from treelens.scores.attachment import Counts
from treelens.scores.depacc import count_depacc, count_positional
from treelens.scores.rows import Row, mean_row
from treelens.treebank.labels import CLAUSAL, NON_CLAUSAL
from treelens.treebank.reader import read_treebank


def measure_depacc(
    evaluation: Mapping[str, str],
    selection: Mapping[str, str],
    store: Sequence[str],
    runs: Sequence[dict[str, Any]],
    parser_files: Sequence[str],
    target: str,
) -> None:
    """`evaluation` and `selection` map each scheme to its treebank."""
    rows: list[Row] = []
    for scheme, treebank in evaluation.items():
        own = [
            (run, load_parser(file))
            for run, file in zip(runs, parser_files, strict=True)
            if (run["method"] == "original") == (scheme == "original")
        ]
        if not own:
            continue
        corpus = open_corpus(treebank, store)
        shared = {"experiment": "depacc", "scheme": scheme, **describe_corpus(corpus)}
        shared |= {key: runs[0][key] for key in ("language", "model")}
        ensembles = [cast(EnsembleScorer, parser.scorer).ensembles for _, parser in own]
        results = count_depacc(ensembles, list(corpus.store), corpus.sentences)
        for (run, parser), counts in zip(own, results, strict=True):
            settings = run | {"method": "ensembles", "selected": parser.about["sentences"]}
            rows += _rows(counts, shared | settings)
        counted_on = {
            "selection": read_treebank(selection[scheme])[: own[0][0]["size"]],
            "evaluation": corpus.sentences,
        }
        for source, sentences in counted_on.items():
            settings = {"method": "positional", "source": source}
            rows += _rows(count_positional(sentences, corpus.sentences), shared | settings)
    write_json(target, rows)


def _rows(counts: Mapping[tuple[str, str], Counts], settings: Row) -> Iterator[Row]:
    for (relation, direction), own in counts.items():
        yield mean_row("depacc", [own], settings | {"relation": relation, "direction": direction})
    present = {relation for relation, _ in counts}
    for name, group in (("non-clausal", NON_CLAUSAL), ("clausal", CLAUSAL)):
        if parts := [own for (relation, _), own in counts.items() if relation in group]:
            missing = [relation for relation in group if relation not in present]
            note = f"left out: {', '.join(missing)}" if missing else ""
            yield mean_row("depacc_mean", parts, settings | {"relation": name, "note": note})
