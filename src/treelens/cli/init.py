"""Starting a study of one's own."""

from pathlib import Path
from typing import Annotated

from typer import Option

from treelens.errors import TreelensError


def init(
    model: Annotated[
        list[str],
        Option(
            metavar="[LABEL=]NAME",
            help="A Hugging Face name or a local folder; repeat it. Models with one label are "
            "seeds of one condition.",
        ),
    ],
    language: Annotated[
        list[str], Option(help="A language, its code, or a treebank of UD; repeat it.")
    ],
    selection: Annotated[
        list[str] | None, Option(help="Your own treebank to choose heads on, for each language.")
    ] = None,
    test: Annotated[
        list[str] | None, Option(help="Your own treebank to score them on, for each language.")
    ] = None,
) -> None:
    """Write a config.yaml for a study of your own models; `treelens run` then runs it."""
    from treelens.plan.new_study import study_config

    path = Path("config.yaml")
    if path.exists() or path.is_symlink():
        raise TreelensError("config.yaml already exists: edit it, or start in another folder")
    text = study_config(model, language, selection or [], test or [])
    with open(path, "x", encoding="utf-8", newline="\n") as file:
        file.write(text)
    print("Wrote config.yaml. Next: treelens run")
