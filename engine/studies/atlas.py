"""Trains `atlas` from records, and packs it with the account of how it was made."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd

from engine.bundle import Part
from engine.chemistry.composition import Compositions
from engine.data.cleaning import DISTINCT, Step, apply_steps, clean
from engine.data.glasses import Glasses, load_sciglass
from engine.data.team import with_team_tables
from engine.models.atlas_training import EFFORTS, Effort, train_atlas
from engine.models.trainer import choose_device
from engine.studies.run import Run, Stopwatch, data_hash

HoldOut = tuple[str, Callable[[Glasses], np.ndarray]]  # a name, and which distinct glasses to leave out


def build_atlas(
    run: Run,
    hold_out: HoldOut | None = None,
    team_tables: Sequence[tuple[Compositions, pd.DataFrame]] = (),
    load: Callable[[], Glasses] = load_sciglass,
    efforts: Mapping[str, Effort] = EFFORTS,
) -> Part:
    """With a hold-out, the teacher's predictions for those glasses are kept, since the teacher is not."""
    stopwatch, effort = Stopwatch(run), efforts[run.effort]
    records, steps = with_team_tables(load(), team_tables) if team_tables else load(), list(DISTINCT)
    if hold_out:
        name, is_held_out = hold_out
        steps.append(Step(f"Held out: {name}", lambda glasses: glasses.take(~is_held_out(glasses))))
    trained = train_atlas(apply_steps(records, steps), effort, choose_device(run.device), run.seed)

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
        "settings": asdict(effort),
        **stopwatch.account(),
    }
    return Part(info, trained.model.arrays, tables)
