"""The names and units under which people record measured properties."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from engine.chemistry.components import plain, quoted
from engine.data.expansion import OWN_MIDDLE, ratio_at
from engine.data.glasses import load_sciglass
from engine.errors import InputError
from engine.properties import PROPERTIES, ZERO_KELVIN


@dataclass(frozen=True)
class Unit:
    label: str
    pattern: str  # matched against `_squeezed` text
    factor: float = 1.0
    offset: float = 0.0

    def convert(self, values: np.ndarray) -> np.ndarray:
        """To the property's own unit."""
        return values * self.factor + self.offset


_KGF_PER_MM2 = 0.00980665  # GPa
_PER_DEGREE = r"(?:1?/?(?:k|o?c|degc)(?:-1)?)?"


def _expansion(power: int) -> str:
    return rf"{_PER_DEGREE}x?(?:10-?{power}|1?e-?0?{power}){_PER_DEGREE}"


# Each of our units, then the others in which the same quantity is written.
_UNITS = {
    "°C": (
        Unit("°C", "(?:o|deg(?:rees?)?)?c|celsius"),
        Unit("K", "k|kelvin", 1, ZERO_KELVIN),
        Unit("°F", "(?:o|deg)?f", 5 / 9, -160 / 9),
    ),
    "g/cm³": (Unit("g/cm³", "gm?/?(?:cm-?3|cc|ml)|kg/?(?:dm-?3|l)"), Unit("kg/m³", "kg/?m-?3", 1e-3)),
    "GPa": (
        Unit("GPa", "gpa|kn/mm2|103n/mm2"),
        Unit("MPa", "mpa|n/?mm-?2", 1e-3),
        Unit("HV or kgf/mm²", r"(?:h[vk]|[vk]hn)[\d/]*|kgf?/?mm-?2", _KGF_PER_MM2),
        Unit("kbar", "kbar", 0.1),
        Unit("Mpsi", "mpsi|x?106psi", 6.894757),
        Unit("Pa", "pa|n/m2", 1e-9),
    ),
    "10⁻⁶/K": (
        Unit("10⁻⁶/K", f"{_expansion(6)}|(?:ppm|[μu]m/?m){_PER_DEGREE}"),
        Unit("10⁻⁷/K", _expansion(7), 0.1),
        Unit("1/K", "1?/(?:k|o?c)|(?:k|o?c)-1", 1e6),
    ),
    "log Pa·s": (Unit("log Pa·s", "(?:log)?pas"), Unit("log dPa·s", "(?:log)?(?:dpas|p|poise)", 1, -1)),
    "log Ω·cm": (Unit("log Ω·cm", "log(?:ω|ohm)cm"), Unit("log Ω·m", "log(?:ω|ohm)m", 1, 2)),
    "mN/m": (Unit("mN/m", "mn/m|dyne?/cm|mj/m2"), Unit("N/m", "n/m|j/m2", 1e3)),
    "J/(kg·K)": (Unit("J/(kg·K)", "j/kg/?k|jkg-1k-1"), Unit("J/(g·K)", "j/g/?k|kj/kg/?k|jg-1k-1", 1e3)),
    "W/(m·K)": (Unit("W/(m·K)", "w/m/?k|wm-1k-1"),),
}
_NO_UNIT = (Unit("no unit", "-?"),)

_SOFTENING = "softening(?: point| temp(?:erature)?)?"
_WHICH_SOFTENING = (
    "may be the Littleton point or the dilatometer's, which lies some 100 to 200 °C lower. "
    "Head it Littleton point or Dilatometric softening."
)


def _at_viscosity(level: float) -> str:
    """Such as `T(10^4 dPas)`. With no unit, `T4` may be in poise or in Pa·s."""
    powers = rf"{level:g} ?pa\W?s|{level + 1:g} ?(?:dpa\W?s|poise|p)"
    return rf"t(?:emp\w*)? ?(?:at |@)? ?\(?(?:η ?= ?)?10\^?(?:{powers})\)?"


