"""What a benchmark reports, and how it times."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

RUNS = Path("runs")
HELD_OUT_BUNDLE = RUNS / "new-publication"  # written by `scripts/train.py accuracy`


@dataclass(frozen=True)
class Row:
    job: str
    measured: str  # ours, beside the peer's where there is one
    target: str
    met: bool | None  # None where there is no target


def median_seconds(job: Callable[[], object], repeats: int = 7) -> float:
    job()  # the first call pays for imports and caches
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return statistics.median(times)
