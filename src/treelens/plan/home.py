"""Where the Snakefile and its resources are: inside an installed package, or in a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent
HOME = PACKAGE / "packaged" if (PACKAGE / "packaged").is_dir() else PACKAGE.parent.parent
