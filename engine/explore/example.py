"""One paper's records from SciGlass, to show what a table of measured glasses looks like."""

from functools import cache

import numpy as np
import pandas as pd

from engine.data.tables.writing import composition_columns
from engine.explore.nearest import measured_glasses
from engine.properties import PROPERTIES

_AUTHOR, _YEAR = "Limbach R.", 2017
_KEYS = ("tg", "density", "youngs_modulus", "hardness")
EXAMPLE_CREDIT = f"{_AUTHOR}, {_YEAR}, as recorded in SciGlass"


@cache
def example_table() -> pd.DataFrame:
    """Shared: do not change it in place."""
    records = measured_glasses().records
    paper = measured_glasses().take(
        np.flatnonzero((records["author"] == _AUTHOR) & (records["year"] == _YEAR))
    )
    names = pd.DataFrame({"Name": [f"Glass {number}" for number in range(1, len(paper) + 1)]})
    values = {PROPERTIES[key].title: paper.records[key].to_numpy(float) for key in _KEYS}
    amounts = composition_columns(paper.compositions(), "mol").round(2)
    return pd.concat([names, amounts, pd.DataFrame(values)], axis=1).assign(Source=EXAMPLE_CREDIT)
