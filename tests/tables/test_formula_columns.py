"""Files with a column of formulas."""

import pytest

from engine.data.tables.reading import read_table
from engine.errors import InputError
from tests.tables.samples import exported, glasses, near


def test_a_column_of_formulas_refuses_by_row():
    rows = ["75SiO2-25Na20", "75SiO2-25Na2O", "70SiO2-18Na2O", "50SiO2-50SiO2", "SiO2", "(Na2O)25(SiO2)75"]
    table = read_table("\n".join(["glass", *rows]))
    assert table.account.basis == "mol"
    assert glasses(table, "mol") == near({"SiO2": 75, "Na2O": 25}, {"SiO2": 100}, {"SiO2": 75, "Na2O": 25})
    assert [cause in table.refused[row] for row, cause in {0: "Na2O", 2: "88", 3: "twice"}.items()] == [
        True
    ] * 3


def test_a_headed_column_of_formulas_needs_no_mixture():
    assert glasses(read_table("name,formula\na,SiO2\nb,B2O3\n")) == near({"SiO2": 100}, {"B2O3": 100})
    assert "Did you mean Na2O" in read_table("composition,name\n75SiO2-25Na20,a\n").refused[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("composition,Er2O3 (mol%)\n70TeO2-30ZnO,1\n", "part under 'Er2O3"),
        ("composition,Er2O3 (mol%),Yb2O3 (mol%)\n70TeO2-30ZnO,1,2\n", "part under 'Er2O3"),
        ("TeO2,ZnO,Er3+ (mol%)\n70,29,1\n", "Give it as Er2O3"),
        ("TeO2,ZnO,Bi3+ (mol%)\n70,29,1\n", "Bi2O3"),
    ],
)
def test_a_dopant_is_never_lost(text, cause):
    with pytest.raises(InputError, match=cause):
        read_table(text, basis="mol")


def test_a_compound_among_weight_percentages_counts_moles():
    table = read_table("Composition (wt%)\n80SiO2-20Na2O\nNa2O·4SiO2\n")
    assert glasses(table) == near({"SiO2": 80, "Na2O": 20}, {"SiO2": 79.50, "Na2O": 20.50})


def test_a_column_that_repeats_part_of_the_formulas_is_exported_once():
    table = read_table("composition,Er2O3 (mol%)\n99TeO2-1Er2O3,1\n")
    assert glasses(read_table(exported(table)), "mol") == near({"TeO2": 99, "Er2O3": 1})
