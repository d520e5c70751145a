import zlib

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from engine.chemistry.composition import Compositions
from engine.data.cleaning import (
    DISTINCT,
    KNOWN_COMPOSITION,
    MERGE_DUPLICATES,
    PHYSICAL_RANGE,
    apply_steps,
    clean,
)
from engine.data.families import glass_families
from engine.data.glasses import Glasses, load_sciglass
from engine.data.splits import composition_texts, is_test, is_validation, source_folds
from engine.data.team import with_team_tables
from engine.data.training_steps import TRAINING_ONLY
from engine.models.slips import BASIS_SLIP, DISSENT, UNIT_SLIP, slip_steps


def glasses_of(*rows):
    """Each row is a composition in mol% and its record."""
    amounts = pd.DataFrame([composition for composition, _ in rows]).fillna(0)
    records = pd.DataFrame([{"author": "A", "year": 2000, "unspecified": 0} | record for _, record in rows])
    records = records.reindex(columns=load_sciglass().records.columns)
    return Glasses(tuple(amounts), sparse.csr_array(amounts.div(amounts.sum(axis=1), axis=0)), records)


def test_each_step_records_what_it_removed():
    glasses = glasses_of(
        ({"Na2O": 50, "P2O5": 50}, {"year": 1990, "tg": 290, "density": 4122}),
        ({"NaPO3": 100}, {"author": "B", "year": 1960, "tg": 270}),
        ({"NaPO3": 100}, {"year": 2010, "tg": 400, "density": 2.5}),
        ({"SiO2": 100}, {"unspecified": 7, "tg": 600}),
    )
    cleaned = clean(glasses, DISTINCT, ["tg", "density"])

    assert cleaned.glasses.sources().tolist() == ["B|1960"]
    assert cleaned.glasses.records[["tg", "density", "copies"]].iloc[0].tolist() == [290, 2.5, 3]
    assert set(cleaned.removed.itertuples(index=False, name=None)) == {
        (KNOWN_COMPOSITION.name, "tg", 3),
        (PHYSICAL_RANGE.name, "density", 0),
        (MERGE_DUPLICATES.name, "tg", 0),
        (MERGE_DUPLICATES.name, "tg", 2),
        (MERGE_DUPLICATES.name, "density", 2),
    }
    tg = cleaned.counts[cleaned.counts["property"] == "tg"]
    assert (tg["samples"].tolist(), tg["compounds"].tolist()) == ([4, 3, 3, 1], [4, 3, 3, 1])


def test_expansions_are_restated_by_the_ratio_on_glasses_with_both_ranges():
    glasses = glasses_of(
        ({"SiO2": 70, "Na2O": 30}, {"cte": 10, "cte_160": 10, "cte_55": 9}),
        ({"SiO2": 80, "Na2O": 20}, {"cte": 4.5, "cte_55": 4.5}),
        ({"SiO2": 75, "Na2O": 25}, {"cte": 7}),
    )
    assert apply_steps(glasses, TRAINING_ONLY).records["cte"].tolist() == pytest.approx([10, 5, 7])


def test_a_lone_record_of_a_pure_oxide_is_no_evidence_of_a_glass():
    borates = [({"B2O3": 100}, {"author": author, "tg": 260}) for author in "ABC"]
    glasses = glasses_of(({"MgO": 100}, {"tg": 700, "liquidus": 2800}), *borates)
    records = apply_steps(glasses, TRAINING_ONLY).records
    assert records["tg"].isna().tolist() == [True, False, False, False]
    assert records.at[0, "liquidus"] == 2800


def test_slips_are_told_apart_by_what_explains_them():
    def true_tg(glasses):
        return 700 - 6 * glasses.compositions().percent("mol")[:, 1]

    lead = [{"SiO2": 100 - share, "PbO": share} for share in (50, 55, 60)]
    as_wt = [Compositions.from_mapping(glass, "wt").mapping("mol")["PbO"] for glass in lead]
    right = [700 - 6 * glass["PbO"] for glass in lead]
    told = {
        "right": np.add(right, 10),
        "kelvin": np.add(right, 273),
        "weight": [700 - 6 * share for share in as_wt],
        "wild": np.add(right, 700),
    }
    glasses = glasses_of(
        *(
            (glass, {"author": author, "tg": tg})
            for author in told
            for glass, tg in zip(lead, told[author], strict=True)
        )
    )
    same = pd.DataFrame({"tg": 0.06}, glasses.records.index)
    steps = slip_steps(
        glasses, lambda asked: pd.DataFrame({"tg": np.log(true_tg(asked) + 273.15)}), same, same
    )

    removed = clean(glasses, steps, ["tg"]).removed
    authors = glasses.records["author"][removed["record"]]
    assert dict(zip(authors, removed["step"], strict=True)) == {
        "kelvin": UNIT_SLIP,
        "weight": BASIS_SLIP,
        "wild": DISSENT,
    }


def test_splits_follow_the_hash_and_keep_sources_whole():
    glasses = load_sciglass().take(np.arange(0, 400_000, 40))
    sources, test = glasses.sources(), is_test(glasses, "new-publication")
    assert test.tolist() == [zlib.crc32(source.encode()) % 5 == 0 for source in sources]
    assert not (test & is_validation(glasses, "new-publication")).any()
    assert pd.Series(source_folds(glasses, 5)).groupby(sources.to_numpy()).nunique().max() == 1
    assert (
        pd.Series(is_test(glasses, "random")).groupby(composition_texts(glasses).to_numpy()).nunique().max()
        == 1
    )
    assert is_test(glasses, "random").mean() == pytest.approx(0.2, abs=0.03)


def test_families():
    expected = {
        "Silicate": {"SiO2": 75, "Na2O": 25},
        "Borosilicate": {"SiO2": 83, "B2O3": 12, "Na2O": 5},
        "Tellurite": {"TeO2": 80, "ZnO": 20},
        "Other oxide": {"CaO": 64, "Al2O3": 36},
        "Halide": {"ZrF4": 60, "BaF2": 40},
        "Chalcogenide": {"Ge": 20, "Te": 80},
    }
    assert glass_families(glasses_of(*((glass, {}) for glass in expected.values()))).tolist() == list(
        expected
    )


def test_a_teams_table_joins_sciglass_and_passes_the_same_cleaning():
    sciglass = glasses_of(({"SiO2": 75, "Na2O": 25}, {"tg": 470}))
    table = Compositions.from_amounts(["Cs2O", "SiO2"], [[10, 90], [20, 80]], "mol")
    merged = apply_steps(with_team_tables(sciglass, [(table, pd.DataFrame({"tg": [540, 5400]}))]), DISTINCT)
    assert merged.records["tg"].tolist() == [470, 540]
    assert merged.compositions().mapping("mol", 1) == pytest.approx({"SiO2": 90, "Na2O": 0, "Cs2O": 10})
