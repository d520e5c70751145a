"""Models trained without a split's test glasses. They take long, so each is kept as a bundle and reused."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

import torch

from engine.bundle import Bundle, Part, load_bundle, write_bundle
from engine.data.cleaning import DISTINCT, apply_steps
from engine.data.glasses import load_sciglass
from engine.data.splits import Split, is_test, is_validation
from engine.data.training_steps import TRAINING_ONLY
from engine.errors import BundleError
from engine.models.atlas_training import Effort
from engine.models.baselines import baseline_predictions
from engine.studies.atlas import HoldOut, build_atlas, data_hash


def split_hold_out(split: Split) -> HoldOut:
    return split, partial(is_test, split=split)


def _holds(folder: Path, part: str, **expected: object) -> bool:
    try:
        info = load_bundle(folder).manifest["parts"].get(part, {})
    except BundleError:
        return False
    return (expected | {"data_hash": data_hash(load_sciglass())}).items() <= info.items()


def held_out_atlas(hold_out: HoldOut, effort: Effort, device: torch.device, seed: int, runs: Path) -> Bundle:
    folder = runs / hold_out[0]
    if not _holds(folder, "atlas", held_out=hold_out[0], settings=asdict(effort), seed=seed):
        write_bundle(folder, {"atlas": build_atlas(load_sciglass(), effort, device, seed, hold_out)})
    return load_bundle(folder)


def held_out_baselines(split: Split, seed: int, runs: Path) -> Bundle:
    """A table `baselines.<model>` for each."""
    folder = runs / f"{split}-baselines"
    if not _holds(folder, "baselines", seed=seed):
        distinct = apply_steps(load_sciglass(), DISTINCT)
        test = is_test(distinct, split)
        train = apply_steps(distinct.take(~test), TRAINING_ONLY)
        tables = baseline_predictions(train, is_validation(train, split), distinct.take(test), seed)
        info = {"models": list(tables), "seed": seed, "data_hash": data_hash(load_sciglass())}
        write_bundle(folder, {"baselines": Part(info, tables=tables)})
    return load_bundle(folder)
