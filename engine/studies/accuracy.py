"""The accuracy study: `atlas`, its teacher and the baselines on the same held-out glasses."""

from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd

from engine.bundle import Bundle, Part, load_bundle
from engine.data.cleaning import distinct_glasses
from engine.data.families import ALL_OXIDES, OXIDE_FAMILIES, glass_families
from engine.data.glasses import Glasses
from engine.data.splits import Split, is_test
from engine.models.atlas import Atlas
from engine.models.protocol import Model, Support
from engine.properties import MAIN_KEYS, PROPERTIES
from engine.studies.held_out import baselines_folder, split_jobs
from engine.studies.jobs import Job
from engine.studies.run import Run
from engine.studies.scores import POOLED, THIRDS, coverage_scores, error_scores

_PROMISES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_FEWEST_GLASSES = 30  # a smaller group's error says nothing


def jobs(run: Run, runs: Path) -> list[Job]:
    return [job for split in get_args(Split) for job in split_jobs(split, run, runs)]


def parts(run: Run, runs: Path) -> dict[str, Part]:
    distinct = distinct_glasses()
    by_split, infos = {}, {}
    for split in get_args(Split):
        bundle, baselines = load_bundle(runs / split), load_bundle(baselines_folder(runs, split))
        infos[split] = bundle.manifest["parts"]["atlas"]
        others = {"atlas teacher": bundle.table("atlas.teacher")} | {
            name: baselines.table(f"baselines.{name}")
            for name in baselines.manifest["parts"]["baselines"]["models"]
        }
        by_split[split] = accuracy_tables(bundle, others, distinct.take(is_test(distinct, split)))
    tables = {
        name: pd.concat(
            [made[name].assign(split=split) for split, made in by_split.items()], ignore_index=True
        )
        for name in by_split["random"]
    }
    return {"accuracy": Part({"runs": infos}, tables=tables)}


def accuracy_tables(
    bundle: Bundle, others: dict[str, pd.DataFrame], test: Glasses
) -> dict[str, pd.DataFrame]:
    """`others` holds further models' predictions, indexed like `test`."""
    rows = atlas_predictions(bundle.model("atlas"), test)
    oxides = rows[rows["family"].isin(OXIDE_FAMILIES)]
    versions = {"atlas": rows} | {name: _as_predicted_by(rows, table) for name, table in others.items()}
    errors = [
        {"model": model, "property": key, "family": family, **error_scores(group)}
        for model, version in versions.items()
        for key, of_key in version.groupby("property", sort=False)
        for family, group in _by_family(of_key)
        if len(group) >= _FEWEST_GLASSES
    ]
    coverage = [
        {"property": key, "group": name, **coverage_scores(group)}
        for key, of_key in _by_property(rows)
        for name, group in _by_distance_and_family(of_key)
        if len(group) >= _FEWEST_GLASSES
    ]
    return {
        "errors": pd.DataFrame(errors),
        "coverage": pd.DataFrame(coverage),
        "calibration": _calibration(oxides, bundle.table("atlas.error_quantiles")),
        "parity": rows[["record", "property", "family", "measured", "predicted"]].round(4),
    }


def atlas_predictions(model: Model, test: Glasses) -> pd.DataFrame:
    """A row per measured value."""
    if not isinstance(model, Atlas):
        raise TypeError("The accuracy study reads atlas's own distances.")
    reading = model.read(test.compositions(), model.keys)
    estimates = reading.prediction().estimates
    shared = pd.DataFrame(
        {"record": test.records.index, "source": test.sources(), "family": glass_families(test)}
    )
    parts = []
    for column, key in enumerate(model.keys):
        estimate, measured, row = estimates[key], test.records[key], PROPERTIES[key]
        numbers = {"predicted": estimate.value, "low": estimate.low, "high": estimate.high}
        relative = (row.to_scale(measured) - row.to_scale(estimate.value)) / reading.half_widths[:, column]
        part = shared.assign(property=key, measured=measured, relative=relative, **numbers)
        part = part.assign(support=estimate.support, distance=reading.distances[:, column])
        parts.append(part[measured.notna()])
    return pd.concat(parts, ignore_index=True).astype({"predicted": "float32"})


def _as_predicted_by(rows: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    rows = rows[rows["property"].isin(table.columns)]
    places = table.index.get_indexer(rows["record"]), table.columns.get_indexer(rows["property"])
    return rows.assign(predicted=table.to_numpy()[places])


def _by_property(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    yield POOLED, rows[rows["property"].isin(MAIN_KEYS)]
    yield from rows.groupby("property", sort=False)


def _by_family(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    yield ALL_OXIDES, rows[rows["family"].isin(OXIDE_FAMILIES)]
    yield from rows.groupby("family")


def _by_distance_and_family(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Families, then the oxide glasses by distance from the training glasses and by support."""
    yield from _by_family(rows)
    oxides = rows[rows["family"].isin(OXIDE_FAMILIES)]
    ranks = oxides.groupby("property")["distance"].rank(method="first", pct=True)
    yield from oxides.groupby(pd.cut(ranks, 3, labels=THIRDS), observed=True)
    for level in reversed(Support):
        yield f"support: {level.label}", oxides[oxides["support"] == level]


def _calibration(rows: pd.DataFrame, quantiles: pd.DataFrame) -> pd.DataFrame:
    """How often intervals of each promised level, cut from the training errors' distribution, held."""
    return pd.DataFrame(
        {
            "property": key,
            "promised": promised,
            "observed": (group["relative"].abs() <= np.quantile(quantiles[key].abs(), promised)).mean(),
        }
        for key, group in rows.groupby("property", sort=False)
        for promised in _PROMISES
    )
