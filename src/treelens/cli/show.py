"""The explorer's command."""

import logging
from typing import Annotated

from typer import Option

import treelens
from treelens import defaults
from treelens.cli import options
from treelens.cli.outputs import protect_inputs
from treelens.errors import TreelensError

log = logging.getLogger(__name__)


def show(
    source: options.Input,
    output: Annotated[str, Option("--output", "-o", help="The HTML page to write.")],
    parser: Annotated[str | None, Option(help="Parse with this, and embed its heads.")] = None,
    predicted: Annotated[str | None, Option(help="Or show the trees of this CoNLL-U file.")] = None,
    reducibility: Annotated[
        str | None, Option(metavar="MODEL", help="Shade words by this model's reducibility.")
    ] = None,
    attention_mb: Annotated[
        float, Option(min=0, help="The most attention to embed.")
    ] = defaults.EXPLORER_ATTENTION_MB,
    decoder: options.DecoderOption = None,
    gold_root: options.GoldRoot = False,
    tokenized: options.Tokenized = False,
    file_format: options.FormatOption = options.Format.auto,
    model: options.ModelCopy = None,
    trust_remote_code: options.TrustRemoteCode = False,
    device: options.Device = defaults.DEVICE,
) -> None:
    """Write an offline page for exploring trees: gold above, predicted below."""
    from treelens.api.trees import require_trees
    from treelens.files import write_text
    from treelens.report.explorer import Explorer
    from treelens.scores.alignment import require_same_words
    from treelens.text.reader import read_input
    from treelens.treebank.encoding import source_name
    from treelens.treebank.reader import read_treebank

    if parser and predicted:
        raise TreelensError("give --parser or --predicted, not both")
    protect_inputs([output], [source, parser, predicted, reducibility, model])
    sentences = read_input(source, file_format=file_format, tokenized=tokenized)
    if any(sentence.has_tree for sentence in sentences):
        require_trees(sentences)
    elif not (parser or predicted or reducibility):
        raise TreelensError(f"{source_name(source)} has no trees to show: give --parser")
    page = Explorer(source_name(source), sentences, attention_mb)
    if reducibility:
        trees = treelens.reducibility(
            sentences, reducibility, trust_remote_code=trust_remote_code, device=device
        )
        for number, tree in enumerate(trees):
            page.add_prediction(number, tree)
    if predicted:
        guesses = read_treebank(predicted)
        require_same_words(sentences, guesses)
        for number, guess in enumerate(guesses):
            page.add_prediction(number, guess)
    if parser:
        loaded = treelens.load(
            parser, model=model, trust_remote_code=trust_remote_code, device=device
        )
        for number, guess, attention in loaded._run(sentences, decoder, gold_root):
            page.add_prediction(number, guess)
            page.add_heads(number, guess, attention, loaded._parser)
    write_text(output, page.render())
    log.info("wrote %s. %s", output, page.attention_note())
