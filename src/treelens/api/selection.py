"""Selecting a parser."""

import logging
from dataclasses import asdict, replace
from typing import cast

import numpy as np
from threadpoolctl import threadpool_limits

from treelens.api.parser import Parser
from treelens.api.trees import Treebank, as_treebank
from treelens.code_hash import code_hash, registered_hash
from treelens.defaults import DEVICE, ENSEMBLE_SIZE, PRECISION, SELECTION_SENTENCES
from treelens.errors import TreelensError
from treelens.files import PathLike
from treelens.models.pieces import report_coverage
from treelens.models.source import ModelArgument, ModelSource
from treelens.parsing.methods.state_fitting import state_number
from treelens.parsing.selection import check_selection, check_start, select_parser
from treelens.parsing.storage import load_parser, parser_from_text, parser_text
from treelens.registry import find_method, find_signal
from treelens.store.cache import Arrays, cached_once
from treelens.store.features import temporary_corpus
from treelens.text.training import train_tokenizer
from treelens.treebank.sampling import choose_sentences
from treelens.treebank.schemes import choose_scheme
from treelens.treebank.withheld import require_words

log = logging.getLogger(__name__)


def select(
    treebank: Treebank,
    model: ModelArgument | None = None,
    *,
    method: str | None = None,
    sentences: int | None = None,
    heads: int = ENSEMBLE_SIZE,
    seed: int | None = None,
    layer: int | str | None = None,
    start_from: PathLike | Parser | None = None,
    tokenizer: bool = False,
    scheme: str | None = None,
    revision: str | None = None,
    trust_remote_code: bool = False,
    precision: str = PRECISION,
    device: str = DEVICE,
    cache: bool | None = None,
) -> Parser:
    """Select on the first `sentences` of a treebank (1,000), or with `seed` on a random sample.

    method: by default "ensembles", or with `start_from` "weighted"
    layer: for a probe on hidden states, the block whose output is read, or "embeddings"
    start_from: a parser, its file or a preset, whose weights and model are taken as the start
    tokenizer: whether to train one on the treebank's text
    scheme: "ud" or "sud"; by default the labels decide
    """
    start = start_from._parser if isinstance(start_from, Parser) else None
    if start is None and start_from is not None:
        start = load_parser(cast(PathLike, start_from))
    if model is None and start is None:
        raise TreelensError("give a model, or a parser to start from")
    if model is None and start is not None:
        model, revision = start.model.name, start.model.revision
    method = method or ("weighted" if start else "ensembles")
    chosen_method = find_method(method)
    if layer is not None and chosen_method.signal == "attention":
        raise TreelensError(
            f"a layer is for the probes on hidden states, and {method} reads attention"
        )
    source = ModelSource(
        cast(ModelArgument, model), revision, trust_remote_code, precision, device, cache
    )
    every = as_treebank(treebank)
    size = min(SELECTION_SENTENCES, len(every)) if sentences is None else sentences
    chosen = [every[number] for number in choose_sentences(every, size, seed)]
    require_words(chosen)
    check_selection(chosen, heads)
    chosen_scheme = choose_scheme(scheme, every)
    if start:
        check_start(start, chosen_method, chosen_scheme)
    splitter = train_tokenizer(every) if tokenizer else None
    log.info("selecting on %d of the treebank's %d sentences", len(chosen), len(every))
    with source.open() as loaded:
        if start:
            start.require_model(loaded.info)
        if layer is not None:
            state_number(layer, loaded.info.depth)  # refuses a wrong one before the extraction

        def fit() -> Arrays:
            with (
                temporary_corpus(loaded, chosen_method.signal, chosen) as corpus,
                # One thread, as in the workflow, so that both give the same parser.
                threadpool_limits(1, user_api="blas"),
            ):
                fitted = select_parser(chosen_method, corpus, chosen_scheme, heads, layer, start)
            return [np.frombuffer(parser_text(fitted).encode(), np.uint8)]

        # A fit can take as long as the model does, so the parser is cached too.
        code = [registered_hash(chosen_method), registered_hash(find_signal(chosen_method.signal))]
        code.append(code_hash(select_parser.__module__))
        settings = [
            asdict(loaded.info),
            chosen_scheme.name,
            heads,
            layer,
            start and parser_text(start),
        ]
        data = [[sentence.rows, loaded.tokenizer.encode(sentence.words)] for sentence in chosen]
        prefix = loaded.cache_key and [loaded.cache_key, code, settings]
        coverage = loaded.tokenizer.measure(sentence.words for sentence in chosen)
        (text,) = cached_once(prefix and [prefix, data], fit, lambda: report_coverage(coverage))
    selected = parser_from_text(text.tobytes(), "that was just selected")
    return Parser(replace(selected, tokenizer=splitter), source)
