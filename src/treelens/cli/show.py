"""The explorer's command."""

import logging
from typing import Annotated, Any

from typer import Option

import treelens
from treelens import defaults
from treelens.cli import options
from treelens.cli.model_options import with_model_options
from treelens.cli.outputs import protect_inputs
from treelens.errors import TreelensError

log = logging.getLogger(__name__)


@with_model_options("revision", "start")
def show(
    source: options.Input,
    output: Annotated[str, Option("--output", "-o", help="The HTML page to write.")],
    parser: Annotated[
        list[str] | None, Option(help="Parse with this, and embed its heads; repeat it.")
    ] = None,
    predicted: Annotated[
        list[str] | None, Option(help="Show the trees of this CoNLL-U file; repeat it.")
    ] = None,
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
    **loading: Any,
) -> None:
    """Write an offline page for exploring trees: gold above, predicted below."""
    from treelens.api.trees import require_trees
    from treelens.files import write_text
    from treelens.report.explorer import Explorer
    from treelens.scores.alignment import require_same_words
    from treelens.text.plain_text import Splitter
    from treelens.text.reader import read_with_format
    from treelens.treebank.encoding import source_name
    from treelens.treebank.reader import read_treebank

    parsers, files = parser or [], predicted or []
    protect_inputs([output], [source, *parsers, *files, reducibility, model])
    loaded = [treelens.load(name, model=model, **loading) for name in parsers]
    protect_inputs([output], [each.about["model"] for each in loaded])
    splitter = loaded[0]._splitter(tokenized) if loaded else Splitter(tokenized=tokenized)
    sentences, _ = read_with_format(source, splitter, file_format)
    if any(sentence.has_tree for sentence in sentences):
        require_trees(sentences)
    elif not (parsers or files or reducibility):
        raise TreelensError(f"{source_name(source)} has no trees to show: give --parser")
    names = _without_shared_folders([*parsers, *files]) or (
        ["reducibility"] if reducibility else []
    )
    page = Explorer(source_name(source), sentences, attention_mb, names)
    for system, file in enumerate(files, len(parsers)):
        guesses = read_treebank(file)
        require_same_words(sentences, guesses)
        for number, guess in enumerate(guesses):
            page.add_prediction(number, guess, system)
    if reducibility:
        trees = treelens.reducibility(sentences, reducibility, **loading)
        for number, tree in enumerate(trees):
            (page.add_shading if parsers or files else page.add_prediction)(number, tree)
    for system, system_parser in enumerate(loaded):
        for number, guess, features in system_parser._run(sentences, decoder, gold_root):
            page.add_prediction(number, guess, system)
            page.add_heads(number, guess, features, system_parser._parser, system)
    write_text(output, page.render())
    log.info("wrote %s. %s", output, page.attention_note())


def _without_shared_folders(names: list[str]) -> list[str]:
    while names and all("/" in name for name in names):
        folders, rests = zip(*(name.split("/", 1) for name in names), strict=True)
        if len(set(folders)) > 1:
            break
        names = list(rests)
    return names
