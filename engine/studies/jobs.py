"""Runs training jobs through joblib, here or on a Dask cluster, and saves each as it finishes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import torch
from joblib import Parallel, delayed, parallel_config

from engine.bundle import Part, load_bundle, write_bundle
from engine.data.glasses import load_sciglass
from engine.errors import BundleError, InputError
from engine.studies.run import data_hash


@dataclass(frozen=True)
class Job:
    """`make` carries settings, never SciGlass: joblib would scatter that to one worker, to die with it."""

    folder: Path
    part: str
    make: Callable[[], Part]
    threads: Literal[1] | None = None  # None takes every core; jobs of one thread run side by side


def unless_done(job: Job, **expected: object) -> list[Job]:
    """Nothing, if an earlier run saved this job from the same data, with `expected` in its part's info."""
    try:
        info = load_bundle(job.folder).manifest["parts"].get(job.part, {})
    except BundleError:
        return [job]
    return [] if (expected | {"data_hash": _sciglass_hash()}).items() <= info.items() else [job]


@cache
def _sciglass_hash() -> str:
    return data_hash(load_sciglass())


def run_jobs(jobs: Sequence[Job], cluster: str | None = None) -> None:
    if cluster is None:
        _run([job for job in jobs if job.threads is None], n_jobs=1)
        with parallel_config("loky", inner_max_num_threads=1):
            _run([job for job in jobs if job.threads], n_jobs=torch.get_num_threads())
    else:
        with _on_cluster(cluster):
            _run(jobs, n_jobs=-1)


def _run(jobs: Sequence[Job], n_jobs: int) -> None:
    calls = (delayed(_numbered)(number, job.make) for number, job in enumerate(jobs))
    for number, part in Parallel(n_jobs, batch_size=1, return_as="generator_unordered")(calls):
        write_bundle(jobs[number].folder, {jobs[number].part: part})


def _numbered(number: int, make: Callable[[], Part]) -> tuple[int, Part]:
    return number, make()


@contextmanager
def _on_cluster(cluster: str) -> Iterator[None]:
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
