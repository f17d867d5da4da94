"""Selecting parsers."""

from collections.abc import Sequence
from dataclasses import replace

from treelens.arcs.depacc import FlatAttention, arcs_by_relation
from treelens.arcs.ensembles import EnsembleScorer, select_ensembles
from treelens.files import write_json
from treelens.jobs.corpus import Corpus
from treelens.parsers.head_parser import HeadParser
from treelens.parsers.selection import check_selection, describe_selection, select_parser
from treelens.parsers.single_head import select_single_head
from treelens.parsers.storage import save_parser
from treelens.treebank.labels import ANY_RELATION, DIRECTIONS
from treelens.treebank.sampling import choose_sentences


def select_heads(
    corpus: Corpus, method: str, size: int, heads: int, seed: int, headline_size: int, target: str
) -> None:
    """`corpus` is under the method's own scheme. A small size samples the headline sentences."""
    pool = corpus.sentences[: max(size, headline_size)]
    chosen = choose_sentences(pool, min(size, len(pool)), seed if size < headline_size else None)
    sentences, attention = [pool[i] for i in chosen], [corpus.store[i] for i in chosen]
    model = corpus.store.model
    if method == "unlabelled" or method.startswith("single-"):
        check_selection("ensembles", sentences, 1)
        if method == "unlabelled":
            found = select_ensembles(attention, sentences, heads, [ANY_RELATION])
            scorer = EnsembleScorer(found, (ANY_RELATION,))
        else:
            scorer = select_single_head(attention, sentences, method.removeprefix("single-"))
        parser = HeadParser("ensembles", model, "mst", scorer, describe_selection(sentences))
    else:
        method = "ensembles" if method == "original" else method
        parser = select_parser(method, model, attention, sentences, max(heads, 1))
    save_parser(target, parser)


def select_multilingual(corpora: Sequence[Corpus], size: int, target: str) -> None:
    sentences = [sentence for corpus in corpora for sentence in corpus.sentences[:size]]
    attention = [own for corpus in corpora for own in list(corpus.store)[:size]]
    parser = select_parser("weighted", corpora[0].store.model, attention, sentences)
    save_parser(target, replace(parser, about=parser.about | {"treebanks": len(corpora)}))


def map_heads(corpus: Corpus, target: str) -> None:
    """Each head's own DepAcc, as {relation: {direction: (layers, heads)}}."""
    flat, model = FlatAttention(list(corpus.store)), corpus.store.model
    maps = {
        relation: {
            direction: (100 * flat.contests(arcs, direction).hits_of_each_head().mean(1))
            .reshape(model.layers, model.heads)
            .round(2)
            .tolist()
            for direction in DIRECTIONS
        }
        for relation, arcs in arcs_by_relation(corpus.sentences).items()
    }
    write_json(target, {"causal": model.causal, "depacc": maps})
