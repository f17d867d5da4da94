"""Commands about minimal pairs: making them, scoring them, and changing heads under them."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import treelens
from treelens.cli import shared
from treelens.cli.flags import with_flags
from treelens.cli.outputs import deliver, protect_inputs
from treelens.options.grammar import (
    AblateOptions,
    JudgeOptions,
    PairFormat,
    PairsOptions,
    TraceOptions,
)
from treelens.options.models import Loading, LoadingOrControl

_PAIRS = (
    "A file or folder of minimal pairs, blimp, syntaxgym, or the name of one of their paradigms."
)
Files = Annotated[list[str], Argument(metavar="PAIRS...", help=_PAIRS)]
Models = Annotated[list[str], Option(help="A Hugging Face name or a local folder; repeat it.")]
HeadTable = Annotated[str | None, Option(help="The table that `treelens heads -o` wrote.")]
PairRows = Annotated[
    str | None, Option("--output", "-o", help="Write a row for each pair, as TSV.")
]


def _files_in(names: Iterable[str | None]) -> list[Path]:
    from treelens.grammar.sources import files_named

    return [file for name in names if name for file in files_named(name)]


@with_flags(PairsOptions)
def pairs(
    treebank: shared.Treebank,
    output: Annotated[str, Option("--output", "-o", help="The pairs to write, as JSON lines.")],
    lexicon: Annotated[
        list[str] | None, Option(metavar="TREEBANK", help="Take forms from this too; repeat it.")
    ] = None,
    **keywords: Any,
) -> None:
    """Turn a treebank into minimal pairs that test agreement."""
    protect_inputs([output], [treebank, *(lexicon or ())])
    deliver(treelens.pairs(treebank, lexicon=lexicon, **keywords), output)


@with_flags(JudgeOptions, PairFormat, LoadingOrControl)
def judge(
    files: Files,
    model: Models,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Group by this.", show_default="phenomenon")
    ] = None,
    output: PairRows = None,
    plot: shared.Plot = None,
    as_json: shared.AsJson = False,
    **keywords: Any,
) -> None:
    """Does the model get the grammar right? Its accuracy on minimal pairs."""
    protect_inputs([output], [*_files_in(files), *model], pictures=[plot])
    deliver(treelens.judge(files, model, by=by, **keywords), output, plot, as_json)


@with_flags(TraceOptions, PairFormat, Loading)
def trace(
    file: Annotated[str, Argument(metavar="PAIRS", help="The pairs that rank the heads.")],
    model: shared.ModelName,
    test: Annotated[
        str | None, Option(metavar="PAIRS", help="The pairs to measure on.", show_default="half")
    ] = None,
    heads: HeadTable = None,
    relation: Annotated[
        str | None, Option(help="Whose best heads in --heads.", show_default="the pairs' relation")
    ] = None,
    output: Annotated[
        str | None, Option("--output", "-o", help="Write every head's effect, as TSV.")
    ] = None,
    plot: shared.Plot = None,
    as_json: shared.AsJson = False,
    **keywords: Any,
) -> None:
    """Which heads make the model choose the good sentence?"""
    protect_inputs([output], [*_files_in([file, test]), heads, model], pictures=[plot])
    trace = treelens.trace(file, model, test=test, heads=heads, relation=relation, **keywords)
    deliver(trace, output, plot, as_json)


@with_flags(AblateOptions, PairFormat, Loading)
def ablate(
    files: Files,
    model: shared.ModelName,
    heads: HeadTable = None,
    relation: Annotated[str | None, Option(help="Whose best heads in --heads to remove.")] = None,
    head: Annotated[
        list[str] | None, Option(metavar="LAYER-HEAD", help="Or remove this one; repeat it.")
    ] = None,
    as_json: shared.AsJson = False,
    **keywords: Any,
) -> None:
    """Does the model need some heads? Minimal pairs with them, and without."""
    ablation = treelens.ablate(files, model, heads=heads, relation=relation, head=head, **keywords)
    if as_json:
        shared.print_json(asdict(ablation))
    else:
        print(ablation)
