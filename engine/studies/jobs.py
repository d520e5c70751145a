"""Runs training jobs through joblib, here or on a Dask cluster, and saves each as it finishes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from joblib import Parallel, delayed, parallel_config

from engine.bundle import Part, write_bundle
from engine.errors import InputError


@dataclass(frozen=True)
class Job:
    """`make` carries settings, never SciGlass: joblib would scatter that to one worker, to die with it."""

    folder: Path
    part: str
    make: Callable[[], Part]


def run_jobs(jobs: Sequence[Job], cluster: str | None = None) -> None:
    """Without a cluster the jobs take turns, and each uses every core."""
    with _backend(cluster):
        calls = (delayed(_numbered)(number, job.make) for number, job in enumerate(jobs))
        for number, part in Parallel(batch_size=1, return_as="generator_unordered")(calls):
            write_bundle(jobs[number].folder, {jobs[number].part: part})


def _numbered(number: int, make: Callable[[], Part]) -> tuple[int, Part]:
    return number, make()


@contextmanager
def _backend(cluster: str | None) -> Iterator[None]:
    if cluster is None:
        yield
        return
    try:
        from distributed import Client

        client = Client(cluster, timeout=10)
    except ImportError as error:
        raise InputError('--cluster needs Dask. Install it with: pip install ".[cluster]"') from error
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {cluster}.") from error
    with client, parallel_config(backend="dask"):
        # With fewer threads to use, joblib would run the jobs on this machine without a word.
        if sum(client.nthreads().values()) < 2:
            raise InputError(f"The cluster at {cluster} needs two workers, or one with two threads.")
        yield
