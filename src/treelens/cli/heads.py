"""Commands about single heads."""

import logging
from typing import Annotated

from typer import Option

import treelens
from treelens import defaults
from treelens.cli import options
from treelens.cli.outputs import protect_inputs
from treelens.files import picture_format

log = logging.getLogger(__name__)


def heads(
    treebank: options.Treebank,
    model: options.ModelName,
    test: Annotated[
        str | None, Option(help="The treebank to score on.", show_default="the last fifth")
    ] = None,
    sentences: Annotated[int | None, Option(min=1, help="Take the first N of each file.")] = None,
    relation: Annotated[
        list[str] | None, Option(help="Only this one, such as obj or nsubj:pass; repeat it.")
    ] = None,
    output: Annotated[
        str | None, Option("--output", "-o", help="Write every head, as TSV.")
    ] = None,
    plot: Annotated[str | None, Option(help="Draw the maps, as PNG, PDF or SVG.")] = None,
    scheme: options.SchemeOption = None,
    revision: options.Revision = None,
    trust_remote_code: options.TrustRemoteCode = False,
    precision: options.PrecisionOption = options.DEFAULT_PRECISION,
    device: options.Device = defaults.DEVICE,
) -> None:
    """Which heads track each relation, how surely, and do they beat position?"""
    protect_inputs([output, plot], [treebank, test, model])
    if plot:
        picture_format(plot)
    found = treelens.heads(
        treebank,
        model,
        test=test,
        sentences=sentences,
        relation=relation,
        scheme=scheme,
        revision=revision,
        trust_remote_code=trust_remote_code,
        precision=precision.value,
        device=device,
    )
    if output:
        found.save(output)
    if plot:
        found.plot(plot)
    if output != "-":
        print(found)
