"""Mean expansion over other temperature ranges, against that over 20-300 °C."""

import numpy as np
import pandas as pd

from engine.data.sciglass_values import EXPANSION_RANGES

OWN_MIDDLE = 160  # °C


def range_ratios(records: pd.DataFrame) -> np.ndarray:
    """For each of `EXPANSION_RANGES`, its median ratio on the glasses that were measured over both."""
    ranges = records[list(EXPANSION_RANGES.values())]
    return ranges.div(ranges[EXPANSION_RANGES[OWN_MIDDLE]], axis=0).median().fillna(1).to_numpy()


def ratio_at(middle: float, records: pd.DataFrame) -> float:
    """For a range with this middle, in °C."""
    return float(np.interp(middle, list(EXPANSION_RANGES), range_ratios(records)))
