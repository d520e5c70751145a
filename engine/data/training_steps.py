"""Cleaning steps for `atlas`'s training glasses. No test glass passes through them."""

import numpy as np

from engine.chemistry.elements import element_symbols
from engine.data.cleaning import Step
from engine.data.expansion import range_ratios
from engine.data.families import OXIDE_OXYGEN
from engine.data.glasses import Glasses
from engine.data.sciglass_values import EXPANSION_RANGES
from engine.properties import PROPERTIES

_NEARLY_PURE = 0.95  # one cation's share of all cations
_FEWEST_AUTHORS = 3


def _restate_expansions(glasses: Glasses) -> Glasses:
    """Each range is scaled by its median ratio to 20-300 °C on the glasses that were measured over both."""
    records = glasses.records
    ranges, cte = records[list(EXPANSION_RANGES.values())], records["cte"]
    # A merged value belongs to the range that it is nearest to.
    own_range = ranges.sub(cte, axis=0).abs().fillna(np.inf).to_numpy().argmin(axis=1)
    restated = cte / range_ratios(records)[own_range]
    softens_first = records["tg"] < 300
    usable = ranges.notna().any(axis=1) & ~softens_first & restated.between(*PROPERTIES["cte"].physical_range)
    return glasses.with_records(records.assign(cte=restated.where(usable, cte)))


def _drop_lone_pure_oxides(glasses: Glasses) -> Glasses:
    """A stray Tg of pure MgO or index of an Al2O3 film would otherwise vouch for those as glasses."""
    atoms = glasses.atom_fractions().toarray()
    oxygen = atoms[:, element_symbols().index("O")].copy()
    atoms[:, element_symbols().index("O")] = 0
    solid = [key for key, row in PROPERTIES.items() if row.solid]
    records = glasses.records.copy()
    pure = (oxygen >= OXIDE_OXYGEN) & (atoms.max(axis=1) >= _NEARLY_PURE * (1 - oxygen))
    pure &= records[solid].notna().any(axis=1).to_numpy()
    authors = records["author"][pure].groupby(atoms[pure].argmax(axis=1)).transform("nunique")
    records.loc[authors.index[authors < _FEWEST_AUTHORS], solid] = np.nan
    return glasses.with_records(records)


TRAINING_ONLY = (
    Step("Expansion restated for 20–300 °C", _restate_expansions),
    Step(
        f"Nearly pure oxide that under {_FEWEST_AUTHORS} authors measured as a solid", _drop_lone_pure_oxides
    ),
)