# Besides each property's key and label.
_NAMES = {
    "density": "glass density|dichte|densit[ée]|densidad|dens|rho|ρ|specific gravity|(?-i:d)(?= ?[(\\[/,])",
    "youngs_modulus": "young'?s?(?: modulus)?|elastic modulus|modulus of elasticity|e[ -]?modul(?:us)?"
    "|(?-i:E)",
    "shear_modulus": "(?-i:G)",
    "bulk_modulus": "bulk modulus k|(?-i:K)(?=.*pa)",
    "cte": "(?:(?:coefficient of )?(?:linear )?thermal )?expansion(?: coefficient)?|tec|α|alpha",
    "hardness": "(?:(?:vickers|knoop)'?s? )?(?:micro ?)?hardness|vickers|knoop|h[vk]|[vk]hn",
    "refractive_index": "refractive index,? n|index of refraction|n ?d|ri",
    "tg": "glass transition temp(?:erature)?|transformation temperature|t g",
    "liquidus": "liquidus temp(?:erature)?|t ?liq(?:uidus)?|(?-i:T ?L|T ?l(?=\\W*[CK]\\b))",
    "working_point": "t ?w",
    "littleton_point": rf"littleton(?: {_SOFTENING})?|{_SOFTENING}\W*littleton\)?",
    "dilatometric_softening": rf"dilatomet\w+ {_SOFTENING}|{_SOFTENING}\W*dilatomet\w+\)?|(?-i:T ?ds?)",
    "abbe_number": "abbe|[vν] ?d",
    "poisson_ratio": "poisson'?s?(?: ratio)?",
    "crystallisation_onset": "crystallization onset|t ?x",
    "crystallisation_peak": "crystallization peak",
}
_NAME_PATTERNS = {
    key: [
        re.compile(rf"(?:{name})(?![^\W\d_]|')", re.I)
        for name in (
            _NAMES.get(key, key),
            key.replace("_", " "),
            re.escape(plain(row.label)),
            *([] if row.log_viscosity is None else [_at_viscosity(row.log_viscosity)]),
        )
    ]
    for key, row in PROPERTIES.items()
}
_NOT_A_MEASUREMENT = re.compile(
    r"(?<![a-z])(?:pred\w*|low|high|support|calc\w*|model\w*|target|sd|std\w*|err\w*|unc\w*|sigma)(?![a-z])"
    r"|[±σ](?!\s?\d)",
    re.I,
)
_EXPANSION_RANGE = re.compile(r"(?<![\d.])([0-5]?\d|100) ?(?:°C ?)?(?:-|/|to) ?([1-4]\d\d)(?!\d)(?: ?°C)?")
_SAME_RANGE = 15  # °C between two ranges' middles: 50-300 °C counts as 20-300 °C
# Under other conditions, such as at 633 nm or in the melt, it is another property.
_CONDITIONS = re.compile(
    rf"\b(?:measured|meas|exp|in|dsc|dta|onset|mean|average|avg)\b|±\s?[\d.]+|{_EXPANSION_RANGE.pattern}"
    r"|(?:at |@ ?)?58[7-9][\d.]* ?nm",
    re.I,
)
_ROOM_TEMPERATURE = re.compile(r"\brt\b|(?:at|@) ?2\d ?°C", re.I)
_OTHER_TEMPERATURES = {"resistivity": re.compile(r"(?:at|@) ?150 ?°C", re.I)}


def units_of(key: str) -> tuple[Unit, ...]:
    return _UNITS.get(PROPERTIES[key].unit, _NO_UNIT)


def _squeezed(text: str) -> str:
    return re.sub(r"[\s()\[\]{}^°.,:·*]", "", text.lower().replace("·10", "x10"))


def is_unit(text: str) -> bool:
    squeezed = _squeezed(plain(text))
    return any(re.fullmatch(unit.pattern, squeezed) for units in _UNITS.values() for unit in units)


