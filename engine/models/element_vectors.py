"""Which element properties the informed network reads, as Maier et al. choose them."""

from collections.abc import Sequence
from functools import cache

import pandas as pd

from engine.paths import ELEMENT_DESCRIPTORS

# The elements whose oxides form glasses, from the paper's Table 4. Oxygen counts as a non-former.
FORMERS = frozenset(
    ("As", "B", "Bi", "Ge", "Mo", "Nb", "P", "Pb", "Sb", "Se", "Si", "Sn", "Ta", "Te", "Tl", "V", "W")
)
KEPT = "Kept"
_MOST_CORRELATION = 0.95


@cache
def _descriptors() -> pd.DataFrame:
    return pd.read_csv(ELEMENT_DESCRIPTORS, index_col="symbol")


def descriptor_fates(elements: Sequence[str]) -> dict[str, str]:
    """`KEPT`, or why not, for each property. Of a correlated pair, the earlier in the table stays."""
    table = _descriptors().loc[list(elements)]
    correlations = table.corr().abs()
    fates: dict[str, str] = {}
    for name, values in table.items():
        kept = correlations.loc[[earlier for earlier, fate in fates.items() if fate == KEPT], name]
        if values.isna().any():
            fates[name] = f"Missing for {', '.join(values.index[values.isna()])}"
        elif kept.max() > _MOST_CORRELATION:
            fates[name] = f"Follows {kept.idxmax()}"
        else:
            fates[name] = KEPT
    return fates


def element_vectors(elements: Sequence[str]) -> pd.DataFrame:
    """The kept properties, standardised over these elements."""
    kept = [name for name, fate in descriptor_fates(elements).items() if fate == KEPT]
    table = _descriptors().loc[list(elements), kept]
    return (table - table.mean()) / table.std(ddof=0)
