"""KISS-GP: the shipped study beside the paper, and its speed beside an exact GP. Times are CPU time."""

import time
from collections.abc import Callable
from typing import cast

import numpy as np
import torch
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from threadpoolctl import threadpool_limits

from engine.bundle import Bundle, load_bundle
from engine.chemistry.composition import Compositions
from engine.data.cleaning import PLAUSIBLE, apply_steps
from engine.data.glasses import load_sciglass
from engine.explore.ternary import GRID
from engine.models.grid_gp import GridGP
from engine.models.grid_interpolation import from_caches
from engine.models.kiss_gp import KissGP, Mixture, fractions_of
from engine.properties import PROPERTIES
from engine.studies.uncertainty_published import BASELINES, BEST_SINGLE, MIXTURE, PUBLISHED
from scripts.benchmarks.rows import Row

_FEW, _MANY = 5_000, 50_000


def _accuracy_rows(bundle: Bundle) -> list[Row]:
    scores = bundle.table("uncertainty.scores").pivot(index="property", columns="model", values="test")
    scores, paper = scores.loc[PUBLISHED.index], PUBLISHED[BEST_SINGLE]
    rows = [
        Row(
            f"KISS-GP test R²: {PROPERTIES[key].label}",
            f"mixture {own[MIXTURE]:.3f}, best single {own[BEST_SINGLE]:.3f}; "
            + ", ".join(f"{name} {own[name]:.3f}" for name in BASELINES),
            f"the paper's {paper[key]:.2f}",
            bool(own[MIXTURE] >= paper[key]),
        )
        for key, own in scores.to_dict("index").items()
    ]
    mixture, single = (int((scores[name] >= paper).sum()) for name in (MIXTURE, BEST_SINGLE))
    reached = f"mixture {mixture} of 9, best single {single} of 9"
    return [*rows, Row("Properties at or above the paper's KISS-GP", reached, "7 of 9", mixture >= 7)]


def _sigma_rows(bundle: Bundle) -> list[Row]:
    summary = bundle.table("uncertainty.summary")
    coverage = summary["coverage"]

    def ratio_row(job: str, column: str, least: float) -> Row:
        ratios = summary[column]
        measured = f"median {ratios.median():.2f} times ({ratios.min():.2f} to {ratios.max():.2f})"
        return Row(job, measured, f"over {least:g}", bool(ratios.median() > least))

    return [
        Row(
            "KISS-GP's 95% intervals hold, by property",
            f"{coverage.min():.1%} to {coverage.max():.1%}",
            "93-98%",
            bool(coverage.between(0.93, 0.98).all()),
        ),
        ratio_row("Interval at 85 mol% Na2O or more ÷ common sodium silicates'", "corner_ratio", 1.3),
        ratio_row("Model σ, rarest third of components ÷ commonest third", "rarity_ratio", 1),
    ]


def _cpu_seconds(job: Callable[[], object], repeats: int) -> float:
    def once() -> float:
        start = time.process_time()
        job()
        return time.process_time() - start

    return min(once() for _ in range(repeats))


def _density_records(mixture: Mixture) -> tuple[np.ndarray, np.ndarray]:
    """Mole fractions and standardised values. Duplicates stay, since too few glasses are distinct."""
    records = apply_steps(load_sciglass(), PLAUSIBLE)
    outside = records.moles @ ~np.isin(records.components, mixture.components)
    usable = np.flatnonzero((outside == 0) & records.records["density"].notna())
    records = records.take(np.random.default_rng(0).choice(usable, _MANY, replace=False))
    values = records.records["density"].to_numpy(float)
    return fractions_of(records.compositions(), mixture.components), (values - values.mean()) / values.std()


def _speed_rows(mixture: Mixture) -> list[Row]:
    """One GP on the first member's features. Each map also pays for all five members' networks."""
    fractions, targets = _density_records(mixture)
    features = mixture.features(fractions)[0]
    asked = fractions_of(Compositions(("SiO2", "Na2O", "B2O3"), GRID), mixture.components)

    def fitted(count: int) -> GridGP:
        process = GridGP(features[:count], targets[:count], "RBF", torch.device("cpu"))
        process.fit()
        return process

    def map_seconds(process: GridGP) -> float:
        caches = process.caches()
        return _cpu_seconds(lambda: from_caches(mixture.features(asked)[0], *caches), 9)

    small = fitted(_FEW)
    few, many = map_seconds(small), map_seconds(fitted(_MANY))
    kernel = small.covariance.outputscale.item() * RBF(
        small.covariance.base_kernel.base_kernel.lengthscale.item()
    )
    exact = GaussianProcessRegressor(kernel, alpha=small.likelihood.noise.item(), optimizer=None)
    exact.fit(features[:_FEW], targets[:_FEW])
    theirs = _cpu_seconds(lambda: exact.predict(mixture.features(asked)[0], return_std=True), 1)
    return [
        Row(
            f"KISS-GP map with σ, {_MANY:,} training glasses against {_FEW:,}",
            f"{1000 * many:.0f} ms against {1000 * few:.0f} ms ({many / few:.2f} times)",
            "flat: within 1.2 times",
            many <= 1.2 * few,
        ),
        Row(
            f"{len(GRID):,}-point map with σ, against an exact GP on the same {_FEW:,} glasses' features",
            f"{1000 * few:.0f} ms; exact GP {theirs:.1f} s ({theirs / few:.0f} times faster)",
            "10 times faster",
            theirs >= 10 * few,
        ),
    ]


def _training_rows(bundle: Bundle) -> list[Row]:
    own, baselines = bundle.manifest["parts"]["kiss-gp"], bundle.manifest["parts"]["uncertainty"]["baselines"]
    on_cpu, job = own["device"] == "cpu", "Training all nine KISS-GPs and their baselines"
    minutes = [part["cpu_seconds" if on_cpu else "seconds"] / 60 for part in (own, baselines)]
    spent = (
        f"{minutes[0]:.0f} + {minutes[1]:.0f} {'core-' * on_cpu}minutes on {own['device']}, from the manifest"
    )
    gigabytes = max(part["peak_megabytes"] or np.nan for part in (own, baselines)) / 1000
    limits = {True: ("an hour on two cores", 120), False: ("10 minutes on an H100", 10)}
    return [
        Row(job, spent, limits[on_cpu][0], sum(minutes) <= limits[on_cpu][1]),
        Row(job, "not measured", limits[not on_cpu][0], None),
        Row(
            "Its peak memory",
            f"{gigabytes:.1f} GB a job; two run at once",
            "under 8 GB",
            bool(2 * gigabytes < 8),
        ),
    ]


def run() -> list[Row]:
    bundle = load_bundle()
    with threadpool_limits(1):
        speed = _speed_rows(cast(KissGP, bundle.model("kiss-gp")).mixtures["density"])
    return [*_accuracy_rows(bundle), *_sigma_rows(bundle), *speed, *_training_rows(bundle)]
