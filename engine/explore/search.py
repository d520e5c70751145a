"""Searches the measured glasses by composition, properties and source."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from engine.chemistry.composition import Basis, basis_weights
from engine.data.families import FAMILIES, glass_families
from engine.data.glasses import CREDIT, Glasses
from engine.data.tables.writing import amount_header, composition_columns
from engine.explore.design.brief import Brief
from engine.explore.design.limits import Range
from engine.explore.design.space import TRACE, is_banned
from engine.explore.nearest import measured_glasses
from engine.properties import PROPERTIES

_MOST_COMPONENT_COLUMNS = 60
_ROUNDING = 0.005  # percent: SciGlass gives amounts to two decimals


@dataclass(frozen=True)
class Query:
    """A record must meet every condition. Amounts are those of the components as it lists them."""

    basis: Basis = "mol"
    components: Mapping[str, Range] = field(default_factory=dict)  # an open range means present
    banned: Sequence[str] = ()
    only: bool = False  # no components besides those named, apart from a trace
    properties: Mapping[str, Range] = field(default_factory=dict)  # an open range means measured
    author: str = ""
    trade_name: str = ""
    years: Range = field(default_factory=Range)


def _in_percent(glasses: Glasses, basis: Basis) -> sparse.csr_array:
    amounts = glasses.moles * basis_weights(glasses.components, basis)
    return sparse.csr_array(amounts * (100 / amounts.sum(axis=1))[:, None])


@cache
def _percentages(basis: Basis) -> sparse.csc_array:
    return _in_percent(measured_glasses(), basis).tocsc()


def _total(components: Sequence[str], basis: Basis) -> np.ndarray:
    columns = [at for at, name in enumerate(measured_glasses().components) if name in components]
    return _percentages(basis)[:, columns] @ np.ones(len(columns))


@cache
def families() -> pd.Categorical:
    """Of every measured glass."""
    return pd.Categorical(glass_families(measured_glasses()), FAMILIES)


def _folded(text: str) -> str:
    """Letters and digits without case or accents, so that `N-BK 7` finds `N-BK7` and Rüssel `Russel`."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


@cache
def _folded_names(column: str) -> pd.Series:
    return pd.Series([_folded(name) for name in measured_glasses().records[column].cat.categories])


def _mentions(column: str, text: str) -> np.ndarray:
    found = _folded_names(column).str.contains(_folded(text), regex=False) & bool(_folded(text))
    return found.to_numpy()[measured_glasses().records[column].cat.codes.to_numpy()]


def search(query: Query) -> np.ndarray:
    """The positions of the matching records in `measured_glasses()`."""
    glasses = measured_glasses()
    found = query.years.holds(glasses.records["year"].to_numpy())
    for column, text in (("author", query.author), ("trade_name", query.trade_name)):
        if text.strip():
            found &= _mentions(column, text)
    for key, span in query.properties.items():
        found &= span.holds(glasses.records[key].to_numpy())
    for name, span in query.components.items():
        amounts = _total([name], query.basis)
        inside = Range(span.low - _ROUNDING, span.high + _ROUNDING).holds(amounts)
        found &= amounts > 0 if span == Range() else inside
    if query.banned:
        found &= _total([name for name in glasses.components if is_banned(name, query.banned)], "mol") == 0
    if query.only and query.components:
        found &= _total(list(query.components), query.basis) >= 100 - TRACE
    return np.flatnonzero(found)


def meeting_brief(brief: Brief) -> np.ndarray:
    """The records within the bounds whose measured values meet every target, best or newest first."""
    space, glasses = brief.space, measured_glasses()
    rows = search(Query(properties=dict.fromkeys(brief.objectives, Range()) | dict(brief.targets)))
    rows = rows[_total(space.components, space.basis)[rows] >= 100 - TRACE]
    rows = rows[np.isin(rows, search(Query(banned=space.banned)))]
    amounts = np.column_stack([_total([name], space.basis)[rows] for name in space.components])
    rows = rows[space.holds(amounts, TRACE)]
    key, sign = next(iter(brief.objectives.items()), ("year", 1))
    return rows[np.argsort(-sign * glasses.records[key].to_numpy()[rows], kind="stable")]


def formulas(glasses: Glasses, basis: Basis, digits: int, spell: Callable[[str], str] = str) -> pa.Array:
    """Such as `75SiO2-25Na2O`, largest amount first, for many records. What rounds to 0 is left out."""
    amounts = _in_percent(glasses, basis)
    amounts.data = amounts.data.round(digits)
    amounts.eliminate_zeros()
    order = np.lexsort((-amounts.data, np.repeat(np.arange(len(glasses)), np.diff(amounts.indptr))))
    used, which = np.unique(amounts.indices[order], return_inverse=True)
    names = pa.array([spell(glasses.components[column]) for column in used], pa.string()).take(which)
    terms = pc.binary_join_element_wise(pa.array(amounts.data[order]).cast(pa.string()), names, "")
    return pc.binary_join(pa.ListArray.from_arrays(amounts.indptr.astype("int32"), terms), "-")


def one_per_spot(points: np.ndarray, window: np.ndarray, spots: tuple[int, int]) -> np.ndarray:
    """Which of the points, (n_points, 2), to draw in a window of so many spots: ((left, right), (low, high)).

    Every spot that holds a point gets one, so the cloud keeps its outline and each lone glass.
    """
    places = (points - window[:, 0]) / (window[:, 1] - window[:, 0])
    inside = np.flatnonzero(((places >= 0) & (places <= 1)).all(axis=1))
    if len(inside) <= spots[0] * spots[1] // 4:
        return inside
    inside = np.random.default_rng(0).permutation(inside)  # the records lie in order of their source
    cells = (places[inside] * spots).astype(int) @ [spots[1] + 1, 1]
    return inside[np.unique(cells, return_index=True)[1]]


def records_export(glasses: Glasses, basis: Basis) -> pd.DataFrame:
    """Source, credit, composition and measured values. Very varied records get formulas for columns."""
    records = glasses.records.reset_index(drop=True)
    name = "SciGlass " + records["table"].astype(str) + "/" + records["number"].astype(str)
    sources = pd.DataFrame({"name": name, **records[["author", "year", "trade_name"]], "credit": CREDIT})
    if 0 < len(glasses.used_columns()) <= _MOST_COMPONENT_COLUMNS:
        amounts = composition_columns(glasses.compositions(), basis).round(3)
    else:
        amounts = pd.DataFrame({amount_header("formula", basis): formulas(glasses, basis, 3).to_pandas()})
    values = records[list(PROPERTIES)].dropna(axis=1, how="all")
    values = values.rename(columns=lambda key: f"{key} ({PROPERTIES[key].unit})".removesuffix(" ()"))
    return pd.concat([sources, amounts, values], axis=1)
