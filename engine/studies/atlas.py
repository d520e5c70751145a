"""Trains `atlas` from records, and packs it with the account of how it was made."""

import hashlib
import time
from collections.abc import Callable
from dataclasses import asdict
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import torch

from engine.bundle import Part
from engine.data.cleaning import DISTINCT, Step, apply_steps, clean
from engine.data.glasses import Glasses
from engine.models.atlas_training import Effort, train_atlas

HoldOut = tuple[str, Callable[[Glasses], np.ndarray]]  # a name, and which distinct glasses to leave out


def data_hash(glasses: Glasses) -> str:
    rows = pd.util.hash_pandas_object(glasses.records).to_numpy()
    amounts = np.rint(glasses.moles.data * 1e5).astype(np.int32)
    return hashlib.sha256(rows.tobytes() + amounts.tobytes()).hexdigest()


def build_atlas(
    records: Glasses, effort: Effort, device: torch.device, seed: int, hold_out: HoldOut | None = None
) -> Part:
    """With a hold-out, the teacher's predictions for those glasses are kept, since the teacher is not."""
    started, started_cpu, steps = time.monotonic(), time.process_time(), list(DISTINCT)
    if hold_out:
        name, is_held_out = hold_out
        steps.append(Step(f"Held out: {name}", lambda glasses: glasses.take(~is_held_out(glasses))))
    trained = train_atlas(apply_steps(records, steps), effort, device, seed)

    account = clean(records, [*steps, *trained.steps], trained.model.keys)
    tables = trained.tables | {"cleaning_counts": account.counts, "cleaning_removed": account.removed}
    if hold_out:
        distinct = apply_steps(records, DISTINCT)
        tables["teacher"] = trained.teacher(distinct.take(is_held_out(distinct))).astype("float32")
    info = {
        "properties": trained.model.keys,
        "data_hash": data_hash(records),
        "private": bool((records.records["table"] < 0).any()),
        "held_out": hold_out[0] if hold_out else None,
        "glasses": int(account.glasses.records[list(trained.model.keys)].notna().any(axis=1).sum()),
        "settings": asdict(effort),
        "seed": seed,
        "device": torch.cuda.get_device_name(device) if device.type == "cuda" else "cpu",
        "threads": torch.get_num_threads(),
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "seconds": round(time.monotonic() - started),
        "cpu_seconds": round(time.process_time() - started_cpu),
    }
    return Part(info, trained.model.arrays, tables)
