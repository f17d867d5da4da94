"""The command that ranks single heads."""

from typing import Annotated, Any

from typer import Option

import treelens
from treelens.cli import shared
from treelens.cli.flags import with_flags
from treelens.cli.outputs import deliver, protect_inputs
from treelens.options.models import LoadingOrControl
from treelens.options.trees import HeadsOptions


@with_flags(HeadsOptions, LoadingOrControl)
def heads(
    treebank: shared.Treebank,
    model: shared.ModelName,
    test: Annotated[
        str | None, Option(help="The treebank to score on.", show_default="the last fifth")
    ] = None,
    output: Annotated[
        str | None, Option("--output", "-o", help="Write every head, as TSV.")
    ] = None,
    plot: shared.Plot = None,
    **keywords: Any,
) -> None:
    """Which heads track each relation, how surely, and do they beat position and tags?"""
    protect_inputs([output], [treebank, test, model], pictures=[plot])
    deliver(treelens.heads(treebank, model, test=test, **keywords), output, plot)
