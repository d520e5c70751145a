"""The progress bar of every training job."""

from collections.abc import Collection, Iterable
from typing import TypeVar

from rich.console import Console
from rich.progress import track

Item = TypeVar("Item")


def with_progress(items: Collection[Item], label: str) -> Iterable[Item]:
    """Without a label there is no bar."""
    # No refreshing thread: on Python 3.11, starting one can deadlock with a Dask worker's profiler.
    return track(items, label, auto_refresh=False, console=Console(stderr=True), disable=not label)
