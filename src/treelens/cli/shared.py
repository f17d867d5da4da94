"""The arguments and the output that several commands share."""

import json
import sys
from collections.abc import Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

if TYPE_CHECKING:
    from treelens.treebank.sentence import Sentence

Scheme = StrEnum("Scheme", "ud sud")
Order = StrEnum("Order", "input confidence")
Grouping = StrEnum("Grouping", "label length")
Decoder = StrEnum("Decoder", "mst projective")
Format = StrEnum("Format", "auto conllu text")

Input = Annotated[
    str,
    Argument(
        metavar="INPUT",
        help="CoNLL-U, or plain text with one sentence on each line; - is standard input. "
        "A parser's own tokenizer splits the text, if it has one.",
    ),
]
Output = Annotated[
    str | None, Option("--output", "-o", help="Write CoNLL-U here, not to standard output.")
]
ModelName = Annotated[str, Option("--model", help="A Hugging Face name or a local folder.")]
ModelCopy = Annotated[
    str | None, Option("--model", help="Another copy of the parser's model, such as a folder.")
]
SchemeOption = Annotated[
    Scheme | None, Option(help="sud keeps labels whole.", show_default="as the labels show")
]
Plot = Annotated[str | None, Option(help="Draw the result, as PNG, PDF or SVG.")]
Treebank = Annotated[
    str, Argument(metavar="TREEBANK", help="A CoNLL-U file with gold trees, or ud:NAME/SPLIT.")
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
AllowOtherWeights = Annotated[
    bool, Option("--allow-other-weights", help="Let --model be any model of the same shape.")
]
FormatOption = Annotated[Format, Option("--format", help="The input's format.")]
Tokenized = Annotated[bool, Option("--tokenized", help="Split plain text at spaces only.")]
DecoderOption = Annotated[Decoder | None, Option(help="By default, the one the parser records.")]
GoldRoot = Annotated[bool, Option("--gold-root", help="Keep the input's own roots.")]
Draw = Annotated[
    bool, Option("--draw", help="Draw the trees on standard output, in place of CoNLL-U.")
]


def print_json(content: Any) -> None:
    """A score with nothing to count is undefined, and JSON has no NaN."""
    print(json.dumps(json.loads(json.dumps(content), parse_constant=lambda _: None)))


def emit(sentences: Sequence["Sentence"], output: str | None, draw: bool = False) -> None:
    from treelens.report.drawing import tree_text
    from treelens.treebank.writer import format_sentences, write_conllu

    if output and output != "-":
        write_conllu(output, sentences)
    elif not draw:
        sys.stdout.writelines(format_sentences(sentences))
    if draw:
        print("\n\n".join(map(tree_text, sentences)))
