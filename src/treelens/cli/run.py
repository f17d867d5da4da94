"""Running the packaged workflow."""

import os
import re
import sys
from pathlib import Path
from typing import Any

from typer import Context
from typer.core import TyperCommand

from treelens.home import HOME

# With these, Snakemake's output is what was asked for.
_ASKS_FOR_OUTPUT = re.compile(
    r"-[pkFfqt]*[nSDlh][pkFfqt]*|--(dry-?run|(d3)?dag|(rule|file)graph|(detailed-)?summary|list.*|lint)"
    r"(=.*)?"
)


class PassingCommand(TyperCommand):
    """Leaves its arguments as they were typed. The usual parser would swallow a `--`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        super().parse_args(ctx, ["--help"] if "--help" in args else [])
        ctx.args = list(args)
        return ctx.args


def run(context: Context) -> None:
    """Run the workflow in the current folder; all other arguments go to Snakemake.

    A config.yaml here is laid over the defaults. `--profile demo` and `--profile slurm` name the
    packaged profiles. `--verbose` shows Snakemake's own log in place of the progress bar.
    """
    # The interpreter's own folder first, so that jobs find this installation without activation.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    environment = os.environ | {"PATH": path}
    given = [argument for argument in context.args if argument != "--verbose"]
    command = [sys.executable, "-m", "snakemake", *snakemake_arguments(given)]
    if "--verbose" not in context.args and not any(map(_ASKS_FOR_OUTPUT.fullmatch, given)):
        command.insert(3, "--logger=treelens")
    os.execve(sys.executable, command, environment)


def snakemake_arguments(given: list[str]) -> list[str]:
    with_value = ("--profile=", "--configfile=", "--configfiles=")
    arguments = [
        part for a in given for part in (a.split("=", 1) if a.startswith(with_value) else [a])
    ]
    profiles = [place + 1 for place, name in enumerate(arguments[:-1]) if name == "--profile"]
    for place in profiles:
        packaged = HOME / "profiles" / arguments[place].removeprefix("profiles/")
        if not Path(arguments[place], "config.yaml").exists() and packaged.is_dir():
            arguments[place] = str(packaged)
    overlays = [Path(arguments[place], "overlay.yaml") for place in profiles]
    for flag in {"--configfile", "--configfiles"}.intersection(arguments):
        # Snakemake would drop the profile's overlay for the user's; both are meant.
        place = arguments.index(flag) + 1
        arguments[place:place] = [str(overlay) for overlay in overlays if overlay.is_file()]
    has_cores = any(a.startswith(("-c", "--cores", "-j", "--jobs")) for a in arguments)
    cores = [] if has_cores or profiles else ["--cores=all"]
    return [f"--snakefile={HOME / 'Snakefile'}", *cores, *arguments]
