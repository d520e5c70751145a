"""A team's own tables, as records beside SciGlass's."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pandas as pd
from scipy import sparse

from engine.chemistry.composition import Compositions
from engine.data.glasses import Glasses, load_sciglass


def with_team_tables(sciglass: Glasses, tables: Sequence[tuple[Compositions, pd.DataFrame]]) -> Glasses:
    """Each table counts as one source of this year, so that it is cleaned as a publication would be."""
    named = (component for glasses, _ in tables for component in glasses.components)
    components = pd.Index([*sciglass.components, *named]).unique()
    moles, records = [_over(components, sciglass.components, sciglass.moles)], [sciglass.records]
    for number, (glasses, values) in enumerate(tables, 1):
        moles.append(_over(components, glasses.components, sparse.csr_array(glasses.moles)))
        origin = {"author": f"Team table {number}", "year": date.today().year, "trade_name": ""}
        place = {"table": -number, "number": np.arange(1, len(values) + 1), "unspecified": 0.0}
        records.append(values.astype("float32").assign(**origin, **place))
    return Glasses(
        tuple(components), sparse.vstack(moles, format="csr"), pd.concat(records, ignore_index=True)
    )


def _over(components: pd.Index, own: Sequence[str], moles: sparse.csr_array) -> sparse.csr_array:
    columns = components.get_indexer(list(own))[moles.indices]
    return sparse.csr_array((moles.data, columns, moles.indptr), shape=(moles.shape[0], len(components)))


def removal_messages(removed: pd.DataFrame) -> list[str]:
    """What cleaning took from the team's tables, whose records are numbered after SciGlass's."""
    own = removed[removed["record"] >= len(load_sciglass())].groupby(["step", "property"], sort=False).size()
    return [f"Cleaning took {count:,} of your {key} values: {step}." for (step, key), count in own.items()]
