"""The command that shows and empties the cache."""

from pathlib import Path
from typing import Annotated

from typer import Option

from ..common.escaping import printable
from .command import command


@command
def cache(
    folder: Annotated[Path | None, Option("--cache", help="Default: in ~/.cache.")] = None,
    clear: Annotated[bool, Option("--clear", help="Delete every entry.")] = False,
) -> None:
    """Show where the cache is and how large, or empty it."""
    from ..compute.cache import GIGABYTE, Cache, default_folder

    store = Cache(folder or default_folder())
    if clear:
        store.shrink(0)
    sizes = [entry.size for entry in store.entries()]
    print(
        f"{printable(str(store.folder.parent))}: {len(sizes)} entries, {sum(sizes) / 1e6:,.1f} MB."
        f" The limit is {store.limit / GIGABYTE:g} GB; SPACY_PROBE_CACHE_GB sets it."
    )
