"""Cleaning: a list of named steps, each of which records what it removed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.data.glasses import Glasses, load_sciglass
from engine.data.sciglass_values import EXPANSION_RANGES, MEASURED
from engine.data.splits import composition_texts

_MOST_UNSPECIFIED = 1.0  # wt%


@dataclass(frozen=True)
class Step:
    """A step drops rows or blanks values, and keeps the index of the rows that stay."""

    name: str
    apply: Callable[[Glasses], Glasses]


@dataclass(frozen=True)
class Cleaned:
    glasses: Glasses
    counts: pd.DataFrame  # step, property, and the samples and compounds left after the step
    removed: pd.DataFrame  # step, property, record: one row per value that a step removed


def clean(glasses: Glasses, steps: Sequence[Step], keys: Sequence[str]) -> Cleaned:
    """Run the steps in order, keeping account of the properties in `keys`."""
    counts, removed = _count("Start", glasses, keys), []
    for step in steps:
        had = glasses.records[list(keys)].notna()
        glasses = step.apply(glasses)
        has = glasses.records[list(keys)].notna().reindex(had.index, fill_value=False)
        rows, columns = np.nonzero((had & ~has).to_numpy())
        removed.append(
            pd.DataFrame({"step": step.name, "property": had.columns[columns], "record": had.index[rows]})
        )
        counts += _count(step.name, glasses, keys)
    return Cleaned(glasses, pd.DataFrame(counts), pd.concat(removed, ignore_index=True))


def _count(step: str, glasses: Glasses, keys: Sequence[str]) -> list[dict[str, object]]:
    measured = {key: glasses.moles[glasses.records[key].notna().to_numpy()] for key in keys}
    return [
        {"step": step, "property": key, "samples": moles.shape[0], "compounds": len(np.unique(moles.indices))}
        for key, moles in measured.items()
    ]


def _drop_vague_compositions(glasses: Glasses) -> Glasses:
    return glasses.take(glasses.records["unspecified"].to_numpy() <= _MOST_UNSPECIFIED)


def _keep_physical_values(glasses: Glasses) -> Glasses:
    records = glasses.records
    inside = {
        key: records[key].where(records[key].between(*row.physical_range)) for key, row in MEASURED.items()
    }
    checked = glasses.with_records(records.assign(**inside))
    return checked.take(checked.records[list(MEASURED)].notna().any(axis=1).to_numpy())


def _merge_duplicates(glasses: Glasses) -> Glasses:
    """One row per composition: its earliest record, with the median of every record's values.

    The new column `copies` counts those records.
    """
    ordered = glasses.take(np.argsort(glasses.records["year"].to_numpy(), kind="stable"))
    texts = composition_texts(ordered)
    columns = [*MEASURED, *EXPANSION_RANGES.values()]
    medians = ordered.records[columns].groupby(texts).transform("median")
    merged = ordered.records.assign(**medians, copies=texts.groupby(texts).transform("size"))
    return ordered.with_records(merged).take(~texts.duplicated().to_numpy())


KNOWN_COMPOSITION = Step("Over 1 wt% given only as a lump, such as R2O", _drop_vague_compositions)
PHYSICAL_RANGE = Step("Outside the physical range", _keep_physical_values)
MERGE_DUPLICATES = Step("Merged into the earliest record of the same composition", _merge_duplicates)

# What pages show as measured: each record as published, without the impossible values.
PLAUSIBLE = (KNOWN_COMPOSITION, PHYSICAL_RANGE)
# What models are trained and tested on.
DISTINCT = (*PLAUSIBLE, MERGE_DUPLICATES)


def apply_steps(glasses: Glasses, steps: Sequence[Step]) -> Glasses:
    """The steps' result alone, without the account."""
    for step in steps:
        glasses = step.apply(glasses)
    return glasses


def distinct_glasses() -> Glasses:
    """SciGlass, one row per composition."""
    return apply_steps(load_sciglass(), DISTINCT)
