"""The command that ranks single heads."""

from typing import Annotated, Any

from typer import Option

import treelens
from treelens.cli import options
from treelens.cli.model_options import with_model_options
from treelens.cli.outputs import deliver, protect_inputs


@with_model_options()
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
    plot: options.Plot = None,
    scheme: options.SchemeOption = None,
    control: options.ControlOption = None,
    **loading: Any,
) -> None:
    """Which heads track each relation, how surely, and do they beat position and tags?"""
    protect_inputs([output], [treebank, test, model], pictures=[plot])
    found = treelens.heads(
        treebank,
        model,
        test=test,
        sentences=sentences,
        relation=relation,
        scheme=scheme,
        control=control,
        **loading,
    )
    deliver(found, output, plot)
