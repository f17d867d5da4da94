"""Commands that run a model."""

import logging
import re
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import treelens
from treelens import defaults
from treelens.cli import options
from treelens.cli.model_options import with_model_options
from treelens.cli.options import Algorithm, Format, emit
from treelens.cli.outputs import protect_inputs
from treelens.errors import TreelensError
from treelens.registry import BUILT_IN_METHODS

if TYPE_CHECKING:
    from treelens.api.trees import Tree
    from treelens.text.plain_text import Splitter
    from treelens.treebank.sentence import Sentence

log = logging.getLogger(__name__)

_WITHOUT_CONFIDENCE = ("ensembles", "rooted", "tree", "structural")
_NO_CONFIDENCE = "this parser gives no confidence: weighted, bilinear and combined do"


@with_model_options()
def select(
    treebank: options.Treebank,
    output: Annotated[str, Option("--output", "-o", help="The parser file to write, as JSON.")],
    model: Annotated[str | None, Option(help="A Hugging Face name or a local folder.")] = None,
    method: Annotated[
        str | None,
        Option(
            help=f"{', '.join(BUILT_IN_METHODS)}. ensembles is the paper's, and needs the gold "
            "root; weighted gives the best trees from attention.",
            show_default="ensembles",
        ),
    ] = None,
    start_from: Annotated[
        str | None, Option("--from", help="Start at this parser's or preset's weights and model.")
    ] = None,
    tokenizer: Annotated[
        bool, Option("--tokenizer", help="Also train a tokenizer on the treebank's text.")
    ] = False,
    sentences: Annotated[
        int | None,
        Option(
            min=1, help="How many to select on.", show_default=str(defaults.SELECTION_SENTENCES)
        ),
    ] = None,
    heads: Annotated[int, Option(min=1, help="Heads in an ensemble.")] = defaults.ENSEMBLE_SIZE,
    seed: Annotated[int | None, Option(help="Sample the sentences; else take the first.")] = None,
    layer: Annotated[
        str | None,
        Option(
            help="For a probe on states: the block whose output it reads, from 0, or `embeddings`.",
            show_default="chosen on held-out sentences",
        ),
    ] = None,
    scheme: options.SchemeOption = None,
    control: options.ControlOption = None,
    **loading: Any,
) -> None:
    """Select a model's heads on a treebank, and save them as a parser."""
    start_model = treelens.load(start_from).about["model"] if start_from else None
    protect_inputs([output], [treebank, model, start_model])
    parser = treelens.select(
        treebank,
        model,
        method=method,
        start_from=start_from,
        tokenizer=tokenizer,
        sentences=sentences,
        heads=heads,
        seed=seed,
        layer=int(layer) if layer and re.fullmatch("-?[0-9]+", layer) else layer,
        scheme=scheme,
        control=control,
        **loading,
    )
    parser.save(output)
    if "layer" in parser.about:
        log.info("it reads layer %s", parser.about["layer"])
    log.info("wrote %s, with %s parameters", output, f"{parser.about['parameters']:,}")


@with_model_options("revision", "start")
def parse(
    source: options.Input,
    parser: Annotated[str, Option(help="A parser file, or a preset: en, de, ..., multilingual.")],
    output: options.Output = None,
    decoder: options.DecoderOption = None,
    gold_root: options.GoldRoot = False,
    paragraphs: Annotated[
        bool, Option("--paragraphs", help="Find the sentences in running text.")
    ] = False,
    order: Annotated[
        options.Order, Option(help="confidence puts the least sure sentences first.")
    ] = options.Order.input,
    draw: options.Draw = False,
    tokenized: options.Tokenized = False,
    file_format: options.FormatOption = Format.auto,
    model: options.ModelCopy = None,
    allow_other_weights: options.AllowOtherWeights = False,
    **loading: Any,
) -> None:
    """Parse sentences with a model's attention heads."""
    from treelens.parsing.storage import locate_parser

    loaded = treelens.load(
        parser,
        model=model,
        **loading,
        allow_other_weights=allow_other_weights,
    )
    protect_inputs([output], [locate_parser(parser), model, loaded.about["model"]])
    if order == "confidence" and loaded.about["method"] in _WITHOUT_CONFIDENCE:
        raise TreelensError(_NO_CONFIDENCE)
    sentences = _read(source, loaded._splitter(tokenized, paragraphs), file_format, output)
    trees = loaded.parse_all(sentences, decoder=decoder, gold_root=gold_root)
    if order == "confidence":
        trees = _least_sure_first(trees)
    emit(trees, output, draw)


def _least_sure_first(trees: list["Tree"]) -> list["Tree"]:
    """By the words' mean confidence. A `sent_id` keeps each one's place in the input."""
    if None in trees[0].confidence:
        raise TreelensError(_NO_CONFIDENCE)
    named = [
        tree if tree.comment("sent_id") else tree.with_comment("sent_id", str(n))
        for n, tree in enumerate(trees, 1)
    ]
    return sorted(named, key=lambda tree: sum(value or 0 for value in tree.confidence) / len(tree))


def _read(
    source: str, splitter: "Splitter", file_format: str, output: str | None
) -> list["Sentence"]:
    """CoNLL-U may be parsed in place, but plain text must not turn into CoNLL-U."""
    from treelens.text.reader import read_with_format

    sentences, found = read_with_format(source, splitter, file_format)
    if found != "conllu":
        protect_inputs([output], [source])
    return sentences


@with_model_options()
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
    **loading: Any,
) -> None:
    """Score each word by what deleting it changes, and build trees from the scores."""
    from treelens.text.plain_text import Splitter

    protect_inputs([output], [model])
    trees = treelens.reducibility(
        _read(source, Splitter(tokenized=tokenized), file_format, output),
        model,
        algorithm=algorithm.value,
        reducible_punct=reducible_punct,
        layers=layer or None,
        exponent=exponent,
        longest_phrase=longest_phrase,
        longest_sentence=longest_sentence,
        **loading,
    )
    emit(trees, output, draw)
