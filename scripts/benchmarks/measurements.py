"""What a laboratory's own glasses do for its others, what they cost, and how fast files are predicted."""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from timeit import timeit

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from engine.bundle import load_bundle
from engine.data.cleaning import distinct_glasses
from engine.data.families import glass_families
from engine.data.glasses import Glasses
from engine.data.splits import Split, is_test
from engine.data.tables.writing import composition_columns
from engine.explore.nearest import common_components, measured_glasses
from engine.explore.ternary import predict_map, triangle_of
from engine.models.corrected import correct
from engine.models.protocol import Model
from engine.models.residual_settings import REVEALED
from engine.properties import MAIN_KEYS
from engine.studies.scores import geometric_mean, mean_with_range
from scripts.benchmarks.glassnet_env import ask_glassnet
from scripts.benchmarks.processes import output_and_megabytes
from scripts.benchmarks.rows import HELD_OUT_BUNDLE, Row

_LEAST_GLASSES = 10
_STRANGERS = 20  # glasses of other families and authors, per source
_FAR = 0.15  # the share of atoms that differ from every revealed glass
_MAP_MEASUREMENTS = 200
_FILE_ROWS = 100_000
_FILE_COMPONENTS = 20


def _trials(model: Model, glasses: Glasses, key: str, random: np.random.Generator) -> Iterator[pd.DataFrame]:
    """Each source reveals a few glasses. A row per glass asked, with its `group`, error and coverage."""
    glasses = glasses.take(glasses.records[key].notna().to_numpy())
    measured, families = glasses.records[key].to_numpy(float), glass_families(glasses)
    sources, authors = pd.factorize(glasses.sources())[0], pd.factorize(glasses.records["author"])[0]

    def outcome(by: Model, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        estimate, truth = by.predict(glasses.take(rows).compositions(), [key]).estimates[key], measured[rows]
        return np.abs(estimate.value - truth), (estimate.low <= truth) & (truth <= estimate.high)

    error_before, covered_before = outcome(model, np.arange(len(glasses)))
    atoms = glasses.atom_fractions().toarray()
    for source in np.flatnonzero(np.bincount(sources) >= _LEAST_GLASSES):
        shown, rest = np.split(random.permutation(np.flatnonzero(sources == source)), [REVEALED])
        same_author = authors == authors[shown[0]]
        strangers = np.flatnonzero(~same_author & ~np.isin(families, families[shown]))
        strangers = random.permutation(strangers)[:_STRANGERS]
        distances = cdist(atoms[strangers], atoms[shown], "cityblock").min(axis=1) / 2
        groups = {
            "rest": rest,
            "author": np.flatnonzero(same_author & (sources != source)),
            "unlike": strangers[distances >= _FAR],
        }
        rows = np.concatenate(list(groups.values()))
        corrected = correct(model, glasses.take(shown).compositions(), pd.DataFrame({key: measured[shown]}))
        error, covered = outcome(corrected, rows)
        group = np.repeat(list(groups), list(map(len, groups.values())))
        yield pd.DataFrame(
            {"property": key, "source": source, "group": group, "error": error, "covered": covered}
            | {"error_before": error_before[rows], "covered_before": covered_before[rows]}
        )


def _error_ratio(trials: pd.DataFrame) -> float:
    means = trials.groupby("property")[["error", "error_before"]].mean()
    return geometric_mean(means["error"] / means["error_before"])


def _summary(trials: pd.DataFrame) -> tuple[float, float, str]:
    """The error's ratio over glasses and over sources, and the coverage as text."""
    by_source = trials.groupby(["property", "source"], as_index=False)[["error", "error_before"]].mean()
    before, after = trials[["covered_before", "covered"]].mean()
    return _error_ratio(trials), _error_ratio(by_source), f"coverage {before:.1%} before, {after:.1%} after"


def learning_rows(
    bundle: Path = HELD_OUT_BUNDLE, is_held_out: Callable[[Glasses, Split], np.ndarray] = is_test
) -> list[Row]:
    model, random = load_bundle(bundle).model("atlas"), np.random.default_rng(0)
    distinct = distinct_glasses()
    held_out = distinct.take(is_held_out(distinct, "new-publication"))
    trials = pd.concat([trial for key in MAIN_KEYS for trial in _trials(model, held_out, key, random)])
    rest, author, unlike = (trials[trials["group"] == group] for group in ("rest", "author", "unlike"))

    pooled, by_source, _ = _summary(rest)
    covered = [mean_with_range(own["covered"], own["source"], "all") for _, own in rest.groupby("property")]
    shares = pd.DataFrame(covered)
    reached = bool(((shares["all_high"] >= 0.92) & (shares["all_low"] <= 0.98)).all())
    author_pooled, author_by_source, author_coverage = _summary(author)
    unlike_pooled, _, unlike_coverage = _summary(unlike)
    coverage_lost = unlike["covered_before"].mean() - unlike["covered"].mean()
    job = f"{REVEALED} glasses of a held-out source revealed"
    return [
        Row(f"{job}: error on its others ÷ before, over glasses", f"{pooled:.2f}", "≤ 0.55", pooled <= 0.55),
        Row("The same, each source counted equally", f"{by_source:.2f}", "≤ 0.55", by_source <= 0.55),
        Row(
            "Coverage on its others, by property",
            f"{shares['all'].min():.1%} to {shares['all'].max():.1%}; {rest['covered'].mean():.1%} in all",
            "92–98%, reached by each 90% range",
            reached,
        ),
        Row(
            "Error on the same author's other papers ÷ before",
            f"{author_pooled:.2f} over glasses, {author_by_source:.2f} over sources; {author_coverage}",
            "",
            None,
        ),
        Row(
            f"Error on other families, at least {_FAR:.0%} of atoms away, ÷ before",
            f"{unlike_pooled:.3f}; {unlike_coverage}",
            "no worse",
            bool(round(unlike_pooled, 2) <= 1 and round(coverage_lost, 2) <= 0),
        ),
    ]


def _common_glasses(count: int) -> Glasses:
    """Records that hold only the commonest components, drawn again if there are too few."""
    glasses = measured_glasses()
    rare = ~np.isin(glasses.components, common_components()[:_FILE_COMPONENTS])
    rows = np.flatnonzero(glasses.moles @ rare == 0)
    return glasses.take(np.resize(np.random.default_rng(0).permutation(rows), count))


def map_row(bundle: Path | None = None) -> Row:
    """Only the time counts here, so the model's own values stand in the nine columns."""
    model, glasses = load_bundle(bundle).model("atlas"), _common_glasses(_MAP_MEASUREMENTS).compositions()
    corrected = correct(model, glasses, pd.DataFrame(model.values(glasses, MAIN_KEYS), columns=MAIN_KEYS))
    triangle = triangle_of(["SiO2", "Na2O", "B2O3"], "mol", None)

    def seconds(by: Model, key: str) -> float:
        return timeit(lambda: predict_map(by, triangle, key), number=1)

    # In turns, and the best of each, so that other work on the machine slows neither more than the other.
    times = [[[seconds(by, key) for by in (corrected, model)] for _ in range(9)] for key in MAIN_KEYS]
    ratios = np.divide(*np.min(times, axis=1).T).tolist()
    return Row(
        f"A map's time with {_MAP_MEASUREMENTS} measurements of all nine ÷ with none",
        f"{min(ratios):.2f} to {max(ratios):.2f}, by property",
        "≤ 2",
        max(ratios) <= 2,
    )


def _predict_file(amounts: pd.DataFrame, path: Path) -> tuple[float, float]:
    """The whole command's seconds, and its peak memory in GB."""
    amounts.to_csv(path, index=False)
    command = Path(sys.executable).with_name("glassatlas"), "predict", path, "--basis", "mol"
    start = time.perf_counter()
    _, megabytes = output_and_megabytes(*command, "-o", path.with_name("predicted.csv"))
    return time.perf_counter() - start, megabytes / 1000


def file_rows() -> list[Row]:
    glasses = _common_glasses(_FILE_ROWS).compositions()
    amounts = composition_columns(glasses, "mol").set_axis(glasses.components, axis=1).round(2)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "glasses.csv")
        seconds, memory = _predict_file(amounts, path)
        peer, _ = ask_glassnet("predict", path, 1)
        longer, longer_memory = _predict_file(pd.concat([amounts] * 10), path)
    return [
        Row(
            f"{_FILE_ROWS:,} rows, CSV to CSV, against GlassNet's prediction alone",
            f"{seconds:.1f} s against {peer:.0f} s: {peer / seconds:.1f} times faster",
            "≥ 10 times",
            peer / seconds >= 10,
        ),
        Row("Its peak memory", f"{memory:.2f} GB", "< 1 GB", memory < 1),
        Row(
            "Ten times the rows",
            f"{longer / seconds:.1f} times as long, in {longer_memory:.1f} GB",
            "about 10 times",
            longer / seconds <= 12,
        ),
    ]


def run() -> list[Row]:
    return [*learning_rows(), map_row(), *file_rows()]
