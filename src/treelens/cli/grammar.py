"""Commands about minimal pairs: making them, scoring them, and changing heads under them."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import treelens
from treelens.cli import shared
from treelens.cli.flags import with_flags
from treelens.cli.outputs import deliver, protect_inputs
from treelens.models.names import labelled_models
from treelens.options.grammar import (
    AblateOptions,
    Grouping,
    JudgeOptions,
    OtherWeights,
    PairFormat,
    PairsOptions,
    SurprisalOptions,
    TraceOptions,
)
from treelens.options.models import Loading, LoadingOrControl

_PAIRS = (
    "A file or folder of minimal pairs, blimp, syntaxgym, or the name of one of their paradigms."
)
Files = Annotated[list[str], Argument(metavar="PAIRS...", help=_PAIRS)]
Models = Annotated[
    list[str],
    Option(
        metavar="[LABEL=]NAME",
        help=(
            "A Hugging Face name or a local folder; repeat it. Models with one label are "
            "seeds of one condition."
        ),
    ),
]
HeadTable = Annotated[
    str | None, Option(help="The table that `heads -o` wrote; for ablate, or `trace -o`.")
]
PairRows = Annotated[
    str | None,
    Option(
        "--output",
        "-o",
        help="Write a row for each pair, as TSV or CSV; .tex and .md get the summary.",
    ),
]
Tables = Annotated[
    str | None, Option(metavar="FILE", help="Write the summary, as .tex, .md or .tsv.")
]


def _files_in(names: Iterable[str | None]) -> list[Path]:
    from treelens.grammar.sources import files_named

    return [file for name in names if name for file in files_named(name)]


@with_flags(PairsOptions)
def pairs(
    treebank: shared.Treebank,
    output: Annotated[
        str, Option("--output", "-o", help="The pairs to write: .jsonl, .json, .csv or .tsv.")
    ],
    lexicon: Annotated[
        list[str] | None,
        Option(
            metavar="TREEBANK|UNIMORPH_FILE",
            help="Take forms from this too; repeat it.",
            show_default="the other splits of a ud: treebank",
        ),
    ] = None,
    **keywords: Any,
) -> None:
    """Turn a treebank into minimal pairs: agreement, government and word order."""
    protect_inputs([output], [treebank, *(lexicon or ())])
    deliver(treelens.pairs(treebank, lexicon=lexicon, **keywords), output)


@with_flags(Grouping, JudgeOptions, PairFormat, LoadingOrControl)
def judge(
    files: Files,
    model: Models,
    output: PairRows = None,
    table: Tables = None,
    plot: shared.Plot = None,
    as_json: shared.AsJson = False,
    **keywords: Any,
) -> None:
    """A model's accuracy on minimal pairs, or that of several models or recipes."""
    protect_inputs([output, table], [*_files_in(files), *_folders_of(model)], pictures=[plot])
    deliver(treelens.judge(files, model, **keywords), output, plot, as_json, table)


@with_flags(Grouping, TraceOptions, OtherWeights, PairFormat, Loading)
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
    items: Annotated[
        str | None, Option(metavar="FILE", help="Write a row for each test pair.")
    ] = None,
    table: Tables = None,
    plot: shared.Plot = None,
    as_json: shared.AsJson = False,
    **keywords: Any,
) -> None:
    """Find the heads that make a model choose the good sentence, and the feature's path."""
    from treelens.scores.frame import write_frame

    protect_inputs(
        [output, items, table], [*_files_in([file, test]), heads, model], pictures=[plot]
    )
    trace = treelens.trace(file, model, test=test, heads=heads, relation=relation, **keywords)
    if items:
        write_frame(items, trace.items, decimals=6)
    deliver(trace, output, plot, as_json, table)


@with_flags(Grouping, AblateOptions, OtherWeights, PairFormat, Loading)
def ablate(
    files: Files,
    model: shared.ModelName,
    heads: HeadTable = None,
    relation: Annotated[str | None, Option(help="Whose best heads in --heads to remove.")] = None,
    head: Annotated[
        list[str] | None, Option(metavar="LAYER-HEAD", help="Or remove this one; repeat it.")
    ] = None,
    output: PairRows = None,
    table: Tables = None,
    plot: shared.Plot = None,
    as_json: shared.AsJson = False,
    **keywords: Any,
) -> None:
    """Test whether a model needs some heads, or whether they suffice."""
    protect_inputs([output, table], [*_files_in(files), heads, model], pictures=[plot])
    ablation = treelens.ablate(files, model, heads=heads, relation=relation, head=head, **keywords)
    deliver(ablation, output, plot, as_json, table)


def _folders_of(models: list[str]) -> list[str]:
    return [name for _, name in labelled_models(models)]


@with_flags(SurprisalOptions, Loading)
def surprisal(
    file: Annotated[
        str,
        Argument(metavar="TEXT", help="Plain text, CoNLL-U, or a table with a word on each row."),
    ],
    model: Models,
    output: Annotated[
        str | None, Option("--output", "-o", help="Write the words here, not to standard output.")
    ] = None,
    plot: shared.Plot = None,
    **keywords: Any,
) -> None:
    """Give each word of a text its surprisal, for work on reading times."""
    protect_inputs([output], [file, *_folders_of(model)], pictures=[plot])
    words = treelens.surprisal(Path(file), model, **keywords)
    words.save(output or "-")
    if plot:
        words.draw(plot)
    print(words.describe_coverage(), file=sys.stderr)
