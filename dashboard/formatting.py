"""Numbers with only the digits that their interval supports, and formulas for display."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine.chemistry.composition import Basis, Compositions
from engine.chemistry.notation import subscripted, write_formula
from engine.models.protocol import Estimate
from engine.properties import PROPERTIES

MISSING = "–"
_MOST_REASONS = 5


def supported_decimals(key: str, half_width: ArrayLike) -> np.ndarray:
    """The decimals that give an interval's half width two significant digits. -1 rounds to tens."""
    most = PROPERTIES[key].digits
    steps = np.fmax(half_width, 10.0**-most) / 10
    return np.clip(-np.floor(np.log10(steps)), -1, most).astype(int)


def number(value: float, decimals: int, signed: bool = False) -> str:
    if not np.isfinite(value):
        return MISSING
    rounded = round(float(value), decimals)
    sign = "−" if rounded < 0 else "+" if signed and rounded > 0 else ""
    return f"{sign}{abs(rounded):.{max(decimals, 0)}f}"


def significant(value: float, digits: int = 3) -> str:
    """For errors and scores, which are positive."""
    return number(value, digits - 1 - int(np.floor(np.log10(value or 1))))


def with_unit(text: str, key: str) -> str:
    """For running text: `0.71 × 10⁻⁶/K`."""
    unit = PROPERTIES[key].unit
    return f"{text} {'× ' * unit[:1].isdigit()}{unit}".strip()


@dataclass(frozen=True)
class Reading:
    """One prediction as text."""

    value: str
    interval: str
    decimals: int


def reading(key: str, estimate: Estimate, row: int = 0) -> Reading:
    low, high = estimate.low[row], estimate.high[row]
    decimals = int(supported_decimals(key, (high - low) / 2))
    interval = f"{number(low, decimals)} to {number(high, decimals)}" if np.isfinite(low) else MISSING
    return Reading(number(estimate.value[row], decimals), interval, decimals)


def rounded(key: str, estimate: Estimate) -> np.ndarray:
    """Value, low and high for a chart's hover, (n_glasses, 3), each row to its own supported digits."""
    scale = 10.0 ** supported_decimals(key, (estimate.high - estimate.low) / 2)[:, None]
    return ((np.column_stack([estimate.value, estimate.low, estimate.high]) * scale).round() / scale).round(6)


def distinct_reasons(reasons: np.ndarray) -> list[str]:
    return [subscripted(reason) for reason in dict.fromkeys(reasons) if reason]


def gap_note(reasons: Mapping[str, np.ndarray]) -> str:
    """A line for each reason why properties are empty. `reasons` is by key, as in `Prediction`."""
    labels = defaultdict(list)
    for key, own in reasons.items():
        for reason in distinct_reasons(own):
            labels[reason].append(PROPERTIES[key].label)
    lines = [f"No value for {'; '.join(names)}: {reason}" for reason, names in labels.items()]
    if len(lines) > _MOST_REASONS + 1:
        lines[_MOST_REASONS:] = [f"The CSV file has all {len(lines)} reasons."]
    return "\n".join(lines)


def formula_text(glass: Compositions, basis: Basis, row: int = 0) -> str:
    """`75SiO₂-25Na₂O`, without absent components."""
    present = {name: amount for name, amount in glass.mapping(basis, row).items() if amount > 1e-9}
    return subscripted(write_formula(present, 1))


def glass_name(glass: Compositions, basis: Basis) -> str:
    """`75SiO₂-25Na₂O (mol%)`."""
    return f"{formula_text(glass, basis)} ({basis}%)"
