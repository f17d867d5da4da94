"""The `treelens` command."""

import io
import logging
import os
import sys

from typer import Typer

from treelens.cli import parsing, run, show, treebanks
from treelens.errors import TreelensError

app = Typer(
    help="What syntax does this language model know, in which heads, in which languages?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(run.run)
for command in (
    *(treebanks.check, treebanks.convert, parsing.select, parsing.parse),
    *(parsing.reducibility, treebanks.evaluate, show.show),
):
    app.command()(command)


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return ("warning: " if record.levelno == logging.WARNING else "") + record.getMessage()


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")  # CoNLL-U, whatever the locale
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    log = logging.getLogger("treelens")
    log.handlers = [handler]
    log.setLevel(logging.INFO)
    try:
        try:
            app(prog_name="treelens")
        finally:
            sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (TreelensError, OSError) as error:
        sys.exit(f"error: {error}")
