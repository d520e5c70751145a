"""Models trained without some test glasses. They take long, so each is kept as a bundle and reused."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

from engine.bundle import Part
from engine.data.cleaning import apply_steps, distinct_glasses
from engine.data.glasses import load_sciglass
from engine.data.splits import Split, is_test, is_validation
from engine.data.training_steps import TRAINING_ONLY
from engine.models.atlas_training import EFFORTS
from engine.models.baselines import baseline_predictions
from engine.studies.atlas import HoldOut, build_atlas
from engine.studies.jobs import Job, unless_done
from engine.studies.run import Run, data_hash


def split_hold_out(split: Split) -> HoldOut:
    return split, partial(is_test, split=split)


def baselines_folder(runs: Path, split: Split) -> Path:
    return runs / f"{split}-baselines"


def atlas_jobs(hold_out: HoldOut, run: Run, runs: Path) -> list[Job]:
    """What is still needed for the bundle `runs/<the hold-out's name>`."""
    job = Job(runs / hold_out[0], "atlas", partial(build_atlas, run, hold_out))
    return unless_done(job, held_out=hold_out[0], settings=asdict(EFFORTS[run.effort]), seed=run.seed)


def split_jobs(split: Split, run: Run, runs: Path) -> list[Job]:
    """What is still needed to compare `atlas` with the baselines on this split."""
    baselines = Job(baselines_folder(runs, split), "baselines", partial(_build_baselines, split, run.seed))
    return atlas_jobs(split_hold_out(split), run, runs) + unless_done(baselines, seed=run.seed)


def _build_baselines(split: Split, seed: int) -> Part:
    distinct = distinct_glasses()
    test = is_test(distinct, split)
    train = apply_steps(distinct.take(~test), TRAINING_ONLY)
    tables = baseline_predictions(train, is_validation(train, split), distinct.take(test), seed)
    return Part(
        {"models": list(tables), "seed": seed, "data_hash": data_hash(load_sciglass())}, tables=tables
    )
