"""A finished search: its candidates, the next melts, and what stands in the way."""

from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from engine.api import prediction_frame
from engine.chemistry.composition import Basis, Compositions
from engine.chemistry.notation import write_formula
from engine.data.tables.writing import amount_header
from engine.errors import InputError
from engine.explore.design.brief import Brief, target_text
from engine.explore.design.chance import ErrorShape
from engine.explore.design.choosing import admissible, candidates
from engine.explore.design.evolution import Evolution, Progress
from engine.explore.design.judging import Judge, Pool
from engine.explore.design.next_melts import MOST_MELTS, next_melts
from engine.explore.design.seeds import SOLID_KEYS, Library, sciglass_library
from engine.explore.design.space import TRACE
from engine.explore.nearest import nearest_glasses
from engine.explore.sections import citations
from engine.models.corrected import Corrected
from engine.models.protocol import Model, Support
from engine.properties import PROPERTIES, choose_properties

DEFAULT_COUNT, MOST_CANDIDATES = 20, 100
CAVEAT = (
    "Each lies near a measured glass: evidence of glass forming, not a promise. "
    "Chemical durability is not predicted."
)
_MOST_OWN_SEEDS = 300


@dataclass(frozen=True, eq=False)
class Candidates:
    amounts: pd.DataFrame  # percent, a column per component that any of them holds
    basis: Basis
    results: pd.DataFrame

    @property
    def glasses(self) -> Compositions:
        return Compositions.from_amounts(list(self.amounts), self.amounts, self.basis)

    def glass(self, row: int) -> Compositions:
        """Largest amount first, without absent components."""
        amounts = self.amounts.iloc[row].sort_values(ascending=False, kind="stable")
        return Compositions.from_mapping(amounts[amounts > 0].to_dict(), self.basis)

    def formula(self, row: int) -> str:
        return write_formula(self.glass(row).mapping(self.basis), 4)

    def frame(self) -> pd.DataFrame:
        return pd.concat([self.amounts, self.results], axis=1)

    def export(self) -> pd.DataFrame:
        """With the basis in the components' headers."""
        return self.frame().rename(columns={name: amount_header(name, self.basis) for name in self.amounts})


def _nearest(glass: Compositions, basis: Basis) -> tuple[str, str, float]:
    found = nearest_glasses(glass, 1, SOLID_KEYS)
    amounts = sorted(found.glasses.compositions().mapping(basis).items(), key=lambda item: -item[1])
    formula = f"{write_formula(dict(amounts), 1)} ({basis}%)"
    return formula, citations(found.glasses.records)[0], 100 * found.distances[0]


