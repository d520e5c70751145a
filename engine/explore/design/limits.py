"""Reads limits on properties and components: `tg<=600`, `SiO2=0:40`, or `{"tg": (None, 600)}`."""

import re
from collections.abc import Iterable, Iterator, Mapping
from math import inf, isnan
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from engine.chemistry.components import plain, quoted, read_component
from engine.data.tables.measured import Unit, measured_column, range_faults, units_of
from engine.errors import InputError
from engine.properties import PROPERTIES

GivenLimits = str | Iterable[str] | Mapping[str, Any] | None
MOST_LIMITS = 60
_LONGEST_LIMIT = 100
_LARGEST_LIMIT = 1e6

_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_NAME = r"(?P<name>[^<>=]+)"
_UNIT = r" ?(?P<unit>(?:[^\d\s<>=:.,-]|(?<= )10\^?-)[^<>=:]*)?"
_FORMS = [
    re.compile(form)
    for form in (
        rf"{_NAME}>=?(?P<low>{_NUMBER}){_UNIT}",
        rf"{_NAME}<=?(?P<high>{_NUMBER}){_UNIT}",
        rf"(?P<low>{_NUMBER})<=?{_NAME}<=?(?P<high>{_NUMBER}){_UNIT}",
        rf"{_NAME}=(?P<low>{_NUMBER})? ?: ?(?P<high>{_NUMBER})?{_UNIT}",
        rf"{_NAME}=(?P<low>{_NUMBER}) ?(?:-|to|\.\.) ?(?P<high>{_NUMBER}){_UNIT}",
        rf"{_NAME}=(?P<low>(?P<high>{_NUMBER})) ?(?:±|\+/?-) ?(?P<tolerance>{_NUMBER}){_UNIT}",
        rf"{_NAME}==?(?P<low>(?P<high>{_NUMBER})){_UNIT}",
        _NAME,
    )
]


class Range(NamedTuple):
    """Both ends count as inside. An open end is infinite."""

    low: float = -inf
    high: float = inf

    def holds(self, values: np.ndarray) -> np.ndarray:
        return (values >= self.low) & (values <= self.high)

    def margin(self, values: np.ndarray) -> np.ndarray:
        """How far inside the nearer end; negative outside."""
        return np.minimum(values - self.low, self.high - values)

    def __str__(self) -> str:
        if self.high == inf:
            return f"at least {self.low:g}"
        return f"at most {self.high:g}" if self.low == -inf else f"{self.low:g} to {self.high:g}"


def write_limits(limits: Mapping[str, Range]) -> str:
    """The text that the readers below turn back into these limits."""
    ends = (
        (name, ["" if abs(end) == inf else f"{end:.10g}" for end in span]) for name, span in limits.items()
    )
    return ";".join(f"{name}={low}:{high}" if low or high else name for name, (low, high) in ends)


def listed(given: str | Iterable[str] | None) -> list[str]:
    """One text or several, each of which may list items between semicolons or commas."""
    if given is None:
        return []
    texts = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    items = [item.strip() for text in texts for item in re.split(r";|,(?!\d)", str(text))]
    if len(items) > MOST_LIMITS:
        raise InputError(f"A list may have {MOST_LIMITS} entries at most, got {len(items):,}.")
    return [item for item in items if item]


def _from_text(text: str, example: str) -> tuple[str, Range, str]:
    spelt = plain(text[: _LONGEST_LIMIT + 1]).replace("≥", ">=").replace("≤", "<=")
    spelt = re.sub(r" ?([<>=]+) ?", r"\1", " ".join(spelt.split()))
    for form in _FORMS if len(text) <= _LONGEST_LIMIT else ():
        if match := form.fullmatch(spelt):
            parts = match.groupdict()
            low, high = float(parts.get("low") or -inf), float(parts.get("high") or inf)
            tolerance = float(parts.get("tolerance", 0))
            span = Range(low - tolerance, high + tolerance)
            return parts["name"], span, parts.get("unit") or ""
    raise InputError(f"{quoted(text)} cannot be read. Write it like {example}, with a decimal point.")


def _from_pair(name: str, value: Any, example: str) -> tuple[str, Range, str]:
    if isinstance(value, str):
        return _from_text(f"{name}{'' if value.lstrip()[:1] in '<>=≤≥' else '='}{value}", example)
    ends = list(value) if isinstance(value, tuple | list | np.ndarray) else [value, value]
    if len(ends) != 2 or not all(end is None or (isinstance(end, Real) and not isnan(end)) for end in ends):
        raise InputError(f"The limits of {quoted(name)} must be (low, high), with None for an open end.")
    low, high = ends
    return name, Range(-inf if low is None else float(low), inf if high is None else float(high)), ""


def _entries(given: GivenLimits, example: str) -> Iterator[tuple[str, Range, str]]:
    """Each limit's name, range and unit, as written."""
    if not isinstance(given, Mapping):
        return (_from_text(text, example) for text in listed(given))
    if len(given) > MOST_LIMITS:
        raise InputError(f"There may be {MOST_LIMITS} limits at most, got {len(given):,}.")
    return (_from_pair(str(name), value, example) for name, value in given.items())


def _narrow(limits: dict[str, Range], name: str, span: Range) -> None:
    """A name given twice must meet both limits."""
    before = limits.get(name, Range())
    limits[name] = both = Range(max(before.low, span.low), min(before.high, span.high))
    if both.low > both.high or both.low == inf or both.high == -inf:
        raise InputError(f"{name} cannot be at least {both.low:g} and at most {both.high:g}.")


def read_property(name: str, unit: str = "") -> tuple[str, Unit]:
    """A property's key from its key, label or usual symbol, and the unit that was meant."""
    header = f"{name} ({unit})" if unit else name
    if name in PROPERTIES and not unit:
        return name, units_of(name)[0]
    column = measured_column(header)
    if column is None:
        raise InputError(f"Unknown property {quoted(header)}. Choose from: {', '.join(PROPERTIES)}.")
    return column.key, column.known_unit(header)


def _refuse_unit_slip(key: str, span: Range) -> None:
    """`cte<=90` would let every glass through, where 90 × 10⁻⁷/K was meant."""
    if span.low == -inf and PROPERTIES[key].physical_range[1] < span.high < inf:
        raise InputError(f"Every glass would meet this limit: {range_faults(key, np.array([span.high]))[0]}.")


def read_property_limits(given: GivenLimits) -> dict[str, Range]:
    """By key, in each property's own unit."""
    limits: dict[str, Range] = {}
    for name, span, unit_text in _entries(given, "tg<=600 or tg=500:600"):
        key, unit = read_property(name, unit_text)
        _narrow(limits, key, Range(*unit.convert(np.array(span)).tolist()))
    for key, span in limits.items():
        if any(_LARGEST_LIMIT < abs(end) < inf for end in span):
            raise InputError(f"{key} of {span} is beyond any glass. Leave an end open to set no limit.")
        _refuse_unit_slip(key, span)
    return limits


def read_component_limits(given: GivenLimits, basis: str) -> dict[str, Range]:
    """By formula, in percent of the basis."""
    limits: dict[str, Range] = {}
    for name, span, unit in _entries(given, "SiO2=0:40"):
        component = read_component(name)
        if unit.replace(" ", "").lower() not in ("", "%", f"{basis}%"):
            raise InputError(f"{component} is limited in {quoted(unit)}, but the basis is {basis}%.")
        for end in span:
            if abs(end) < inf and not 0 <= end <= 100:
                raise InputError(f"{component} must be 0–100 {basis}%, got {end:g}.")
        _narrow(limits, component, span)
    return limits
