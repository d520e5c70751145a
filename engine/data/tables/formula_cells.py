"""Reads a column of formulas."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.chemistry.components import as_component
from engine.chemistry.notation import LONGEST_FORMULA, read_formula
from engine.data.tables.amounts import Amounts, check_totals
from engine.data.tables.limits import MOST_CELLS, refuse_beyond
from engine.data.tables.numbers import matches
from engine.errors import InputError

_TERM = r"\d{1,9}(?:\.\d+)? ?[A-Z][A-Za-z0-9]*"
_JOINT = " ?[-–·+] ?"
_MOST_UNITS_IN_COMPOUND = 24  # whole numbers with a total this small name a compound: Na2O·2SiO2

_Terms = tuple[np.ndarray, np.ndarray, np.ndarray]  # each term's row, component and amount


def _plain_terms(cells: pa.Array, components: dict[str, int]) -> _Terms:
    """The rows written exactly like `75SiO2-25Na2O`, all at once: a hundred times quicker than the parser."""
    short = pc.utf8_length(cells).to_numpy() <= LONGEST_FORMULA
    candidates = np.flatnonzero(matches(cells, f"^{_TERM}(?:{_JOINT}{_TERM})*$") & short)
    terms = pc.split_pattern_regex(cells.take(candidates), _JOINT)
    rows = candidates[pc.list_parent_indices(terms).to_numpy()]
    names = pc.utf8_ltrim(terms.values, "0123456789. ").dictionary_encode()
    numbers = pc.replace_substring_regex(terms.values, " ?[A-Z].*", "").cast(pa.float64()).to_numpy()
    known = [as_component(name) for name in names.dictionary.to_pylist()]
    codes = [components.setdefault(name, len(components)) if name else -1 for name in known]
    columns = np.array(codes, dtype=int)[names.indices.to_numpy()]
    pairs = np.sort(rows * (len(components) + 1) + columns + 1)
    repeats = pairs[1:][pairs[1:] == pairs[:-1]] // (len(components) + 1)
    sound = ~np.isin(rows, np.r_[rows[columns < 0], repeats])
    return rows[sound], columns[sound], numbers[sound]


def read_formulas(cells: pa.Array, parts: bool) -> tuple[Amounts, np.ndarray]:
    """The amounts, and the basis of each row that states one."""
    components: dict[str, int] = {}
    rows, columns, numbers = _plain_terms(cells, components)
    bases, faults = np.full(len(cells), "", dtype="U3"), {}
    parsed: list[tuple[int, int, float]] = []
    remaining = np.setdiff1d(np.arange(len(cells)), rows)
    for row, text in zip(remaining.tolist(), cells.take(remaining).to_pylist(), strict=True):
        try:
            glass, stated = read_formula(text)
        except InputError as error:
            faults[row] = str(error).removesuffix(".")
            continue
        bases[row] = stated or ""
        parsed += [(row, components.setdefault(name, len(components)), part) for name, part in glass.items()]

    refuse_beyond(MOST_CELLS, len(cells) * len(components), "cells (rows times components)")
    matrix = np.zeros((len(components), len(cells)))
    matrix[columns, rows] = numbers
    for row, column, part in parsed:
        matrix[column, row] = part
    amounts = Amounts(dict(zip(components, matrix, strict=True)), matrix.sum(axis=0), faults)
    if not parts:
        compounds = (matrix == matrix.round()).all(axis=0) & (amounts.totals <= _MOST_UNITS_IN_COMPOUND)
        check_totals(amounts, exempt=compounds)
    return amounts, bases
