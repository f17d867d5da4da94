"""Commands that run a model."""

import logging
from typing import Annotated

from typer import Argument, Option

import treelens
from treelens import defaults
from treelens.cli import options
from treelens.cli.options import Algorithm, Format, Method, Precision, emit

log = logging.getLogger(__name__)

_PRECISION = Precision(defaults.PRECISION)


def select(
    treebank: Annotated[str, Argument(metavar="TREEBANK", help="A CoNLL-U file with gold trees.")],
    model: options.ModelName,
    output: Annotated[str, Option("--output", "-o", help="The parser file to write, as JSON.")],
    method: Annotated[
        Method, Option(help="ensembles is the paper's; weighted gives the best trees.")
    ] = Method.ensembles,
    sentences: Annotated[
        int | None,
        Option(
            min=1, help="How many to select on.", show_default=str(defaults.SELECTION_SENTENCES)
        ),
    ] = None,
    heads: Annotated[int, Option(min=1, help="Heads in an ensemble.")] = defaults.ENSEMBLE_SIZE,
    seed: Annotated[int | None, Option(help="Sample the sentences; else take the first.")] = None,
    revision: options.Revision = None,
    trust_remote_code: options.TrustRemoteCode = False,
    precision: options.PrecisionOption = _PRECISION,
) -> None:
    """Select a model's heads on a treebank, and save them as a parser."""
    parser = treelens.select(
        treebank,
        model,
        method=method.value,
        sentences=sentences,
        heads=heads,
        seed=seed,
        revision=revision,
        trust_remote_code=trust_remote_code,
        precision=precision.value,
    )
    parser.save(output)
    log.info("wrote %s, with %s parameters", output, f"{parser.about['parameters']:,}")


def parse(
    source: options.Input,
    parser: Annotated[str, Option(help="A parser file, or a preset: en, de, ..., multilingual.")],
    output: options.Output = None,
    decoder: options.DecoderOption = None,
    gold_root: options.GoldRoot = False,
    draw: options.Draw = False,
    tokenized: options.Tokenized = False,
    file_format: options.FormatOption = Format.auto,
    model: options.ModelCopy = None,
    trust_remote_code: options.TrustRemoteCode = False,
    precision: options.PrecisionOption = _PRECISION,
) -> None:
    """Parse sentences with a model's attention heads."""
    from treelens.treebank.reader import read_input

    loaded = treelens.load(
        parser, model=model, trust_remote_code=trust_remote_code, precision=precision.value
    )
    sentences = read_input(source, file_format=file_format, tokenized=tokenized)
    emit(loaded.parse_all(sentences, decoder=decoder, gold_root=gold_root), output, draw)


def reducibility(
    source: options.Input,
    model: options.ModelName,
    output: options.Output = None,
    algorithm: Annotated[
        Algorithm, Option(case_sensitive=False, help="r scores words; d scores phrases too.")
    ] = Algorithm.r,
    reducible_punct: Annotated[
        bool, Option("--reducible-punct", help="Build trees as if punctuation scored 0.")
    ] = False,
    layer: Annotated[
        list[int] | None,
        Option(help="A layer to average, from 0 or from -1; repeat it.", show_default="last four"),
    ] = None,
    exponent: Annotated[
        float, Option(help="Of span length, in d.")
    ] = defaults.REDUCIBILITY_EXPONENT,
    longest_phrase: Annotated[int | None, Option(min=1, help="In words, for d.")] = None,
    longest_sentence: Annotated[
        int, Option(min=1, help="Under d, a longer sentence gets the tree of r.")
    ] = defaults.PHRASE_SENTENCE_WORDS,
    draw: options.Draw = False,
    tokenized: options.Tokenized = False,
    file_format: options.FormatOption = Format.auto,
    revision: options.Revision = None,
    trust_remote_code: options.TrustRemoteCode = False,
    precision: options.PrecisionOption = _PRECISION,
) -> None:
    """Score each word by what deleting it changes, and build trees from the scores."""
    from treelens.treebank.reader import read_input

    trees = treelens.reducibility(
        read_input(source, file_format=file_format, tokenized=tokenized),
        model,
        algorithm=algorithm.value,
        reducible_punct=reducible_punct,
        layers=layer or None,
        exponent=exponent,
        longest_phrase=longest_phrase,
        longest_sentence=longest_sentence,
        revision=revision,
        trust_remote_code=trust_remote_code,
        precision=precision.value,
    )
    emit(trees, output, draw)