@dataclass(frozen=True, eq=False)
class Design:
    judge: Judge
    pool: Pool  # every admissible glass that the search judged
    chosen: Pool
    own: Compositions | None  # the glasses whose measurements corrected the model
    seed: int
    _batches: dict[int, Candidates] = field(default_factory=dict)

    @property
    def brief(self) -> Brief:
        return self.judge.brief

    @property
    def reached(self) -> bool:
        return bool(self.judge.meets(self.chosen.values).all())

    @cached_property
    def candidates(self) -> Candidates:
        return self._described(self.chosen)

    def _described(self, pool: Pool, **further: np.ndarray) -> Candidates:
        space, model, targets = self.brief.space, self.judge.model, self.brief.targets
        glasses = space.glasses(pool.amounts)
        missed = self.judge.margins(pool.values) < 0
        verdicts = {
            "meets_targets": ~missed.any(axis=1),
            "misses": [" ".join(np.array(list(targets), dtype=str)[row]) for row in missed],
            "chance": self.judge.errors.chance(targets, pool.values, pool.widths),
        }
        keys = list(dict.fromkeys((*self.brief.keys, *choose_properties(None, model.keys))))
        nearest = pd.DataFrame(
            [_nearest(glasses.take([row]), space.basis) for row in range(len(pool))],
            columns=["nearest_glass", "nearest_source", "nearest_atoms_differing (%)"],
        )
        parts = [pd.DataFrame(verdicts | further), prediction_frame(model, glasses, keys), nearest]
        amounts = pd.DataFrame(pool.amounts, columns=space.components).loc[:, pool.amounts.any(axis=0)]
        return Candidates(amounts, space.basis, pd.concat(parts, axis=1))

    @property
    def blocking(self) -> str | None:
        """The target that the closest glass misses by most; None if the targets are met."""
        margins = self.judge.margins(self.chosen.values[0])
        return None if self.reached else self.brief.keys[int(margins.argmin())]

    def obstacle(self) -> str:
        """Why there are only misses, or nothing if the targets are met."""
        if (key := self.blocking) is None:
            return ""
        closest, row = self.chosen.values[0], PROPERTIES[key]
        reaches = f"{closest[self.brief.keys.index(key)]:.{min(row.digits, 3)}f} {row.unit}".strip()
        missed = [self.brief.keys[at] for at in np.flatnonzero(self.judge.margins(closest) < 0)]
        others = ", ".join(PROPERTIES[other].label for other in missed if other != key)
        rest = f", and also misses: {others}" if others else " while meeting the other targets"
        return (
            "No supported glass was found that meets every target, so these are the closest misses. "
            f"The target that blocks is {target_text(key, self.brief.targets[key])}: "
            f"the closest glass reaches {reaches}{rest if len(self.brief.targets) > 1 else ''}."
        )

    def next_melts(self, count: int) -> Candidates:
        """Glasses that the user has already melted are not offered again."""
        _check_count("next melts", count, MOST_MELTS)
        if count not in self._batches:
            self._batches[count] = self._batch(count)
        return self._batches[count]

    def _batch(self, count: int) -> Candidates:
        in_hand, pool = np.empty((0, len(self.brief.keys))), self.pool
        if self.own is not None:
            amounts = self.brief.space.amounts_of(self.own)
            amounts = amounts[self.brief.space.holds(amounts, TRACE)]
            if len(amounts):
                # The corrected model's values, since a raw measurement may be a lucky one or a slip.
                in_hand = self.judge.quick_values(amounts)
                apart = KDTree(amounts).query(pool.amounts, p=1)[0] / 2 > TRACE
                pool = pool.take(apart) if apart.any() else pool
        batch = next_melts(self.judge, pool, in_hand, count, self.seed)
        return self._described(batch.pool, expected_improvement=batch.expected_improvement)


def _check_count(name: str, count: int, most: int) -> None:
    if not isinstance(count, Integral) or count not in range(1, most + 1):
        raise InputError(f"The number of {name} must be 1 to {most}, got {count}.")


def _no_support(brief: Brief, pool: Pool | None) -> InputError:
    if pool is None:
        cause = "No composition was found that keeps all the bounds at once"
    elif not pool.glass_nearby.any():
        cause = "Nothing within these bounds is like a composition that was measured as a solid glass"
    else:
        supported = (pool.support[pool.glass_nearby] > Support.NONE).mean(axis=0)
        cause = f"No glass within these bounds has support for {brief.keys[int(supported.argmin())]}"
    return InputError(f"{cause}. Widen the bounds, or allow more components.")


def run_design(
    brief: Brief,
    model: Model,
    errors: ErrorShape,
    *,
    count: int = DEFAULT_COUNT,
    seed: int = 0,
    progress: Progress = lambda _share: None,
    library: Library | None = None,
) -> Design:
    """Search from the library's glasses, by default SciGlass's, and from any that corrected the model."""
    _check_count("candidates", count, MOST_CANDIDATES)
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, got {seed}.")
    choose_properties(brief.keys, model.keys)
    library = library or sciglass_library()
    judge = Judge(brief, model, errors, library.spreads(brief.keys))
    own = model.measured[0] if isinstance(model, Corrected) else None
    starts = np.empty((0, len(brief.space.components)))
    if own is not None:
        starts = brief.space.amounts_of(own.take(slice(-_MOST_OWN_SEEDS, None)))
    judged = Evolution(library, starts, count, seed, progress).run(judge)
    if judged is None or not judged.grounded.any():
        raise _no_support(brief, judged)
    pool = admissible(judge, judged)
    return Design(judge, pool, candidates(judge, pool, count), own, seed)
