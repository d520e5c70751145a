"""`engine.predict`, and the steps that the commands and pages share with it."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from engine.bundle import Bundle, load_bundle
from engine.chemistry.composition import Basis, Compositions, check_basis
from engine.data.tables.frames import GivenGlasses, frame_measurements, given_glasses
from engine.data.tables.table import MODEL_COLUMN
from engine.errors import GlassRefused, MeasurementWarning
from engine.models.corrected import Measured, correct
from engine.models.protocol import DEFAULT_MODEL, Model, Support
from engine.models.review import doubt_messages
from engine.properties import choose_properties

Measurements: TypeAlias = pd.DataFrame | Measured  # or `Table.measurements()`

_GLASSES_AT_ONCE = 20_000
_MOST_DOUBTS = 50
_SUPPORT_LABELS = pd.CategoricalDtype([level.label for level in Support], ordered=True)


def resolve_bundle(bundle: Bundle | Path | str | None) -> Bundle:
    return bundle if isinstance(bundle, Bundle) else load_bundle(None if bundle is None else Path(bundle))


def resolve_model(
    model: str, bundle: Bundle | Path | str | None, measurements: Measurements | None, basis: Basis
) -> Model:
    """The bundle's model of this name, corrected by the measurements if there are any."""
    chosen = resolve_bundle(bundle).model(model)
    if measurements is None:
        return chosen
    if not isinstance(measurements, tuple):
        measurements = frame_measurements(measurements, basis)
    corrected = correct(chosen, *measurements)
    if doubts := doubt_messages(corrected.review):
        more = [f"{len(doubts) - _MOST_DOUBTS:,} more are doubtful."] * (len(doubts) > _MOST_DOUBTS)
        lines = ["Check these measurements:", *doubts[:_MOST_DOUBTS], *more]
        warnings.warn("\n  ".join(lines), MeasurementWarning, stacklevel=3)
    return corrected


def prediction_frame(model: Model, glasses: Compositions, keys: Sequence[str]) -> pd.DataFrame:
    """`<key>_pred`, `_low`, `_high` and `_support` for each key, then `glass_nearby`; a row per glass.

    A model that may leave a property empty adds `<key>_reason`.
    """
    numbers = np.empty((len(keys), 3, len(glasses)))
    support = np.empty((len(keys), len(glasses)), dtype=np.int8)
    nearby = np.empty(len(glasses), dtype=bool)
    reasons: dict[str, np.ndarray] = defaultdict(lambda: np.full(len(glasses), "", object))
    refused: dict[int, str] = {}
    for start in range(0, len(glasses), _GLASSES_AT_ONCE):
        rows = slice(start, start + _GLASSES_AT_ONCE)
        try:
            prediction = model.predict(glasses.take(rows), keys)
        except GlassRefused as refusal:
            refused |= dict.fromkeys((start + row for row in refusal.rows), str(refusal))
            continue
        for key, own in prediction.reasons.items():
            reasons[key][rows] = own
        nearby[rows] = prediction.glass_nearby
        for at, key in enumerate(keys):
            estimate = prediction.estimates[key]
            numbers[at][:, rows] = estimate.value, estimate.low, estimate.high
            support[at, rows] = estimate.support
    if refused:
        raise GlassRefused(refused[min(refused)], sorted(refused))

    columns: dict[str, object] = {}
    for at, key in enumerate(keys):
        columns |= dict(zip((f"{key}_pred", f"{key}_low", f"{key}_high"), numbers[at], strict=True))
        columns[f"{key}_support"] = pd.Categorical.from_codes(
            support[at], dtype=_SUPPORT_LABELS, validate=False
        )
        if key in reasons:
            columns[f"{key}_reason"] = pd.Categorical(reasons[key])
    return pd.DataFrame(columns | {"glass_nearby": nearby}, copy=False)


def with_model_name(results: pd.DataFrame, model: str, corrected: bool = False) -> pd.DataFrame:
    """For a file, which must say so when its numbers are not the default model's alone."""
    name = f"{model}, corrected with measurements" if corrected else model
    return results if name in ("", DEFAULT_MODEL) else results.assign(**{MODEL_COLUMN: name})


def predict(
    glasses: GivenGlasses,
    *,
    basis: Basis,
    model: str = DEFAULT_MODEL,
    properties: str | Iterable[str] | None = None,
    measurements: Measurements | None = None,
    bundle: Bundle | Path | str | None = None,
) -> pd.DataFrame:
    """Predict the properties of glasses, each with a 95% interval for a new measurement.

    Args:
        glasses: A formula such as "75SiO2-25Na2O", a dict, or a DataFrame with a column per component.
            Amounts are parts, in any total.
        basis: "mol" or "wt".
        model: The name of a model in the bundle: "atlas", "kiss-gp" or, for binary glasses, "informed".
        properties: Keys, or "all". By default, those of the nine main ones that the model has.
        measurements: Your own glasses in the same basis, with measured `<key>` columns, to correct "atlas".
        bundle: A bundle's folder, in place of the shipped one.

    Returns:
        A row per glass, in the given order and with the given index: `<key>_pred`, `<key>_low`, `<key>_high`
        and `<key>_support` (good, thin or none) for each property, and `glass_nearby`.
        Where a model has no value for a property, the numbers are NaN and `<key>_reason` says why.

    Raises:
        InputError: Names the row, column or option that cannot be used, or a glass that the model refuses.

    Warns:
        MeasurementWarning: Names each measured value that looks like a typo or a unit slip.
    """
    check_basis(basis)
    compositions, index = given_glasses(glasses, basis)
    chosen = resolve_model(model, bundle, measurements, basis)
    keys = choose_properties(properties, chosen.keys)
    try:
        return prediction_frame(chosen, compositions, keys).set_axis(index)
    except GlassRefused as refusal:
        if not isinstance(glasses, pd.DataFrame):
            raise
        more = f" (and {len(refusal.rows) - 1:,} more)" * (len(refusal.rows) > 1)
        raise GlassRefused(f"Row {index[refusal.rows[0]]}{more}: {refusal}", refusal.rows) from None
