"""Turns SciGlass's columns into properties in our units."""

import numpy as np
import pandas as pd

from engine.properties import PROPERTIES, ZERO_KELVIN, viscosity_point

# Mean expansions, by the middle of their temperature range in °C. 160 is 20-300 °C.
EXPANSION_RANGES = {middle: f"cte_{middle}" for middle in (55, 100, 160, 210, 350)}

# Further points of the viscosity curve. Models learn from them; nobody asks for them by name.
CURVE_POINTS = {
    point.key: point
    for point in (
        viscosity_point(f"viscosity_point_{level}", f"Temperature at log viscosity {level}", level)
        for level in (-1, 0, 2, 4, 5, 8, 10)
    )
}
MEASURED = PROPERTIES | CURVE_POINTS

_POISE = 1  # log poise minus log Pa·s
_LEVEL_OF_COLUMN = {"LPT": 6.6, "ANPT": 12.0, "SPT": 13.5} | {f"T{n}": n - _POISE for n in range(1, 14)}
_VISCOSITY_AT = (*range(500, 1700, 100), 1800, 2000, 2200)
_REACH = 0.5  # how far, in log Pa·s, a curve is extended past its last point
_WIDEST_GAP = 4.0  # and the widest gap that a straight line in 1/T bridges


def property_values(table: pd.DataFrame) -> pd.DataFrame:
    values = pd.DataFrame(
        {key: table[row.column] * row.column_factor for key, row in PROPERTIES.items() if row.column}
    )
    for middle, key in EXPANSION_RANGES.items():
        values[key] = table[f"TEC{middle}"] * PROPERTIES["cte"].column_factor
    values["cte"] = values[EXPANSION_RANGES[160]].fillna(values["cte"])
    values["bulk_modulus"] = bulk_modulus(
        values["youngs_modulus"], values["shear_modulus"], values["poisson_ratio"]
    )
    return values.join(_viscosity_values(table)).astype("float32")


def bulk_modulus(youngs: pd.Series, shear: pd.Series, poisson: pd.Series) -> pd.Series:
    """From two of the three. Poisson's ratio goes first: rounding in E and G is amplified most."""
    poisson = poisson.fillna(youngs / (2 * shear) - 1)
    youngs = youngs.fillna(2 * shear * (1 + poisson))
    return (youngs / (3 * (1 - 2 * poisson))).where(
        poisson.between(*PROPERTIES["poisson_ratio"].physical_range)
    )


def _viscosity_values(table: pd.DataFrame) -> pd.DataFrame:
    """Each record's reference temperatures and liquidus viscosity, read off its own measured points."""
    fixed_levels = np.tile(list(_LEVEL_OF_COLUMN.values()), (len(table), 1))
    levels = np.hstack([fixed_levels, table[[f"V{celsius}" for celsius in _VISCOSITY_AT]] - _POISE])
    celsius = np.hstack([table[list(_LEVEL_OF_COLUMN)], np.tile(_VISCOSITY_AT, (len(table), 1))])
    present = np.isfinite(levels) & (celsius > 0)

    points = {key: row.log_viscosity for key, row in MEASURED.items() if row.log_viscosity is not None}
    liquidus = table["TLiq"].to_numpy()
    result = np.full((len(table), len(points) + 1), np.nan)
    for row in np.flatnonzero(present.any(axis=1)):
        level, first = np.unique(levels[row, present[row]], return_index=True)
        coldness = 1 / (celsius[row, present[row]][first] - ZERO_KELVIN)
        result[row, :-1] = [1 / _read_curve(level, coldness, at) + ZERO_KELVIN for at in points.values()]
        if len(level) > 1 and (np.diff(coldness) > 0).all():
            at_liquidus = np.interp(1 / (liquidus[row] - ZERO_KELVIN), coldness, level, np.nan, np.nan)
            result[row, -1] = (
                at_liquidus if np.isfinite(_read_curve(level, coldness, at_liquidus)) else np.nan
            )
    return pd.DataFrame(result, index=table.index, columns=[*points, "liquidus_viscosity"])


def _read_curve(levels: np.ndarray, coldness: np.ndarray, at: float) -> float:
    """1/T at one viscosity level, or NaN where the measured points do not fix it."""
    distance = np.abs(levels - at)
    if distance.min() < 1e-6:
        return coldness[distance.argmin()]
    if len(levels) < 2 or not levels[0] - _REACH <= at <= levels[-1] + _REACH:
        return np.nan
    upper = min(max(int(np.searchsorted(levels, at)), 1), len(levels) - 1)
    gap, rise = levels[upper] - levels[upper - 1], coldness[upper] - coldness[upper - 1]
    if rise <= 0 or distance.min() > gap or (gap > _WIDEST_GAP and distance.min() > _REACH):
        return np.nan
    return coldness[upper] + (at - levels[upper]) * rise / gap
