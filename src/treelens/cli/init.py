"""Starting a study of one's own."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from treelens.errors import TreelensError

log = logging.getLogger(__name__)


def init(
    model: Annotated[list[str], Option(help="A Hugging Face name or a local folder; repeat it.")],
    language: Annotated[list[str], Option(help="A code, such as de; repeat it.")],
    selection: Annotated[str | None, Option(help="The treebank to choose heads on.")] = None,
    test: Annotated[str | None, Option(help="The treebank to score them on.")] = None,
) -> None:
    """Write a config.yaml for a study of your own models; `treelens run` then runs it."""
    from treelens.plan.new_study import lines_to_fill, study_config

    path = Path("config.yaml")
    if path.exists() or path.is_symlink():
        raise TreelensError("config.yaml already exists: edit it, or start in another folder")
    text = study_config(model, language, selection, test)
    with open(path, "x", encoding="utf-8", newline="\n") as file:
        file.write(text)
    if lines := lines_to_fill(text):
        log.warning(
            "fill in your treebanks on lines %s of config.yaml", " and ".join(map(str, lines))
        )
    print("Wrote config.yaml. Next: treelens run")
