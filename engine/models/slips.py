"""Finds sources whose values are wrong as a whole, from their errors under networks that never saw them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from engine.chemistry.composition import basis_weights
from engine.data.cleaning import Step
from engine.data.glasses import Glasses
from engine.models.landmarks import NEARBY
from engine.properties import PROPERTIES, unit_slips

UNIT_SLIP = "Source fits other laboratories only in another unit"
BASIS_SLIP = "Source fits other laboratories only with mol% and wt% swapped"
DISSENT = "Source is far from other laboratories' values for similar glasses"

# A misfit is a source's median error, in half-widths of the 95% interval.
_SUSPECT = 1.0
_INEXCUSABLE = 3.0
_EXPLAINED = 0.3  # a slip must shrink the misfit to this fraction
_FEWEST_GLASSES = 3


def slip_steps(
    glasses: Glasses,
    scout: Callable[[Glasses], pd.DataFrame],
    half_widths: pd.DataFrame,
    distances: pd.DataFrame,
) -> list[Step]:
    """`scout` gives each glass's scaled properties by the network that did not see its source."""
    sources, masses = glasses.sources().astype("category"), basis_weights(glasses.components, "wt")
    predicted = scout(glasses)
    swapped = [
        scout(replace(glasses, moles=glasses.moles @ sparse.diags_array(masses**power))) for power in (1, -1)
    ]

    def verdicts(key: str) -> pd.DataFrame:
        row = PROPERTIES[key]
        # Only beside other laboratories' glasses can a wrong source be told from the model's own error.
        measured = glasses.records[key].where(distances[key] <= NEARBY)

        def misfit(values: np.ndarray, expected: pd.DataFrame) -> pd.Series:
            errors = ((row.to_scale(values) - expected[key]) / half_widths[key]).abs()
            return errors.fillna(np.inf).where(measured.notna()).groupby(sources).median()

        values = measured.to_numpy()
        published = misfit(values, predicted).where(measured.groupby(sources).count() >= _FEWEST_GLASSES)

        def explained(misfits: list[pd.Series]) -> pd.Series:
            best = pd.concat(misfits, axis=1).min(axis=1)
            return (published > _SUSPECT) & (best < _EXPLAINED * published.clip(upper=2 * _SUSPECT))

        other_units = [misfit(mended, predicted) for mended in unit_slips(row, values).values()]
        other_bases = [misfit(values, expected) for expected in swapped]
        found = explained(other_units), explained(other_bases), published > _INEXCUSABLE
        return pd.DataFrame(dict(zip((UNIT_SLIP, BASIS_SLIP, DISSENT), found, strict=True)))

    wrong = pd.concat({key: verdicts(key) for key in half_widths}, axis=1).swaplevel(axis=1)
    return [Step(name, _blanking(wrong[name])) for name in (UNIT_SLIP, BASIS_SLIP, DISSENT)]


def _blanking(wrong: pd.DataFrame) -> Callable[[Glasses], Glasses]:
    """`wrong` has a row per source and a column per property."""

    def blank(glasses: Glasses) -> Glasses:
        records = glasses.records
        kept = records[wrong.columns].mask(wrong.loc[glasses.sources()].to_numpy())
        return glasses.with_records(records.assign(**kept))

    return blank
