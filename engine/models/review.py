"""Checks a team's measurements against the model and against each other."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from engine.models.atlas import Reading
from engine.models.physics import scaled_properties
from engine.models.residuals import Process
from engine.properties import PROPERTIES, Property, unit_slips

# Misses are in half-widths of the uncorrected 95% interval.
_ODD = 1.0
_WILD = 2.0


def review_measurements(
    values: pd.DataFrame,
    reading: Reading,
    covariance: np.ndarray,
    process_at: Callable[[tuple[int, ...]], Process],
) -> tuple[pd.DataFrame, np.ndarray]:
    """The review, and the residuals to learn from, which are NaN for a value that is left out.

    The review has a row per value: `row`, `glass` (its name), `property`, `measured`, `before` with its `low`
    and `high`, `after` (corrected by the other glasses alone), `doubt` (empty for most) and `used`.
    """
    centres = scaled_properties(reading.latents, reading.keys)
    estimates = reading.prediction().estimates
    residuals, parts = np.full(values.shape, np.nan), []
    for column, key in enumerate(reading.keys):
        row, rows = PROPERTIES[key], np.flatnonzero(values[key].notna())
        measured, centre = values[key].to_numpy(float)[rows], centres[rows, column]
        residual = row.to_scale(measured) - centre
        own_covariance, width = covariance[np.ix_(rows, rows)], reading.half_widths[rows, column]
        doubts = _unit_doubts(row, measured, centre, width)
        used = doubts == ""
        used[used] = _agreeing(residual[used], width[used], own_covariance[np.ix_(used, used)])

        if used.mean() < 0.5:  # the column may hold another quantity, so a doubtful value gets no benefit
            used &= np.abs(residual) <= _ODD * width
        process = process_at(tuple(rows[used]))
        shift = (own_covariance[:, used] @ process.weights(residual[used, None]))[:, 0]
        shift[used] = residual[used] - process.left_out(residual[used, None])[:, 0]
        odd = np.minimum(np.abs(residual), np.abs(residual - shift)) > _ODD * width
        doubts[(doubts == "") & (odd | ~used)] = (
            "looks like a typo, far from the model and your other glasses"
        )
        residuals[rows[used], column] = residual[used]
        estimate = estimates[key]
        parts.append(
            pd.DataFrame({"row": rows, "glass": values.index[rows].astype(str), "property": key})
            .assign(measured=measured, before=estimate.value[rows])
            .assign(low=estimate.low[rows], high=estimate.high[rows], after=row.from_scale(centre + shift))
            .assign(doubt=doubts, used=used)
        )
    return pd.concat(parts, ignore_index=True), residuals


def _unit_doubts(row: Property, measured: np.ndarray, centre: np.ndarray, width: np.ndarray) -> np.ndarray:
    """For each value that is wild as given and fits in another unit, that unit."""
    doubts = np.full(len(measured), "", dtype=object)
    wild = np.abs(row.to_scale(measured) - centre) > _WILD * width
    for slip, mended in unit_slips(row, measured).items():
        doubts[wild & (np.abs(row.to_scale(mended) - centre) < 0.7 * width)] = f"looks {slip}"
    return doubts


def _agreeing(residual: np.ndarray, width: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """Leave out, worst first, each wild value that the other glasses do not bear out."""
    kept = np.ones(len(residual), bool)
    if not (np.abs(residual) > _WILD * width).any():
        return kept
    precision = Process.at(covariance).weights(np.eye(len(residual)))
    while kept.sum() > 1:  # a lone value has nothing to disagree with
        weights, diagonal = precision @ residual, np.where(kept, precision.diagonal(), 1)
        wild = kept & (np.minimum(np.abs(residual), np.abs(weights / diagonal)) > _WILD * width)
        if not wild.any():
            break
        worst = np.argmax(wild * np.abs(residual) / width)
        kept[worst] = False
        precision -= np.outer(precision[worst], precision[worst]) / precision[worst, worst]
    return kept


def error_summary(review: pd.DataFrame) -> pd.DataFrame:
    """By property: how many values are `used`, and their mean absolute error `before` and `after`."""
    errors = review[["before", "after"]].sub(review["measured"], axis=0).abs().mask(~review["used"], axis=0)
    by_property = errors.groupby(review["property"], sort=False)
    return pd.concat([by_property["before"].count().rename("used"), by_property.mean()], axis=1)


def doubt_messages(review: pd.DataFrame) -> list[str]:
    """One line for each doubtful value, those that are left out first."""
    lines = []
    for item in review[review["doubt"] != ""].sort_values(["used", "row"], kind="stable").to_dict("records"):
        row = PROPERTIES[item["property"]]
        value = f"{item['measured']:g} {row.unit}".strip()
        fate = "It is still used" if item["used"] else "It is left out"
        lines.append(
            f"{item['glass']}: {row.label} {value} {item['doubt']} "
            f"(predicted {item['before']:.{row.digits}f}). {fate}."
        )
    return lines
