"""The extrapolation study of Maier et al.: informed against blind networks, on an element they never saw."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from engine.bundle import Part
from engine.chemistry.elements import element_symbols
from engine.explore.sections import citations
from engine.models.binary_networks import BLIND, INFORMED
from engine.models.element_vectors import descriptor_fates
from engine.models.protocol import COVERAGE
from engine.models.surroundings import Surroundings
from engine.studies.extrapolation_jobs import (
    BEST_BLIND,
    ENSEMBLES,
    KEYS,
    OTHER_ELEMENTS,
    SODIUM,
    Ensemble,
    cleaned,
)
from engine.studies.extrapolation_outcomes import OXIDES, Outcome, cleaned_borates
from engine.studies.extrapolation_published import published_counts, published_errors, published_sizes
from engine.studies.jobs import Job
from engine.studies.run import Run

MEASURES = ["rmse", "mae", "max"]
_DISCARDED = "blind-32"  # the paper leaves it out of the comparison, since its members are constant

Outcomes = dict[Ensemble, Outcome]


def jobs(run: Run, runs: Path) -> list[Job]:
    return [job for ensemble in ENSEMBLES for job in ensemble.job(run, runs)]


def parts(run: Run, runs: Path) -> dict[str, Part]:
    """The study's tables, and each model."""
    outcomes = {ensemble: Outcome.load(ensemble, ensemble.folder(run, runs)) for ensemble in ENSEMBLES}
    far = {
        (model, key): _far_allowance(outcomes, model, key) for model in (INFORMED, BEST_BLIND) for key in KEYS
    }
    info = {name: outcomes[ENSEMBLES[0]].info[name] for name in ("protocol", "data_hash", "seed", "device")}
    training = {key: Ensemble(INFORMED, key).training_glasses().compositions() for key in KEYS}
    surroundings = Surroundings.arrays_for(training)
    models, coverage = {}, []
    for model in (INFORMED, *BLIND):
        arrays = dict(surroundings)
        for key in KEYS:
            outcome = outcomes[Ensemble(model, key)]
            measured = outcome.measurements()
            near = measured["needed"][measured["near"]].quantile(COVERAGE)
            allowances = np.array([near, max(near, far[model if model == INFORMED else BEST_BLIND, key])])
            own = outcome.arrays | {"allowances": allowances}
            arrays |= {f"{key}.{name}": array for name, array in own.items()}
            coverage.append(_coverage(measured, *allowances).assign(property=key, model=model))
        models[model] = Part(info | {"properties": KEYS}, arrays)

    tables = {
        "cleaning_counts": _stacked([cleaned(key).counts.assign(**published_counts(key)) for key in KEYS]),
        "cleaning_removed": _stacked([cleaned(key).removed for key in KEYS]),
        "sizes": pd.DataFrame([_sizes(outcomes[Ensemble(INFORMED, key)]) for key in KEYS]),
        "descriptors": _stacked([_descriptors(key) for key in KEYS]),
        "errors": with_gains(_stacked([outcome.errors() for outcome in outcomes.values()])),
        "published": with_gains(published_errors().assign(held_out=SODIUM, systems="borates")),
        "curves": _stacked([outcome.curve() for outcome in outcomes.values()]),
        "points": _stacked([_points(key, element) for key in KEYS for element in OXIDES]),
        "coverage": _stacked(coverage),
    }
    accounts = [_account(outcome) for outcome in outcomes.values()]
    return {"extrapolation": Part(info | {"jobs": accounts}, tables=tables), **models}


def _stacked(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, ignore_index=True)


def with_gains(errors: pd.DataFrame) -> pd.DataFrame:
    """Adds `<measure>_gain`: the share by which a row's error is under the best blind ensemble's."""
    rivals = errors[MEASURES].where(~errors["model"].isin([INFORMED, _DISCARDED]), axis=0)
    best = rivals.groupby([errors[name] for name in ("property", "held_out", "systems")]).transform("min")
    return errors.join((1 - errors[MEASURES] / best).add_suffix("_gain"))


def _far_allowance(outcomes: Outcomes, model: str, key: str) -> float:
    """What an unseen element needs, judged by the other three. Sodium has no say in it."""
    measured = _stacked(
        [outcomes[Ensemble(model, key, element)].measurements() for element in OTHER_ELEMENTS]
    )
    return measured["needed"][measured["held_out"]].quantile(COVERAGE)


def _coverage(measured: pd.DataFrame, near: float, far: float) -> pd.DataFrame:
    inside = measured["needed"] <= np.where(measured["near"], near, far)
    groups = {
        "Among the training glasses": (measured["near"], near),
        "Other glasses without sodium": (~measured["near"] & ~measured["sodium"], far),
        "All sodium glasses": (measured["sodium"], far),
        "Sodium borates": (measured["sodium"] & measured["borate"], far),
    }
    return pd.DataFrame(
        {"group": name, "measurements": own.sum(), "coverage": inside[own].mean(), "allowance": allowance}
        for name, (own, allowance) in groups.items()
    )


def _sizes(outcome: Outcome) -> dict[str, Any]:
    key, validation = outcome.ensemble.key, outcome.validation_records.shape[1]
    return {
        "property": key,
        "training": len(outcome.ensemble.training_glasses()) - validation,
        "validation": validation,
        "test": len(cleaned_borates(key, SODIUM)),
    } | published_sizes(key)


def _descriptors(key: str) -> pd.DataFrame:
    known = Ensemble(INFORMED, key).encoding().known_elements
    fates = descriptor_fates(list(np.array(element_symbols())[known]))
    return pd.DataFrame({"property": key, "descriptor": list(fates), "fate": list(fates.values())})


def _points(key: str, element: str) -> pd.DataFrame:
    glasses = cleaned_borates(key, element)
    columns = {
        "b2o3": 100 * (glasses.moles @ np.isin(glasses.components, "B2O3")),
        "value": glasses.records[key].to_numpy(),
        "source": pd.array(citations(glasses.records), "str"),
    }
    return pd.DataFrame(columns).assign(property=key, element=element, oxide=OXIDES[element])


def _account(outcome: Outcome) -> dict[str, Any]:
    times = {name: outcome.info[name] for name in ("seconds", "cpu_seconds", "peak_megabytes")}
    return outcome.labels | times | {"epochs": sum(outcome.info["epochs"])}
