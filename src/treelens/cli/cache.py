"""The cache's command."""

from typing import Annotated

from typer import Option


def cache(clear: Annotated[bool, Option("--clear", help="Empty it.")] = False) -> None:
    """Show where the models' results are cached, and how much is there."""
    from treelens.store import cache as results

    if clear:
        results.clear()
    entries, size = results.usage()
    limit = f"{results.size_limit() / 1e9:g} GB (TREELENS_CACHE_GB)"
    print(
        f"{results.results_folder()}: {entries:,} entries, {size / 1e6:,.1f} MB of at most {limit}"
    )
