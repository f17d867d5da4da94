"""The cache's command."""

from typing import Annotated

from typer import Option

from treelens.cache import Shelf, size_limit


def cache(clear: Annotated[bool, Option("--clear", help="Empty it.")] = False) -> None:
    """Show where the models' results are cached, and how much is there."""
    results = Shelf("results")
    if clear:
        results.clear()
        Shelf("facts").clear()
    entries, size = results.usage()
    limit = f"{size_limit() / 1e9:g} GB (TREELENS_CACHE_GB)"
    print(f"{results.folder}: {entries:,} entries, {size / 1e6:,.1f} MB of at most {limit}")
