"""Rows of attachment scores and of DepAcc, for parsers and for their baselines."""

from collections.abc import Iterator, Mapping, Sequence
from typing import cast

from treelens.parsing.decoding.chains import SIDES, chain
from treelens.parsing.fitted_parser import FittedParser
from treelens.parsing.methods.ensembles import EnsembleScorer
from treelens.parsing.storage import load_parser
from treelens.scores.attachment import Attachments, count_attachments
from treelens.scores.depacc import DepAccCounts, count_depacc, count_positional, join_directions
from treelens.scores.rows import Row, describing, mean_row, metric_rows
from treelens.store.corpus import Corpus
from treelens.treebank.overlap import count_overlap, sentence_keys
from treelens.treebank.reader import read_treebank
from treelens.treebank.schemes import SCHEMES, UD, Groups, Scheme
from treelens.treebank.sentence import Sentence

# The name's suffix, the root, and whether the chain's loose end hangs on the root.
_CHAINS = (("", "gold", False), ("-to-root", "gold", True), ("", "free", False))


def tree_columns(test: Corpus, scheme: Scheme, experiment: str = "trees") -> Row:
    trees = "original" if scheme is UD else scheme.name
    return Row(experiment=experiment, scheme=trees) | describing(test)


def tree_rows(
    gold: Sequence[Sentence], trees: Sequence[Sentence], parser: FittedParser, settings: Row
) -> list[Row]:
    overlap = count_overlap(parser.seen, gold)
    described = Row(selected=parser.about["sentences"], overlap=overlap)
    described |= Row(heads_used=len(parser.heads_read), parameters=parser.scorer.parameters())
    if overlap:
        described["note"] = f"{overlap} evaluation sentences are also in the selection data"
    if settings.get("decoder", "recorded") == "recorded":
        described["decoder"] = parser.decoder
    counts = count_attachments(gold, trees, SCHEMES[parser.scheme])
    if "layer" in parser.about:
        described["layer"] = str(parser.about["layer"])
        # The figure that probing papers report.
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
            settings = shared | Row(method=f"{side}-chain{suffix}", root=root)
            yield from metric_rows({"uas": count_attachments(gold, chains)["uas"]}, settings)


def depacc_rows(
    test: Corpus,
    selection: Sequence[Sentence],
    parsers: Sequence[tuple[Row, FittedParser]],
    scheme: Scheme,
    settings: Row,
    with_baseline: bool = True,
) -> Iterator[Row]:
    """`selection` is the headline one. Both sides' trees are modified if `settings` say so."""
    gold = test.sentences
    if settings["scheme"] == "modified":
        from treelens.treebank.modify import modify_sentence  # udapi is slow to import

        gold, selection = (list(map(modify_sentence, side)) for side in (gold, selection))
    shared = Row(experiment="depacc") | describing(test) | settings
    groups = scheme.groups_in(selection)
    ensembles = [cast(EnsembleScorer, parser.scorer).ensembles for _, parser in parsers]
    results = count_depacc(ensembles, test.features, gold, scheme)
    for (columns, parser), counts in zip(parsers, results, strict=True):
        described = Row(method="ensembles", selected=parser.about["sentences"])
        described["overlap"] = count_overlap(parser.seen, gold)
        yield from _by_relation(counts, groups, shared | columns | described)
    if not with_baseline:
        return
    for name, sentences in (("selection", selection), ("evaluation", gold)):
        described = Row(method="positional", counted_on=name)
        if name == "selection":
            described["overlap"] = count_overlap(sentence_keys(selection), gold)
        counts = count_positional(sentences, gold, scheme, test.model.causal)
        yield from _by_relation(counts, groups, shared | described)


def _by_relation(counts: DepAccCounts, groups: Groups, settings: Row) -> Iterator[Row]:
    for (relation, direction), of_direction in counts.items():
        yield mean_row(
            "depacc", [of_direction], settings | Row(relation=relation, direction=direction)
        )
    joined = join_directions(counts)
    for name, group in groups.items():
        if parts := [joined[relation] for relation in group if relation in joined]:
            missing = [relation for relation in group if relation not in joined]
            note = f"left out: {', '.join(missing)}" if missing else ""
            described = Row(relation=name, relations=len(parts), note=note)
            yield mean_row("depacc_mean", parts, settings | described)


def trial_rows(
    test: Corpus, shared: Row, trials: Sequence[Row], parsers: Sequence[str], trees: Sequence[str]
) -> Iterator[Row]:
    """The scores of some trials, from the file of each one's parser and that of its trees."""
    for trial, parser, predicted in zip(trials, parsers, trees, strict=True):
        sentences = read_treebank(predicted)
        yield from tree_rows(test.sentences, sentences, load_parser(parser), shared | trial)


def transfer_rows(test: Corpus, parsers: Mapping[str, FittedParser]) -> Iterator[Row]:
    """The scores of parsers from other languages. Each key is a parser's own language."""
    shared = Row(experiment="transfer", root="free") | describing(test)
    for source, parser in parsers.items():
        settings = shared | Row(source=source, method=parser.method)
        yield from tree_rows(test.sentences, parser.parse_corpus(test), parser, settings)
