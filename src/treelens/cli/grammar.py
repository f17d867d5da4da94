"""Commands about minimal pairs: making them, scoring them, and changing heads under them."""

from collections.abc import Iterable
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import treelens
from treelens import defaults
from treelens.cli import options
from treelens.cli.model_options import with_model_options
from treelens.cli.outputs import deliver, protect_inputs

Scoring = StrEnum("Scoring", "sentence word slot")
TraceScoring = StrEnum("TraceScoring", "word slot")
Pll = StrEnum("Pll", "word original")
Replacement = StrEnum("Replacement", "zero mean")
Patch = StrEnum("Patch", "swap mean zero")
Layout = StrEnum("Layout", {"good_first": "good-first", "bad_first": "bad-first"})

_PAIRS = (
    "A file or folder of minimal pairs, blimp, syntaxgym, or the name of one of their paradigms."
)
_SCORING = "Compare whole sentences, the words that differ, or the one piece that differs."
Files = Annotated[list[str], Argument(metavar="PAIRS...", help=_PAIRS)]
Good = Annotated[str | None, Option(metavar="COLUMN", help="The column of good sentences.")]
Bad = Annotated[str | None, Option(metavar="COLUMN", help="The column of bad sentences.")]
LayoutOption = Annotated[
    Layout | None, Option(help="For a file with no header: which comes first.")
]
HeadTable = Annotated[str | None, Option(help="The table that `treelens heads -o` wrote.")]
Controls = Annotated[int, Option(min=0, help="Sets of random heads from the same layers.")]


def _files_in(names: Iterable[str | None]) -> list[Path]:
    from treelens.analyses.judge.paradigms import files_named

    return [file for name in names if name for file in files_named(name)]


def pairs(
    treebank: options.Treebank,
    output: Annotated[str, Option("--output", "-o", help="The pairs to write, as JSON lines.")],
    lexicon: Annotated[
        list[str] | None, Option(metavar="TREEBANK", help="Take forms from this too; repeat it.")
    ] = None,
    relation: Annotated[
        list[str] | None, Option(help="Only nsubj, det or amod; repeat it.")
    ] = None,
    feature: Annotated[
        list[str] | None, Option(help="Only Number, Person, Gender or Case; repeat it.")
    ] = None,
) -> None:
    """Turn a treebank into minimal pairs that test agreement."""
    protect_inputs([output], [treebank, *(lexicon or ())])
    deliver(treelens.pairs(treebank, lexicon=lexicon, relation=relation, feature=feature), output)


@with_model_options()
def judge(
    files: Files,
    model: Annotated[list[str], Option(help="A Hugging Face name or a local folder; repeat it.")],
    scoring: Annotated[Scoring, Option(help=_SCORING)] = Scoring.sentence,
    pll: Annotated[
        Pll, Option(help="In a masked model, mask a piece with the rest of its word, or alone.")
    ] = Pll.word,
    pairs: Annotated[
        int | None, Option(min=1, help="The first N eligible of each paradigm.")
    ] = None,
    good: Good = None,
    bad: Bad = None,
    layout: LayoutOption = None,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Group by this.", show_default="phenomenon")
    ] = None,
    control: options.ControlOption = None,
    output: Annotated[
        str | None, Option("--output", "-o", help="Write a row for each pair and model, as TSV.")
    ] = None,
    plot: options.Plot = None,
    as_json: options.AsJson = False,
    **loading: Any,
) -> None:
    """Does the model get the grammar right? Its accuracy on minimal pairs."""
    protect_inputs([output], [*_files_in(files), *model], pictures=[plot])
    convention: dict[str, Any] = {"scoring": scoring.value, "pll": pll.value, "pairs": pairs}
    reading: dict[str, Any] = {"good": good, "bad": bad, "layout": layout}
    found = treelens.judge(files, model, by=by, control=control, **convention, **reading, **loading)
    deliver(found, output, plot, as_json)


@with_model_options()
def trace(
    file: Annotated[str, Argument(metavar="PAIRS", help="The pairs that rank the heads.")],
    model: options.ModelName,
    test: Annotated[
        str | None, Option(metavar="PAIRS", help="The pairs to measure on.", show_default="half")
    ] = None,
    replacement: Annotated[
        Patch | None,
        Option(
            "--with",
            help="Tell a head the other value, give it its mean, or zero it.",
            show_default="swap if the pairs have values, else mean",
        ),
    ] = None,
    top: Annotated[int, Option(min=1, help="How many heads to measure.")] = defaults.ABLATED_HEADS,
    pairs: Annotated[
        int, Option(min=1, help="The first N eligible of each kind, on each side.")
    ] = defaults.TRACED_PAIRS,
    scoring: Annotated[
        TraceScoring, Option(help="Compare the words that differ, or the one piece.")
    ] = TraceScoring.word,
    controls: Controls = defaults.ABLATION_CONTROLS,
    heads: HeadTable = None,
    relation: Annotated[
        str | None, Option(help="Whose best heads in --heads.", show_default="the pairs' relation")
    ] = None,
    good: Good = None,
    bad: Bad = None,
    layout: LayoutOption = None,
    output: Annotated[
        str | None, Option("--output", "-o", help="Write every head's effect, as TSV.")
    ] = None,
    plot: options.Plot = None,
    as_json: options.AsJson = False,
    **loading: Any,
) -> None:
    """Which heads make the model choose the good sentence?"""
    protect_inputs([output], [*_files_in([file, test]), heads, model], pictures=[plot])
    found = treelens.trace(
        file,
        model,
        test=test,
        with_=replacement and replacement.value,
        top=top,
        pairs=pairs,
        scoring=scoring.value,
        controls=controls,
        heads=heads,
        relation=relation,
        good=good,
        bad=bad,
        layout=layout,
        **loading,
    )
    deliver(found, output, plot, as_json)


@with_model_options()
def ablate(
    files: Files,
    model: options.ModelName,
    heads: HeadTable = None,
    relation: Annotated[str | None, Option(help="Whose best heads in --heads to remove.")] = None,
    top: Annotated[int, Option(min=1, help="How many to remove.")] = defaults.ABLATED_HEADS,
    head: Annotated[
        list[str] | None, Option(metavar="LAYER-HEAD", help="Or remove this one; repeat it.")
    ] = None,
    replacement: Annotated[
        Replacement, Option("--with", help="What takes the place of a head's output.")
    ] = Replacement.zero,
    controls: Controls = defaults.ABLATION_CONTROLS,
    scoring: Annotated[Scoring, Option(help=_SCORING)] = Scoring.sentence,
    pairs: Annotated[int | None, Option(min=1, help="The first N eligible of each file.")] = None,
    good: Good = None,
    bad: Bad = None,
    layout: LayoutOption = None,
    as_json: options.AsJson = False,
    **loading: Any,
) -> None:
    """Does the model need some heads? Minimal pairs with them, and without."""
    found = treelens.ablate(
        files,
        model,
        heads=heads,
        relation=relation,
        top=top,
        head=head,
        with_=replacement.value,
        controls=controls,
        scoring=scoring.value,
        pairs=pairs,
        good=good,
        bad=bad,
        layout=layout,
        **loading,
    )
    if as_json:
        options.print_json(asdict(found))
    else:
        print(found)
