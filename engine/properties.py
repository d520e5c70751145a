"""One row per property. Everything else takes names, units and ranges from here."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from engine.errors import InputError

ZERO_KELVIN = -273.15


@dataclass(frozen=True)
class Property:
    key: str
    label: str
    unit: str
    column: str | None  # in SciGlass; None where the value is derived from several columns
    physical_range: tuple[float, float]
    digits: int  # the most decimals worth showing
    log_origin: float | None = 0.0  # errors grow with the distance from this value; None if they do not
    column_factor: float = 1.0  # SciGlass's unit to ours
    solid: bool = True  # a measurement shows that the composition was made as a glass
    log_viscosity: float | None = None  # for a viscosity reference point, its level in log Pa·s
    note: str = ""

    @property
    def title(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label

    def to_scale(self, values: np.ndarray) -> np.ndarray:
        """Onto the scale on which models are fitted and errors are about symmetric."""
        return values if self.log_origin is None else np.log(values - self.log_origin)

    def from_scale(self, scaled: np.ndarray) -> np.ndarray:
        return scaled if self.log_origin is None else np.exp(scaled) + self.log_origin


def _temperature(key: str, label: str, column: str, highest: float, solid: bool = True) -> Property:
    return Property(key, label, "°C", column, (0, highest), 0, ZERO_KELVIN, solid=solid)


def viscosity_point(key: str, label: str, level: float) -> Property:
    note = f"The temperature at which log viscosity is {level:g}, in Pa·s."
    return Property(
        key, label, "°C", None, (20, 3000), 0, ZERO_KELVIN, solid=False, log_viscosity=level, note=note
    )


# fmt: off
_MAIN = (
    Property("density", "Density", "g/cm³", "DENSITY", (1, 10), 3),
    Property("youngs_modulus", "Young's modulus", "GPa", "MOD_UNG", (3, 200), 1),
    Property("shear_modulus", "Shear modulus", "GPa", "MOD_SDV", (1, 80), 1),
    Property("bulk_modulus", "Bulk modulus", "GPa", None, (2, 200), 1),
    Property("cte", "Expansion, 20–300 °C", "10⁻⁶/K", "ANY_TEC", (-1, 60), 2, -3.0, column_factor=0.1,
             note="The mean linear expansion from 20 to 300 °C, or up to Tg where that is lower."),
    Property("hardness", "Hardness", "GPa", "MIKROTV", (0.1, 15), 2, -1.0,
             note="Vickers and Knoop values at any load are mixed, and hardness depends on the load."),
    Property("refractive_index", "Refractive index", "", "ND300", (1.25, 4), 4, 1.0),
    _temperature("tg", "Glass transition", "TG", 1300),
    _temperature("liquidus", "Liquidus", "TLiq", 3000, solid=False),
)
_FURTHER = (
    viscosity_point("melting_point", "Melting point", 1),
    viscosity_point("working_point", "Working point", 3),
    viscosity_point("littleton_point", "Littleton point", 6.6),
    viscosity_point("annealing_point", "Annealing point", 12),
    viscosity_point("strain_point", "Strain point", 13.5),
    Property("liquidus_viscosity", "Viscosity at the liquidus", "log Pa·s", None, (-3, 12), 2, None,
             solid=False),
    Property("abbe_number", "Abbe number", "", "NUD300", (8, 115), 1),
    Property("poisson_ratio", "Poisson's ratio", "", "pois", (0.05, 0.45), 3, None),
    _temperature("dilatometric_softening", "Dilatometric softening", "Mg", 1400),
    _temperature("crystallisation_onset", "Crystallisation onset", "tx", 1500),
    _temperature("crystallisation_peak", "Crystallisation peak", "tcr", 1500),
    Property("resistivity", "Resistivity at 150 °C", "log Ω·cm", "RO150", (-2, 22), 2, None),
    Property("permittivity", "Relative permittivity", "", "EPS730", (2, 60), 2),
    Property("surface_tension", "Surface tension of the melt", "mN/m", "any_sut", (40, 800), 0, solid=False,
             note="Measurements at any melt temperature are mixed."),
    Property("heat_capacity", "Heat capacity at 20 °C", "J/(kg·K)", "cp20", (100, 1500), 0),
    Property("thermal_conductivity", "Thermal conductivity", "W/(m·K)", "cond220", (0.1, 2.5), 2),
)
# fmt: on

PROPERTIES = {row.key: row for row in _MAIN + _FURTHER}
MAIN_KEYS = tuple(row.key for row in _MAIN)


def unit_slips(row: Property, values: np.ndarray) -> dict[str, np.ndarray]:
    """What the values would be after each usual slip; NaN where that is not physical."""
    if row.unit == "°C":
        mended = {"like kelvin": values + ZERO_KELVIN, "273 too low": values - ZERO_KELVIN}
        mended["like °F"] = (values - 32) / 1.8
    else:
        mended = {"ten times too large": values / 10, "ten times too small": values * 10}
    least, most = row.physical_range
    return {slip: np.where((least <= new) & (new <= most), new, np.nan) for slip, new in mended.items()}


def choose_properties(wanted: str | Iterable[str] | None, available: Iterable[str]) -> tuple[str, ...]:
    """Resolve a user's choice: None for the main nine, "all", one key, or several keys."""
    offered = tuple(available)
    if wanted is None:
        return tuple(key for key in MAIN_KEYS if key in offered)
    keys = (wanted,) if isinstance(wanted, str) else tuple(dict.fromkeys(wanted))
    if keys == ("all",):
        return offered
    unknown = [key for key in keys if key not in offered]
    if unknown or not keys:
        problem = f"Unknown property {unknown[0]!r}" if unknown else "No property was named"
        raise InputError(f"{problem}. Choose from: {', '.join(offered)}, or all.")
    return keys
