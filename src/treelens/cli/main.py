"""The `treelens` command."""

import io
import logging
import os
import sys
from itertools import chain
from typing import Annotated

from typer import Context, Exit, Option, Typer

from treelens.cli import run
from treelens.cli.groups import GROUPS, GroupedCommands
from treelens.errors import LevelFormatter, TreelensError, dialect
from treelens.machine import collect_garbage_seldom, treelens_version

app = Typer(
    help="What syntax does this language model know, in which heads, in which languages?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    cls=GroupedCommands,
)
for command, example in chain(*GROUPS.values()):
    app.command(
        cls=run.PassingCommand if command is run.run else None,
        # Click leaves a paragraph after \b as it is, so the example can be copied.
        epilog=f"\b\nExample:\n  treelens {command.__name__} {example}".rstrip(),
    )(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"treelens {treelens_version()}")
        raise Exit


@app.callback()
def _options(
    context: Context,
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    token = dialect.set("flags")
    context.call_on_close(lambda: dialect.reset(token))


def main() -> None:
    collect_garbage_seldom()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")  # CoNLL-U, whatever the locale
    handler = logging.StreamHandler()
    handler.setFormatter(LevelFormatter())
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
    except KeyboardInterrupt:
        sys.exit(130)
    except (TreelensError, OSError) as error:
        sys.exit(f"error: {error}")
