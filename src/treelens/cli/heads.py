"""Commands about single heads."""

from dataclasses import asdict
from typing import Annotated, Any

from typer import Argument, Option

import treelens
from treelens import defaults
from treelens.cli import options
from treelens.cli.model_options import with_model_options
from treelens.cli.outputs import protect_inputs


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
    plot: Annotated[str | None, Option(help="Draw the maps, as PNG, PDF or SVG.")] = None,
    scheme: options.SchemeOption = None,
    **loading: Any,
) -> None:
    """Which heads track each relation, how surely, and do they beat position?"""
    protect_inputs([output], [treebank, test, model], pictures=[plot])
    found = treelens.heads(
        treebank,
        model,
        test=test,
        sentences=sentences,
        relation=relation,
        scheme=scheme,
        **loading,
    )
    if output:
        found.save(output)
    if plot:
        found.plot(plot)
    if output != "-":
        print(found)


@with_model_options()
def ablate(
    files: Annotated[
        list[str],
        Argument(
            metavar="PAIRS...",
            help="BLiMP's JSON lines, a table with sentence_good and sentence_bad, or the name of "
            "a paradigm to download.",
        ),
    ],
    model: options.ModelName,
    heads: Annotated[str, Option(help="The table that `treelens heads -o` wrote.")],
    relation: Annotated[str, Option(help="Whose heads to remove.")],
    top: Annotated[int, Option(min=1, help="How many to remove.")] = defaults.ABLATED_HEADS,
    controls: Annotated[
        int, Option(min=0, help="Sets of random heads from the same layers.")
    ] = defaults.ABLATION_CONTROLS,
    scoring: Annotated[
        options.Scoring, Option(help="Compare whole sentences, or the one piece that differs.")
    ] = options.Scoring.sentence,
    pairs: Annotated[int | None, Option(min=1, help="The first N eligible of each file.")] = None,
    as_json: options.AsJson = False,
    **loading: Any,
) -> None:
    """Does the model need a relation's heads? Minimal pairs with them, and without."""
    from treelens.analyses.ablation.printing import describe_ablation

    found = treelens.ablate(
        files,
        model,
        heads=heads,
        relation=relation,
        top=top,
        controls=controls,
        scoring=scoring.value,
        pairs=pairs,
        **loading,
    )
    if as_json:
        options.print_json(asdict(found))
    else:
        print(describe_ablation(found))
