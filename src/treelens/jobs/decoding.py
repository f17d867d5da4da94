"""Parsing a treebank from its stored attention."""

from collections.abc import Iterator

from treelens.jobs.corpus import Corpus
from treelens.parsers.head_parser import HeadParser
from treelens.parsers.storage import load_parser
from treelens.treebank.sentence import Sentence
from treelens.treebank.writer import write_conllu


def parse_corpus(
    parser: HeadParser, corpus: Corpus, decoder: str = "recorded", root: str = "free"
) -> Iterator[Sentence]:
    parser.require_model(corpus.store.model)
    chosen = None if decoder == "recorded" else decoder
    for sentence, attention in zip(corpus.sentences, corpus.store, strict=True):
        yield parser.build_tree(sentence, attention, chosen, gold_root=root == "gold")


def decode_trees(parser_file: str, corpus: Corpus, decoder: str, root: str, target: str) -> None:
    write_conllu(target, parse_corpus(load_parser(parser_file), corpus, decoder, root))
