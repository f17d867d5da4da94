"""Scoring trees and their baselines."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from treelens.files import write_json
from treelens.jobs.corpus import Corpus
from treelens.jobs.decoding import parse_corpus
from treelens.parsers.head_parser import HeadParser
from treelens.parsers.storage import load_parser
from treelens.scores.attachment import count_attachments
from treelens.scores.rows import Row, covering, metric_rows
from treelens.treebank.reader import read_treebank
from treelens.treebank.sampling import warn_of_overlap
from treelens.treebank.sentence import Sentence
from treelens.trees.chains import SIDES, chain


def describe_corpus(corpus: Corpus) -> Row:
    coverage = corpus.store.coverage
    unknown = 100 * sum(c.unknown for c in coverage) / sum(c.pieces for c in coverage)
    windowed = sum(c.windowed for c in coverage)
    return covering(corpus.sentences) | {"windowed": windowed, "unknown_percent": unknown}


def describe_parser(parser: HeadParser) -> Row:
    return {
        "selected": parser.about["sentences"],
        "heads_used": len(parser.scorer.heads()),
        "parameters": parser.scorer.parameters(),
    }


def evaluate_trees(
    corpus: Corpus,
    selection: str,
    runs: Sequence[dict[str, Any]],
    parsers: Sequence[str],
    trees: Sequence[str],
    pair: Mapping[str, str],
    with_chains: bool,
    target: str,
) -> None:
    gold = corpus.sentences
    shared = {"experiment": "trees", **pair, **describe_corpus(corpus), "scheme": "original"}
    rows = list(_chain_rows(gold, shared)) if with_chains else []
    if with_chains and (overlap := warn_of_overlap(read_treebank(selection), gold)):
        shared["note"] = f"{overlap} evaluation sentences are also in the selection data"
    for run, parser_file, tree_file in zip(runs, parsers, trees, strict=True):
        parser = load_parser(parser_file)
        decoder = parser.decoder if run["decoder"] == "recorded" else run["decoder"]
        settings = shared | run | describe_parser(parser) | {"decoder": decoder}
        rows += metric_rows(count_attachments(gold, read_treebank(tree_file)), settings)
    write_json(target, rows)


def _chain_rows(gold: Sequence[Sentence], shared: Row) -> Iterator[Row]:
    variants = (("", "gold", False), ("-to-root", "gold", True), ("", "free", False))
    for side in SIDES:
        for suffix, root, end_on_root in variants:
            roots = (sentence.heads.index(0) if root == "gold" else None for sentence in gold)
            chains = [
                sentence.with_tree(chain(len(sentence), side, word, end_on_root=end_on_root))
                for sentence, word in zip(gold, roots, strict=True)
            ]
            settings = shared | {"method": f"{side}-chain{suffix}", "root": root}
            yield from metric_rows({"uas": count_attachments(gold, chains)["uas"]}, settings)


def evaluate_transfer(
    corpus: Corpus, parsers: Mapping[str, str], pair: Mapping[str, str], target: str
) -> None:
    """`parsers` maps the language that each was selected in to its file."""
    shared = {"experiment": "transfer", **pair, **describe_corpus(corpus), "root": "free"}
    rows = []
    for source, parser_file in parsers.items():
        parser = load_parser(parser_file)
        settings = {"source": source, "method": parser.method, "decoder": parser.decoder}
        counts = count_attachments(corpus.sentences, list(parse_corpus(parser, corpus)))
        rows += metric_rows(counts, shared | settings | describe_parser(parser))
    write_json(target, rows)
