"""What the document commands share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from rag import encoders, upkeep
from rag.embedding import Progress


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    with tqdm(total=100, desc=label, disable=None, leave=False, bar_format="{l_bar}{bar}| {remaining}") as bar:

        def show(fraction: float) -> None:
            bar.update(100 * fraction - bar.n)

        yield show


def fetch_models() -> None:
    """Fetch the models if they are missing, and carry on without them if that fails."""
    if missing := encoders.missing():
        print(f"Fetching {' and '.join(missing)}", file=sys.stderr)
        if problem := upkeep.try_fetching():
            print(f"{problem}\nSearch uses keywords only until `fetch_models` succeeds.", file=sys.stderr)
