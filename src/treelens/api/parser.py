"""Parsers: loading, selecting, running and saving them."""

import logging
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from threadpoolctl import threadpool_limits

from treelens.api.models import get_model
from treelens.api.trees import Text, Tree, Treebank, as_tree, as_treebank, as_trees, require_trees
from treelens.conventions import Floats
from treelens.defaults import ENSEMBLE_SIZE, PRECISION, SELECTION_SENTENCES
from treelens.errors import TreelensError
from treelens.files import PathLike
from treelens.parsers.head_parser import HeadParser
from treelens.parsers.methods import MODIFIED_METHODS
from treelens.parsers.selection import check_selection, select_parser
from treelens.parsers.storage import load_parser, save_parser
from treelens.signals.identity import ModelSpec
from treelens.signals.store import AttentionStore, write_store
from treelens.signals.word_attention import WordAttention
from treelens.treebank.modify import modify_sentence
from treelens.treebank.sampling import choose_sentences
from treelens.treebank.sentence import Sentence
from treelens.trees.decoders import check_decoder

if TYPE_CHECKING:
    from treelens.signals.model import Model

log = logging.getLogger(__name__)


class Parser:
    """Made by `treelens.load` or `treelens.select`. Its model loads on first use."""

    def __init__(self, parser: HeadParser, spec: ModelSpec) -> None:
        self._parser, self._spec = parser, spec

    @property
    def about(self) -> dict[str, Any]:
        """Its method, model, decoder and selection; for a preset also its data and scores."""
        parser = self._parser
        return {
            "method": parser.method,
            "model": parser.model.name,
            "revision": parser.model.revision,
            "decoder": parser.decoder,
            "parameters": parser.scorer.parameters(),
            **parser.about,
        }

    def parse(self, sentence: Text, *, decoder: str | None = None, gold_root: bool = False) -> Tree:
        """One sentence: a string, a list of words, or a tree. `gold_root` keeps a tree's root."""
        return self.parse_all([sentence], decoder=decoder, gold_root=gold_root)[0]

    def parse_all(
        self, sentences: Iterable[Text], *, decoder: str | None = None, gold_root: bool = False
    ) -> list[Tree]:
        """Many sentences, in batches. `decoder` is "mst" or "projective"; by default its own."""
        trees = as_trees(sentences)
        for number, tree, _ in self._run(trees, decoder, gold_root):
            trees[number] = as_tree(tree)
        return trees

    def arc_scores(self, sentence: Text) -> Floats:
        """(words, words): `[d, p]` scores parent `p` for dependent `d`, and `[d, d]` the root."""
        ((_, attention),) = self._attend([as_tree(sentence)])
        return self._parser.scorer.score(attention).scores

    def save(self, path: PathLike) -> None:
        save_parser(path, self._parser)

    def __repr__(self) -> str:
        return f"<Parser {self._parser.method} on {self._parser.model.name}>"

    @cached_property
    def _model(self) -> "Model":
        model = get_model(self._spec)
        self._parser.require_model(model.info)
        return model

    def _attend(self, sentences: Sequence[Sentence]) -> Iterator[tuple[int, WordAttention]]:
        from treelens.signals.attention import extract_attention

        words = [sentence.words for sentence in sentences]
        return extract_attention(self._model, words, self._parser.layers_read)

    def _run(
        self, sentences: Sequence[Sentence], decoder: str | None, gold_root: bool
    ) -> Iterator[tuple[int, Sentence, WordAttention]]:
        check_decoder(decoder or self._parser.decoder)
        if gold_root:
            try:
                require_trees(sentences)
            except TreelensError as error:
                raise TreelensError(f"a gold root needs gold trees; {error}") from None
        # numpy's threads would spin between the small products here, and slow torch's down.
        with threadpool_limits(1, user_api="blas"):
            for number, attention in self._attend(sentences):
                tree = self._parser.build_tree(sentences[number], attention, decoder, gold_root)
                yield number, tree, attention


def load(
    parser: PathLike,
    *,
    model: PathLike | None = None,
    trust_remote_code: bool = False,
    precision: str = PRECISION,
) -> Parser:
    """A preset's name or a parser file. `model` points at another copy of the same model."""
    stored = load_parser(parser)
    name, revision = (stored.model.name, stored.model.revision) if model is None else (model, None)
    spec = ModelSpec(str(name), revision, trust_remote_code, precision, stored.model.random_seed)
    return Parser(stored, spec)


def select(
    treebank: Treebank,
    model: PathLike,
    *,
    method: str = "ensembles",
    sentences: int | None = None,
    heads: int = ENSEMBLE_SIZE,
    seed: int | None = None,
    revision: str | None = None,
    trust_remote_code: bool = False,
    precision: str = PRECISION,
) -> Parser:
    """Select on the first `sentences` of a treebank (1,000), or with `seed` on a random sample."""
    every = as_treebank(treebank)
    size = min(SELECTION_SENTENCES, len(every)) if sentences is None else sentences
    chosen = [every[number] for number in choose_sentences(every, size, seed)]
    check_selection(method, chosen, heads)
    log.info("selecting on %d of the treebank's %d sentences", len(chosen), len(every))
    if method in MODIFIED_METHODS:
        chosen = list(map(modify_sentence, chosen))
    spec = ModelSpec(str(model), revision, trust_remote_code, precision)
    loaded = get_model(spec)
    from treelens.signals.attention import extract_attention, measure_coverage

    words = [sentence.words for sentence in chosen]
    with tempfile.TemporaryDirectory(prefix="treelens-", ignore_cleanup_errors=True) as folder:
        path = Path(folder, "selection.attention")
        coverage = measure_coverage(loaded, words)
        write_store(path, loaded.info, words, coverage, extract_attention(loaded, words))
        # One thread, as in the workflow, so that both give the same parser.
        with threadpool_limits(1, user_api="blas"):
            attention = list(AttentionStore([path], words))
            selected = select_parser(method, loaded.info, attention, chosen, heads)
    parser = Parser(selected, spec)
    parser._model = loaded
    return parser
