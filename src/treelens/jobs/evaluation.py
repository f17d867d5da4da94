"""Rows of attachment scores, for trees and for their baselines."""

from collections.abc import Iterator, Mapping, Sequence

from treelens.jobs.corpus import Corpus
from treelens.parsers.fitted_parser import FittedParser
from treelens.parsers.storage import load_parser
from treelens.scores.attachment import Attachments, count_attachments
from treelens.scores.rows import Row, metric_rows
from treelens.treebank.overlap import count_overlap
from treelens.treebank.schemes import SCHEMES, UD, Scheme
from treelens.treebank.sentence import Sentence
from treelens.trees.chains import SIDES, chain

# The name's suffix, the root, and whether the chain's loose end hangs on the root.
_CHAINS = (("", "gold", False), ("-to-root", "gold", True), ("", "free", False))


def tree_columns(test: Corpus, scheme: Scheme, experiment: str = "trees") -> Row:
    trees = "original" if scheme is UD else scheme.name
    return {"experiment": experiment, "scheme": trees, **test.describe()}


def tree_rows(
    gold: Sequence[Sentence], trees: Sequence[Sentence], parser: FittedParser, settings: Row
) -> list[Row]:
    described = {
        "selected": parser.about["sentences"],
        "heads_used": len(parser.heads_read),
        "parameters": parser.scorer.parameters(),
        "overlap": count_overlap(parser.seen, gold),
        "layer": str(parser.about["layer"]) if "layer" in parser.about else None,
    }
    if described["overlap"]:
        described["note"] = (
            f"{described['overlap']} evaluation sentences are also in the selection data"
        )
    if settings.get("decoder", "recorded") == "recorded":
        described["decoder"] = parser.decoder
    counts = count_attachments(gold, trees, SCHEMES[parser.scheme])
    if "layer" in parser.about:  # the figure that probing papers report
        counts["uuas_no_punct"] = Attachments(gold, trees, punctuation=False).overall()["uuas"]
    return metric_rows(counts, settings | described)


def chain_rows(gold: Sequence[Sentence], shared: Row) -> Iterator[Row]:
    for side in SIDES:
        for suffix, root, end_on_root in _CHAINS:
            roots = (sentence.heads.index(0) if root == "gold" else None for sentence in gold)
            chains = [
                sentence.with_tree(chain(len(sentence), side, word, end_on_root=end_on_root))
                for sentence, word in zip(gold, roots, strict=True)
            ]
            settings = shared | {"method": f"{side}-chain{suffix}", "root": root}
            yield from metric_rows({"uas": count_attachments(gold, chains)["uas"]}, settings)


def transfer_rows(test: Corpus, parsers: Mapping[str, str], settings: Row) -> Iterator[Row]:
    """`parsers` maps the language that each was selected in to its file."""
    shared = {"experiment": "transfer", "root": "free", **test.describe()} | settings
    for source, parser_file in parsers.items():
        parser = load_parser(parser_file)
        own = shared | {"source": source, "method": parser.method}
        yield from tree_rows(test.sentences, list(test.parse(parser)), parser, own)
