"""Trains `atlas` from records, and packs it with the account of how it was made."""

import hashlib
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Self

import numpy as np
import pandas as pd
import torch

from engine.bundle import Part
from engine.chemistry.composition import Compositions
from engine.data.cleaning import DISTINCT, Step, apply_steps, clean
from engine.data.glasses import Glasses, load_sciglass
from engine.data.team import with_team_tables
from engine.models.atlas_training import EFFORTS, Effort, train_atlas
from engine.models.trainer import choose_device

HoldOut = tuple[str, Callable[[Glasses], np.ndarray]]  # a name, and which distinct glasses to leave out


@dataclass(frozen=True)
class Run:
    effort: Effort
    device: str | None = None  # None takes CUDA wherever the job finds it
    seed: int = 0

    @classmethod
    def chosen(cls, effort: str | None = None, device: str | None = None, seed: int = 0) -> Self:
        on_gpu = (device or choose_device(None).type) == "cuda"
        return cls(EFFORTS[effort or ("full" if on_gpu else "quick")], device, seed)


def data_hash(glasses: Glasses) -> str:
    rows = pd.util.hash_pandas_object(glasses.records).to_numpy()
    amounts = np.rint(glasses.moles.data * 1e5).astype(np.int32)
    return hashlib.sha256(rows.tobytes() + amounts.tobytes()).hexdigest()


def build_atlas(
    run: Run,
    hold_out: HoldOut | None = None,
    team_tables: Sequence[tuple[Compositions, pd.DataFrame]] = (),
    load: Callable[[], Glasses] = load_sciglass,
) -> Part:
    """With a hold-out, the teacher's predictions for those glasses are kept, since the teacher is not."""
    started, started_cpu, device = time.monotonic(), time.process_time(), choose_device(run.device)
    records, steps = with_team_tables(load(), team_tables) if team_tables else load(), list(DISTINCT)
    if hold_out:
        name, is_held_out = hold_out
        steps.append(Step(f"Held out: {name}", lambda glasses: glasses.take(~is_held_out(glasses))))
    trained = train_atlas(apply_steps(records, steps), run.effort, device, run.seed)

    account = clean(records, [*steps, *trained.steps], trained.model.keys)
    tables = trained.tables | {"cleaning_counts": account.counts, "cleaning_removed": account.removed}
    if hold_out:
        distinct = apply_steps(records, DISTINCT)
        tables["teacher"] = trained.teacher(distinct.take(is_held_out(distinct))).astype("float32")
    info = {
        "properties": trained.model.keys,
        "data_hash": data_hash(records),
        "private": bool(team_tables),
        "held_out": hold_out[0] if hold_out else None,
        "glasses": int(account.glasses.records[list(trained.model.keys)].notna().any(axis=1).sum()),
        "settings": asdict(run.effort),
        "seed": run.seed,
        "device": torch.cuda.get_device_name(device) if device.type == "cuda" else "cpu",
        "threads": torch.get_num_threads(),
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "seconds": round(time.monotonic() - started),
        "cpu_seconds": round(time.process_time() - started_cpu),
    }
    return Part(info, trained.model.arrays, tables)
