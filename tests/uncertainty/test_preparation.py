import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from engine.data.glasses import Glasses, load_sciglass
from engine.data.sciglass_values import MEASURED
from engine.data.splits import is_test
from engine.data.uncertainty_steps import FOLDS, prepare, select_components, validation_folds

COMPONENTS = ("SiO2", "Na2O", "CaO", "NiO")


def glasses_of(percents, key, values, unspecified=0.0):
    records = pd.DataFrame(dict.fromkeys(MEASURED, np.nan) | {key: values, "unspecified": unspecified})
    return Glasses(COMPONENTS, sparse.csr_array(np.array(percents) / 100), records)


def series():
    """Densities linear in the composition. NiO adds the others' mean, so it explains nothing."""
    plain = np.array([[100 - soda - lime, soda, lime, 0] for soda in range(5, 30, 3) for lime in (0, 8, 16)])
    percents = np.vstack([plain, plain / 2 + [0, 0, 0, 50]])
    return percents.tolist(), (percents @ [0.022, 0.030, 0.037, 0.02456]).tolist()


def test_each_step_removes_what_the_paper_says():
    percents, values = series()
    extra = [
        ([60, 40, 0, 0], 2.50, 0),  # these three have the mean 2.55, and the third is 3.1% from it
        ([60, 40, 0, 0], 2.52, 0),
        ([60, 40, 0, 0], 2.63, 0),
        ([70, 10, 20, 0], 4.00, 0),
        ([75, 21, 4, 0], 2.43, 0.5),
    ]
    more, more_values, lumps = zip(*extra, strict=True)
    first = len(values)
    records = glasses_of([*percents, *more], "density", [*values, *more_values], [0] * first + [*lumps])
    account = prepare(records, "density").account

    removed = account.removed.groupby("step", sort=False)["record"].agg(list)
    with_nickel = list(range(first // 2, first))
    assert removed.index.tolist() == account.counts["step"].tolist()[-5:]
    assert removed.tolist() == [[first + 2], [first + 1], [first + 3], with_nickel, [first + 4]]
    assert account.glasses.records["density"][first] == pytest.approx(2.51)


def test_duplicate_temperatures_are_compared_in_kelvin():
    percents, densities = series()
    values = [*(400 * (np.array(densities) - 2.27)), 96, 104]  # 4% of 100 °C, but 1% of 373 K
    prepared = prepare(glasses_of([*percents, [60, 40, 0, 0], [60, 40, 0, 0]], "tg", values), "tg")
    assert prepared.account.glasses.records["tg"][len(percents)] == 100


def test_the_selection_stops_where_r2_stops_rising():
    percents, values = series()
    selection = select_components(glasses_of(percents, "density", values), "density")
    kept = selection[selection["kept"]]
    assert len(kept) == 3  # the fourth amount follows from the others
    assert kept["r2"].iloc[-1] == pytest.approx(1)
    assert kept["r2"].iloc[-2] < 0.99


def test_every_selected_component_has_a_glass_to_learn_from():
    prepared = prepare(load_sciglass(), "bulk_modulus")
    glasses = prepared.account.glasses
    learned = glasses.take(~is_test(glasses, "random")).compositions().components
    assert set(prepared.components) == set(learned) == set(glasses.compositions().components)


def test_test_glasses_have_no_say_in_the_order_of_components():
    records = load_sciglass()
    records = records.take(records.records["bulk_modulus"].between(20, 60).to_numpy())
    records = records.take(~records.records.duplicated("bulk_modulus").to_numpy())
    without = records.take(~is_test(records, "random"))
    pd.testing.assert_frame_equal(*(prepare(each, "bulk_modulus").selection for each in (records, without)))


def test_every_fold_splits_60_to_20_and_every_glass_is_validated():
    folds = validation_folds(800, seed=0)
    assert folds.shape == (FOLDS, 800)
    assert np.abs(folds.sum(axis=1) - 200).max() <= 1
    assert folds.any(axis=0).all()
