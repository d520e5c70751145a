"""The progress bar of every training job."""

from collections.abc import Collection, Iterable
from typing import TypeVar

from rich.console import Console
from rich.progress import track

Item = TypeVar("Item")

# On Python 3.11 a Dask worker's profiler can deadlock when a thread starts or a thread-local is collected.
# So no thread refreshes the bars, and they share one console, which holds a thread-local.
_CONSOLE = Console(stderr=True)


def with_progress(items: Collection[Item], label: str) -> Iterable[Item]:
    """Without a label there is no bar."""
    return track(items, label, auto_refresh=False, console=_CONSOLE, disable=not label)
