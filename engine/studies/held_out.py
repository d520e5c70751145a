"""Models trained without some test glasses. They take long, so each is kept as a bundle and reused."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import get_args

from engine.bundle import Part, load_bundle
from engine.data.cleaning import DISTINCT, apply_steps
from engine.data.glasses import load_sciglass
from engine.data.splits import Split, is_test, is_validation
from engine.data.training_steps import TRAINING_ONLY
from engine.errors import BundleError
from engine.models.baselines import baseline_predictions
from engine.studies.atlas import HoldOut, Run, build_atlas, data_hash
from engine.studies.jobs import Job


def split_hold_out(split: Split) -> HoldOut:
    return split, partial(is_test, split=split)


def baselines_folder(runs: Path, split: Split) -> Path:
    return runs / f"{split}-baselines"


def _unless_done(job: Job, **expected: object) -> list[Job]:
    try:
        info = load_bundle(job.folder).manifest["parts"].get(job.part, {})
    except BundleError:
        return [job]
    return [] if (expected | {"data_hash": data_hash(load_sciglass())}).items() <= info.items() else [job]


def atlas_jobs(hold_out: HoldOut, run: Run, runs: Path) -> list[Job]:
    """What is still needed for the bundle `runs/<the hold-out's name>`."""
    job = Job(runs / hold_out[0], "atlas", partial(build_atlas, run, hold_out))
    return _unless_done(job, held_out=hold_out[0], settings=asdict(run.effort), seed=run.seed)


def accuracy_jobs(run: Run, runs: Path) -> list[Job]:
    """What is still needed for the accuracy study."""
    jobs = []
    for split in get_args(Split):
        baselines = Job(
            baselines_folder(runs, split), "baselines", partial(_build_baselines, split, run.seed)
        )
        jobs += atlas_jobs(split_hold_out(split), run, runs) + _unless_done(baselines, seed=run.seed)
    return jobs


def _build_baselines(split: Split, seed: int) -> Part:
    distinct = apply_steps(load_sciglass(), DISTINCT)
    test = is_test(distinct, split)
    train = apply_steps(distinct.take(~test), TRAINING_ONLY)
    tables = baseline_predictions(train, is_validation(train, split), distinct.take(test), seed)
    return Part(
        {"models": list(tables), "seed": seed, "data_hash": data_hash(load_sciglass())}, tables=tables
    )
