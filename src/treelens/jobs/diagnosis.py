"""Testing why the ensembles' UAS may differ from the paper's. No default is chosen from this."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from treelens.arcs.ensembles import EnsembleScorer, select_ensembles
from treelens.files import write_json
from treelens.jobs.corpus import Corpus
from treelens.jobs.decoding import parse_corpus
from treelens.parsers.head_parser import HeadParser
from treelens.parsers.storage import load_parser
from treelens.scores.attachment import Counts, count_attachments
from treelens.scores.rows import Row, covering, metric_rows
from treelens.treebank.labels import ANY_RELATION, DIRECTIONS
from treelens.treebank.sentence import Sentence


def diagnose(
    selection: Corpus,
    evaluation: Corpus,
    parser_file: str,
    one_head_file: str | None,
    heads: int,
    pair: Mapping[str, str],
    target: str,
) -> None:
    parser = load_parser(parser_file)
    gold = evaluation.sentences
    shared = {"experiment": "diagnosis", **pair, "root": "gold", **covering(gold)}

    def parse(scorer: EnsembleScorer) -> list[Sentence]:
        return list(parse_corpus(replace(parser, scorer=scorer), evaluation, root="gold"))

    def uas(scorer: EnsembleScorer) -> Counts:
        return count_attachments(gold, parse(scorer))["uas"]

    def reselect(chosen: Sequence[int]) -> EnsembleScorer | None:
        sentences = [selection.sentences[i] for i in chosen]
        if all(len(sentence) == 1 for sentence in sentences):
            return None
        found = select_ensembles(
            [selection.store[i] for i in chosen], sentences, heads, scorer.pooled
        )
        return EnsembleScorer(found, tuple(found)) if found else None

    scorer = cast(EnsembleScorer, parser.scorer)
    trees = parse(scorer)
    top_label, shares = _arc_shares(trees)
    rows = metric_rows(shares, shared | {"method": "as run", "note": top_label})
    used = range(parser.about["sentences"])
    variants = {
        "first half": reselect(used[: len(used) // 2]),
        "second half": reselect(used[len(used) // 2 :]),
    }
    if others := tuple(relation for relation in scorer.pooled if relation != top_label):
        variants["without top label"] = replace(scorer, pooled=others)
    if one_head_file:
        variants |= dict(_one_head_variants(load_parser(one_head_file)))
    for name, variant in variants.items():
        rows += metric_rows({"uas": uas(variant)}, shared | {"method": name}) if variant else []
    known = [i for i, coverage in enumerate(evaluation.store.coverage) if not coverage.unknown]
    clean = reselect([i for i in used if not selection.store.coverage[i].unknown])
    if known and clean:
        settings: Row = shared | {"method": "known pieces"} | covering([gold[i] for i in known])
        rows += metric_rows({"uas": uas(clean).of_sentences(known)}, settings)
    write_json(target, rows)


def _arc_shares(trees: Sequence[Sentence]) -> tuple[str, dict[str, Counts]]:
    labels = Counter(label for tree in trees for label in tree.labels if label != "root")
    top = max(labels, key=labels.__getitem__, default="")
    arcs = np.array([len(tree) - 1 for tree in trees])
    by_top = [tree.labels.count(top) for tree in trees]
    adjacent = [sum(h and abs(h - w) == 1 for w, h in enumerate(tree.heads, 1)) for tree in trees]
    return top, {
        "top_label_share": Counts(np.array(by_top), arcs),
        "neighbour_share": Counts(np.array(adjacent), arcs),
    }


def _one_head_variants(parser: HeadParser) -> Iterator[tuple[str, EnsembleScorer]]:
    labelled = cast(EnsembleScorer, parser.scorer)
    ensembles = labelled.ensembles
    extra = [relation for relation in ("cc", "dep") if relation in ensembles]
    yield "labelled, 1 head, with cc and dep", replace(labelled, pooled=(*labelled.pooled, *extra))
    for name, scorer in (
        ("labelled", labelled),
        ("unlabelled", replace(labelled, pooled=(ANY_RELATION,))),
    ):
        yield f"{name}, 1 head, as run", scorer
        yield f"{name}, 1 head, plain weights", replace(scorer, weight_power=1)
        for direction in DIRECTIONS:
            one_way = {relation: {direction: own[direction]} for relation, own in ensembles.items()}
            yield f"{name}, 1 head, {direction} only", replace(scorer, ensembles=one_way)
        swapped = {r: {"d2p": own["p2d"], "p2d": own["d2p"]} for r, own in ensembles.items()}
        yield f"{name}, 1 head, directions swapped", replace(scorer, ensembles=swapped)
