"""A treebank together with its stored attention."""

from collections.abc import Sequence
from typing import NamedTuple

from treelens.signals.store import AttentionStore
from treelens.treebank.reader import read_treebank
from treelens.treebank.sentence import Sentence


class Corpus(NamedTuple):
    sentences: list[Sentence]
    store: AttentionStore


def open_corpus(treebank: str, shards: Sequence[str]) -> Corpus:
    sentences = read_treebank(treebank)
    return Corpus(sentences, AttentionStore(shards, [sentence.words for sentence in sentences]))
