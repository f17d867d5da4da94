"""Where the Snakefile and its resources are: inside an installed package, or in a checkout."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
HOME = PACKAGE / "packaged" if (PACKAGE / "packaged").is_dir() else PACKAGE.parent.parent


def share_source_with_jobs() -> None:
    """Let jobs import a checkout's source, also from conda environments that lack treelens."""
    if not HOME.is_relative_to(PACKAGE):
        paths = [str(PACKAGE.parent), os.environ.get("PYTHONPATH")]
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
