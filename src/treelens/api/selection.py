"""Selecting a parser."""

import logging
import os
from dataclasses import asdict, replace
from typing import cast

import numpy as np
from threadpoolctl import threadpool_limits

from treelens.api.parser import Parser
from treelens.api.trees import Treebank, as_treebank
from treelens.code_hash import code_hash, registered_hash
from treelens.defaults import ENSEMBLE_SIZE, SELECTION_SENTENCES, START
from treelens.errors import TreelensError, option
from treelens.files import PathLike
from treelens.models.pieces import report_coverage
from treelens.models.source import ModelArgument, ModelSource
from treelens.options.declaring import with_keywords
from treelens.options.models import LoadingOrControl
from treelens.options.trees import SelectOptions
from treelens.parsing.fitted_parser import FittedParser
from treelens.parsing.methods.state_fitting import state_number
from treelens.parsing.selection import check_selection, check_start, select_parser
from treelens.parsing.storage import load_parser, parser_from_text, parser_text
from treelens.registry import find_method, find_signal
from treelens.store.cache import Arrays, cached_once
from treelens.store.features import temporary_corpus
from treelens.text.training import train_tokenizer
from treelens.treebank.named import for_selecting
from treelens.treebank.sampling import choose_sentences
from treelens.treebank.schemes import choose_scheme
from treelens.treebank.withheld import require_words

log = logging.getLogger(__name__)


@with_keywords
def select(
    treebank: Treebank,
    model: ModelArgument | None = None,
    *,
    layer: int | str | None = None,
    start_from: PathLike | Parser | None = None,
    options: SelectOptions,
    loading: LoadingOrControl,
) -> Parser:
    """Select a parser on the first sentences of a treebank, or with `seed` on a random sample.

    layer: for a probe on hidden states, the block whose output is read, or "embeddings"
    start_from: a parser, its file or a preset, whose weights and model are taken as the start
    """
    parser = _starting_parser(start_from)
    if parser and loading.control:
        raise TreelensError("a control is selected from nothing, and not from a starting parser")
    if model is None and parser is None:
        raise TreelensError("give a model, or a parser to start from")
    if model is None and parser is not None:
        model, loading = parser.model.name, replace(loading, revision=parser.model.revision)
    if parser is not None and loading.start == START:
        loading = replace(loading, start=parser.model.start_to_repeat)
    method = options.method or "weighted"
    if options.method is None and options.heads != ENSEMBLE_SIZE:
        raise TreelensError(
            f"{option('heads', options.heads)} sets the size of an ensemble, and the default "
            f"method weighs all heads: add {option('method', 'ensembles')}"
        )
    chosen_method = find_method(method)
    if layer is not None and chosen_method.signal == "attention":
        raise TreelensError(
            f"a layer is for the probes on hidden states, and {method} reads attention"
        )
    source = ModelSource(cast(ModelArgument, model), loading)
    every = as_treebank(for_selecting(treebank))
    size = min(SELECTION_SENTENCES, len(every)) if options.sentences is None else options.sentences
    chosen = [every[number] for number in choose_sentences(every, size, options.seed)]
    require_words(chosen)
    check_selection(chosen, options.heads)
    chosen_scheme = choose_scheme(options.scheme, every)
    if parser:
        check_start(parser, chosen_method, chosen_scheme)
    splitter = train_tokenizer(every) if options.tokenizer else parser.tokenizer if parser else None
    if splitter and not options.tokenizer:
        log.info("it keeps the starting parser's tokenizer; %s trains one", option("tokenizer"))
    log.info("selecting on %d of the treebank's %d sentences", len(chosen), len(every))
    with source.open() as loaded:
        if parser:
            parser.require_model(loaded.info)
        if layer is not None:
            state_number(layer, loaded.info.depth)  # refuses a wrong one before the extraction

        is_fresh = False

        def fit() -> Arrays:
            nonlocal is_fresh
            is_fresh = True
            with (
                temporary_corpus(loaded, chosen_method.signal, chosen) as corpus,
                # One thread, as in the workflow, so that both give the same parser.
                threadpool_limits(1, user_api="blas"),
            ):
                fitted = select_parser(
                    chosen_method, corpus, chosen_scheme, options.heads, layer, parser
                )
            return [np.frombuffer(parser_text(fitted).encode(), np.uint8)]

        # A fit can take as long as the model does, so the parser is cached too.
        code = [registered_hash(chosen_method), registered_hash(find_signal(chosen_method.signal))]
        code.append(code_hash(select_parser.__module__))
        settings = [
            asdict(loaded.info),
            chosen_scheme.name,
            options.heads,
            layer,
            parser and parser_text(parser),
        ]
        data = [[sentence.rows, loaded.tokenizer.encode(sentence.words)] for sentence in chosen]
        prefix = loaded.cache_key and [loaded.cache_key, code, settings]
        (text,) = cached_once(prefix and [prefix, data], fit)
        if not is_fresh:  # the extraction would have said it
            report_coverage(loaded.tokenizer.measure(sentence.words for sentence in chosen))
    selected = parser_from_text(text.tobytes(), "that was just selected")
    return Parser(replace(selected, tokenizer=splitter), source)


def _starting_parser(given: PathLike | Parser | None) -> FittedParser | None:
    if isinstance(given, Parser):
        return given._parser
    if not isinstance(given, str | os.PathLike | None):
        raise TreelensError(f"`start_from` must be a parser, a path or a preset, not {given!r:.60}")
    return None if given is None else load_parser(given)
