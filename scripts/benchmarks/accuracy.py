"""Errors and interval coverage on held-out oxide glasses, from the models under `runs/`."""

import pandas as pd

from engine.data.families import ALL_OXIDES
from engine.models.protocol import Support
from engine.properties import MAIN_KEYS, PROPERTIES
from engine.studies import accuracy
from engine.studies.jobs import run_jobs
from engine.studies.run import Run
from engine.studies.scores import POOLED, THIRDS, error_ratios, geometric_mean
from scripts.benchmarks.rows import RUNS, Row

_LIMITS = {
    ("new-publication", "atlas"): 0.84,
    ("new-publication", "atlas teacher"): 0.82,
    ("random", "atlas"): 0.78,
    ("random", "atlas teacher"): 0.72,
}


def _error_rows(errors: pd.DataFrame) -> list[Row]:
    oxides = errors[errors["family"] == ALL_OXIDES]
    rows = []
    for (split, model), limit in _LIMITS.items():
        ratio = geometric_mean(error_ratios(oxides[oxides["split"] == split], "XGBoost")[model])
        rows.append(
            Row(
                f"Mean error ÷ XGBoost's, {split} split: {model}",
                f"{ratio:.3f}",
                f"≤ {limit}",
                ratio <= limit,
            )
        )
    new = oxides[oxides["split"] == "new-publication"]
    for peer in ("XGBoost", "Extra trees"):
        ratios = error_ratios(new, peer)["atlas"]
        worst = f"{ratios.max():.3f} ({ratios.idxmax()})"
        rows.append(Row(f"Worst property ÷ {peer}, new publications", worst, "≤ 1", bool(ratios.max() <= 1)))
    mae = new.pivot(index="property", columns="model", values="mae").drop(list(MAIN_KEYS))
    further = mae["atlas"] / mae["Linear"]
    worst = f"{further.max():.3f} ({further.idxmax()})"
    return [
        *rows,
        Row("Worst further property ÷ linear, new publications", worst, "< 1", bool(further.max() < 1)),
    ]


def _coverage_row(job: str, scores: pd.Series, least: float, most: float) -> Row:
    """A target holds when the 90% range reaches it."""
    value, low, high = 100 * scores[["coverage", "coverage_low", "coverage_high"]]
    target = f"{least}–{most}%" if most < 100 else f"≥ {least}%"
    return Row(job, f"{value:.1f}% ({low:.1f}–{high:.1f})", target, bool(high >= least and low <= most))


def _interval_rows(coverage: pd.DataFrame) -> list[Row]:
    scores = coverage[coverage["split"] == "new-publication"].set_index(["group", "property"]).sort_index()
    oxides = scores.loc[ALL_OXIDES]
    score = geometric_mean(oxides.loc[list(MAIN_KEYS), "interval_score_ratio"])
    by_support = [scores.loc[f"support: {level.label}", "mae"] / oxides["mae"] for level in reversed(Support)]
    relative = [geometric_mean(ratios[list(MAIN_KEYS)].dropna()) for ratios in by_support]
    return [
        _coverage_row("Coverage, the nine pooled", oxides.loc[POOLED], 94, 96),
        *(_coverage_row(f"Coverage: {PROPERTIES[key].label}", oxides.loc[key], 92, 97) for key in MAIN_KEYS),
        *(_coverage_row(f"Coverage, {third}", scores.loc[third, POOLED], 90, 100) for third in THIRDS),
        Row("Interval score ÷ the best constant width's", f"{score:.3f}", "≤ 0.85", score <= 0.85),
        Row(
            "Error with good, thin and no support ÷ the mean error",
            ", ".join(f"{ratio:.2f}" for ratio in relative),
            "rising",
            relative == sorted(relative),
        ),
    ]


def run() -> list[Row]:
    run_jobs(accuracy.jobs(Run.chosen(), RUNS))
    tables = accuracy.parts(Run.chosen(), RUNS)["accuracy"].tables
    return _error_rows(tables["errors"]) + _interval_rows(tables["coverage"])
