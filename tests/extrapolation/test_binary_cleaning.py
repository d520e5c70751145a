import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from engine.data.binary_steps import record_steps, thinning_steps
from engine.data.cleaning import clean
from engine.data.glasses import Glasses
from engine.models.element_vectors import KEPT, descriptor_fates, element_vectors
from engine.studies.extrapolation import with_gains
from engine.studies.extrapolation_published import published_counts, published_errors

EXTREMES, DUPLICATES, RARE, SVM, GP = thinning_steps("tg")


def table(*rows, unspecified=0.0):
    """From (amounts, Tg) pairs."""
    amounts = pd.DataFrame([amounts for amounts, _ in rows]).fillna(0)
    moles = sparse.csr_array(amounts.div(amounts.sum(axis=1), axis=0).to_numpy())
    records = pd.DataFrame({"tg": [float(value) for _, value in rows], "unspecified": unspecified})
    return Glasses(tuple(amounts.columns), moles, records)


def borate(percent, oxide="K2O"):
    return {oxide: percent, "B2O3": 100 - percent}


def test_each_unfit_record_falls_at_its_own_step():
    glasses = table(
        (borate(20), 400),
        (borate(20, "KF"), 400),
        ({"Ag2O": 10, "Te": 90}, 400),
        (borate(21), 400),
        ({"B2O3": 100}, 260),
        (borate(20) | {"SiO2": 0.01}, 400),
        (borate(22), 49),
        (borate(23), 50),
        (borate(24), np.nan),
        unspecified=[0, 0, 0, 0.5, 0, 0, 0, 0, 0],
    )
    cleaned = clean(glasses, record_steps("tg"), ["tg"])
    assert cleaned.glasses.records.index.tolist() == [0, 7]
    assert cleaned.removed.groupby("step", sort=False)["record"].agg(list).tolist() == [
        [1, 2],
        [3],
        [4, 5],
        [6],
    ]


def test_duplicates_give_the_median_of_their_distinct_values_or_nothing():
    agreeing = [(borate(20), value) for value in (400, 400, 400, 402, 409)]
    at_the_threshold = [(borate(30), value) for value in (420, 430)]
    merged = DUPLICATES.apply(
        table(*agreeing, *at_the_threshold, (borate(20, "Li2O"), 480), (borate(20.01), 300))
    )
    assert merged.records["tg"].to_dict() == {0: 402, 7: 480, 8: 300}


def test_dropping_a_rare_compound_can_make_its_partner_rare():
    common = [(borate(10 + n / 10), 400) for n in range(147)]
    rows = [({"Nb2O5": 10, "TeO2": 90}, 350), (borate(50, "TeO2"), 350), *common]
    assert RARE.apply(table(*rows)).records.index.tolist() == list(range(2, 149))


def test_the_outlier_steps_find_what_lies_apart():
    line = [(borate(x), 300 + 5 * x + (-1) ** n / 2) for n, x in enumerate(np.linspace(1, 40, 99))]
    assert EXTREMES.apply(table(*line)).records.index.tolist() == list(range(1, 98))
    # Usual for the table, but not for its composition. Two lithium glasses are too few to judge.
    kept = GP.apply(table(*line, (borate(5.1), 480), (borate(5, "Li2O"), 480), (borate(6, "Li2O"), 300)))
    assert set(range(102)) - set(kept.records.index) == {99}


def test_the_svm_drops_a_lone_glass_in_whatever_order_the_glasses_come():
    rng = np.random.default_rng(0)
    rows = [(borate(x), 300 + 5 * x + rng.normal(0, 10)) for x in rng.uniform(1, 40, 700)]
    rows.append((borate(20), 900))
    forwards, backwards = (set(SVM.apply(table(*order)).records["tg"]) for order in (rows, rows[::-1]))
    assert forwards == backwards
    assert 900 not in forwards
    assert len(forwards) >= 0.99 * len(rows)


def test_element_properties_are_complete_and_not_correlated():
    elements = "Al B Ba Bi Ca Co Cs Ge K Li Mg Mo Na Nb O P Pb Si Sr Te Ti V Zn".split()  # noqa: SIM905
    fates, vectors = descriptor_fates(elements), element_vectors(elements)
    assert len(fates) == 36
    assert fates["Atomic weight"] == "Follows Atomic number"
    assert fates["Electron affinity"] == "Missing for Mg, Zn"
    assert (
        fates["Electronegativity (Allen)"]
        == KEPT
        != descriptor_fates([*elements, "Tl"])["Electronegativity (Allen)"]
    )
    assert np.abs(np.triu(vectors.corr(), 1)).max() <= 0.95
    np.testing.assert_allclose(vectors.std(ddof=0), 1)
    assert vectors["Atomic volume"].idxmax() == "Cs"  # not O, as it would be by the gas's density


@pytest.mark.parametrize(
    ("key", "left", "gains"),
    [
        ("tg", (2178, 32), (27, 30, 30)),
        ("youngs_modulus", (632, 23), (53, 59, 26)),
        ("shear_modulus", (719, 24), (52, 54, 52)),
    ],
)
def test_the_published_tables_add_up_to_the_papers_own_totals(key, left, gains):
    assert tuple(counts[-1] for counts in published_counts(key).values()) == left
    errors = with_gains(published_errors().assign(held_out="Na", systems="borates"))
    informed = errors.set_index(["property", "model"]).loc[(key, "informed")]
    assert tuple(round(100 * informed[f"{name}_gain"]) for name in ("rmse", "mae", "max")) == gains
