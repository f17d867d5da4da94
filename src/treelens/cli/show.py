"""The explorer's command."""

import logging
from typing import Annotated, Any

from typer import Option

import treelens
from treelens import defaults
from treelens.cli import shared
from treelens.cli.flags import with_flags
from treelens.cli.outputs import protect_inputs
from treelens.options.models import Running

log = logging.getLogger(__name__)


@with_flags(Running)
def show(
    source: shared.Input,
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
    decoder: shared.DecoderOption = None,
    gold_root: shared.GoldRoot = False,
    tokenized: shared.Tokenized = False,
    file_format: shared.FormatOption = shared.Format.auto,
    model: shared.ModelCopy = None,
    **keywords: Any,
) -> None:
    """Write an offline page for exploring trees: gold above, predicted below."""
    parsers, files = parser or [], predicted or []
    protect_inputs([output], [source, *parsers, *files, reducibility, model])
    protect_inputs([output], [treelens.load(name).about["model"] for name in parsers])
    page = treelens.show(
        source,
        parser=parsers,
        predicted=files,
        reducibility=reducibility,
        output=output,
        attention_mb=attention_mb,
        decoder=decoder,
        gold_root=gold_root,
        tokenized=tokenized,
        file_format=file_format,
        model=model,
        **keywords,
    )
    log.info("wrote %s. %s", output, page._note)
