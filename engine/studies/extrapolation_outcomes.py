"""What one trained ensemble does on the glasses that it never saw."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import stats

from engine.bundle import load_bundle
from engine.chemistry.composition import Compositions
from engine.data.binary_steps import LIMITS, pairs, record_steps
from engine.data.cleaning import apply_steps
from engine.data.glasses import Glasses, load_sciglass
from engine.models.binary_ensemble import PropertyEnsemble, least_fractions
from engine.models.protocol import COVERAGE, SIGMAS_IN_INTERVAL
from engine.studies.extrapolation_jobs import PART, SODIUM, Ensemble, cleaned, holds

OXIDES = {"Na": "Na2O", "K": "K2O", "Li": "Li2O", "Ba": "BaO", "Rb": "Rb2O"}
_CURVE = np.arange(1.0, 100)  # mol% B2O3


def atoms_of(glasses: Glasses) -> np.ndarray:
    return glasses.atom_fractions().toarray()


@cache
def _measurements(key: str) -> Glasses:
    return apply_steps(load_sciglass(), record_steps(key))


def _holding(glasses: Glasses, element: str) -> Glasses:
    """Sodium glasses count for sodium alone."""
    return glasses.take(holds(glasses, element) & ((element == SODIUM) | ~holds(glasses, SODIUM)))


def _borates(glasses: Glasses) -> Glasses:
    return glasses.take(holds(glasses, "B"))


def cleaned_borates(key: str, element: str) -> Glasses:
    return _borates(_holding(cleaned(key).glasses, element))


@dataclass(frozen=True, eq=False)
class Outcome:
    ensemble: Ensemble
    info: dict[str, Any]
    arrays: dict[str, np.ndarray]  # for serving: without the constant members, unless all are constant
    model: PropertyEnsemble
    validation_records: np.ndarray  # (n_members, n_records)
    varying: int

    @classmethod
    def load(cls, ensemble: Ensemble, folder: Path) -> Self:
        saved = load_bundle(folder)
        arrays = saved.arrays(PART)
        validation_records = arrays.pop("validation_records")
        # The paper's test set. Another element's few borates may be too alike to tell a constant by.
        glasses = _holding(cleaned(ensemble.key).glasses, ensemble.held_out)
        trained = PropertyEnsemble(arrays)
        values = trained.member_values(
            atoms_of(_borates(glasses) if ensemble.held_out == SODIUM else glasses)
        )
        swings = np.abs(values - values.mean(axis=1, keepdims=True)).max(axis=1)
        varying = swings > LIMITS[ensemble.key].duplicate_threshold
        kept = varying | ~varying.any()
        arrays |= {name: value[kept] for name, value in arrays.items() if name.startswith("weights.")}
        fractions = trained.encoding.oxide_fractions(atoms_of(ensemble.training_glasses()))
        arrays["least_fractions"] = least_fractions(fractions)
        info = saved.manifest["parts"][PART]
        return cls(
            ensemble, info, arrays, PropertyEnsemble(arrays), validation_records[kept], int(varying.sum())
        )

    @property
    def labels(self) -> dict[str, str]:
        return {
            "property": self.ensemble.key,
            "model": self.ensemble.model,
            "held_out": self.ensemble.held_out,
        }

    def _member_errors(self, glasses: Glasses) -> np.ndarray:
        return self.model.member_values(atoms_of(glasses)) - glasses.records[self.ensemble.key].to_numpy(
            float
        )

    def errors(self) -> pd.DataFrame:
        """Of the members' mean, on the held-out element's borates and on all its glasses."""
        glasses = _holding(cleaned(self.ensemble.key).glasses, self.ensemble.held_out)
        sizes = np.abs(self._member_errors(glasses).mean(axis=0))
        rows = (
            {
                "systems": name,
                "glasses": len(own),
                "rmse": np.sqrt(np.mean(own**2)),
                "mae": own.mean(),
                "max": own.max(),
            }
            for name, own in (("borates", sizes[holds(glasses, "B")]), ("all", sizes))
        )
        built = {name: self.info[name] for name in ("width", "parameters")}
        return pd.DataFrame(rows).assign(**self.labels, **built, varying=self.varying)

    def curve(self) -> pd.DataFrame:
        """The held-out element's borate line. `low` to `high` is the confidence band of the mean."""
        key, element = self.ensemble.key, self.ensemble.held_out
        line = Compositions.from_amounts(
            ("B2O3", OXIDES[element]), np.column_stack([_CURVE, 100 - _CURVE]), "mol"
        )
        values = self.model.member_values(line.atom_fractions())
        mean, freedom = values.mean(axis=0), max(len(values) - 1, 1)
        reach = stats.t.ppf((1 + COVERAGE) / 2, freedom) * values.std(axis=0) / freedom**0.5
        ranked = np.square(self._member_errors(cleaned_borates(key, element))).mean(axis=1).argsort()
        columns = {"b2o3": _CURVE, "mean": mean, "low": mean - reach, "high": mean + reach}
        columns |= {"best": values[ranked[0]], "worst": values[ranked[-1]]}
        return pd.DataFrame(columns, dtype="float32").assign(**self.labels)

    def measurements(self) -> pd.DataFrame:
        """Single published values, with the scatter and outliers that cleaning takes out.

        `needed` is the allowance that would just bring each inside the interval. Its error is that of the
        members which did not train on its composition.
        """
        glasses, training = _measurements(self.ensemble.key), self.ensemble.training_glasses()
        glasses = glasses.take(self.model.takes(atoms_of(glasses)))
        compositions, trained = (pd.MultiIndex.from_frame(pairs(own)) for own in (glasses, training))
        place = trained.get_indexer(compositions)
        records = training.records.index.to_numpy()[place]
        unseen = np.stack([np.isin(records, own) for own in self.validation_records]) | (place < 0)
        errors = self._member_errors(glasses)
        error = (errors * unseen).sum(axis=0) / np.maximum(unseen.sum(axis=0), 1)
        excess = error**2 - (SIGMAS_IN_INTERVAL * errors.std(axis=0)) ** 2
        sodium = holds(glasses, SODIUM)
        table = {
            "needed": np.sqrt(excess.clip(0)),
            "near": self.model.among_training_glasses(atoms_of(glasses)),
            "held_out": holds(glasses, self.ensemble.held_out) & ~sodium,
            "sodium": sodium,
            "borate": holds(glasses, "B"),
        }
        return pd.DataFrame(table)[unseen.any(axis=0)]
