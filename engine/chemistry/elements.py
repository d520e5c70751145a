"""The shipped element table."""

from functools import cache

import pandas as pd

from engine.paths import ELEMENT_TABLE


@cache
def element_table() -> pd.DataFrame:
    """One row per element in order of atomic number, indexed by symbol."""
    return pd.read_csv(ELEMENT_TABLE, index_col="symbol")


@cache
def element_symbols() -> tuple[str, ...]:
    """The order of the columns in every array of atom fractions."""
    return tuple(element_table().index)


@cache
def atomic_weights() -> dict[str, float]:
    return element_table()["atomic_weight"].to_dict()