@dataclass(frozen=True)
class MeasuredColumn:
    key: str
    unit: Unit | None  # None where the header names one that is not known
    unit_stated: bool
    problem: str = ""  # what else is unclear about the header
    other_middle: float | None = None  # of an expansion's range, in °C, where that is not 20-300 °C

    def known_unit(self, header: str) -> Unit:
        """For an expansion over another range, it also restates the values, as training does."""
        if self.problem:
            raise InputError(f"{quoted(header)} {self.problem}")
        if self.unit is None:
            choices = ", ".join(unit.label for unit in units_of(self.key))
            raise InputError(f"The unit in {quoted(header)} is not known. For {self.key}, use: {choices}.")
        if self.other_middle is None:
            return self.unit
        return replace(
            self.unit, factor=self.unit.factor / ratio_at(self.other_middle, load_sciglass().records)
        )


def _other_middle(text: str) -> float | None:
    span = _EXPANSION_RANGE.search(text)
    middle = (int(span[1]) + int(span[2])) / 2 if span else OWN_MIDDLE
    return middle if abs(middle - OWN_MIDDLE) > _SAME_RANGE else None


def _name_at_start(text: str, key: str) -> str:
    """The longest of the property's names that the text starts with."""
    return max((match[0] for name in _NAME_PATTERNS[key] if (match := name.match(text))), key=len, default="")


@lru_cache(maxsize=512)
def measured_column(header: str) -> MeasuredColumn | None:
    """What a header such as `Tg (K)` holds. A prediction, a bound or an error is no measurement."""
    text = re.sub(r"(?i)^(?:measured|exp\.?) ", "", plain(header).replace("_", " "))
    text = re.sub(r"(?i)\bpt\b\.?", "point", text)
    name, key = max(((_name_at_start(text, key), key) for key in PROPERTIES), key=lambda found: len(found[0]))
    if _NOT_A_MEASUREMENT.search(text):
        return None
    if not name:
        unclear = re.match(_SOFTENING, text, re.I)
        return MeasuredColumn("littleton_point", None, True, _WHICH_SOFTENING) if unclear else None
    after = text.removeprefix(name)
    if symbol := _name_at_start(after.lstrip(" ,(["), key):  # Density, ρ (g/cm³)
        after = after.partition(symbol)[2].lstrip(")]")
    own_temperature = _OTHER_TEMPERATURES.get(key, _ROOM_TEMPERATURE)
    rest = _squeezed(_CONDITIONS.sub("", own_temperature.sub("", after)))
    if re.fullmatch("h[vk]|[vk]hn", symbol or name, re.I) and not rest.strip("0123456789/"):
        rest = "hv"
    middle = _other_middle(after) if key == "cte" else None
    if not rest:
        return MeasuredColumn(key, units_of(key)[0], not PROPERTIES[key].unit, other_middle=middle)
    for unit in units_of(key):
        if re.fullmatch(f"/?(?:{unit.pattern})", rest):
            return MeasuredColumn(key, unit, unit_stated=True, other_middle=middle)
    # `Tg/Tl`, `Density method` and `RI (633 nm)` are other things, as may be a letter with a strange unit.
    names_a_unit = len(name) > 1 and after.lstrip()[:1] in ("(", "[") and not re.search(r"\dnm", rest)
    return MeasuredColumn(key, None, unit_stated=True) if names_a_unit else None


def in_range(key: str, values: np.ndarray) -> np.ndarray:
    lowest, highest = PROPERTIES[key].physical_range
    return (values >= lowest) & (values <= highest)


def range_faults(key: str, values: np.ndarray, unit: Unit | None = None) -> dict[int, str]:
    """Why each value, given in `unit` or else in ours, cannot be a measurement, by row position."""
    row, units = PROPERTIES[key], units_of(key)
    given = unit or units[0]
    limits = f"{row.physical_range[0]:g} to {row.physical_range[1]:g} {row.unit}".strip()
    faults = {}
    for position in np.flatnonzero(~np.isnan(values) & ~in_range(key, given.convert(values))).tolist():
        value = values[position]
        likely = [other.label for other in units if in_range(key, other.convert(value))]
        slip = f"; it may be in {' or '.join(likely[:2])}" if likely else ""
        stated = f"{value:g} {given.label}" if row.unit else f"{value:g}"
        faults[position] = f"{key} of {stated} is outside {limits}{slip}"
    return faults
