import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.chemistry.composition import Compositions
from engine.chemistry.elements import element_symbols
from engine.chemistry.notation import read_component, read_formula, subscripted, write_formula
from engine.chemistry.valences import simple_compounds
from engine.errors import InputError

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
glasses = st.dictionaries(
    st.sampled_from([*simple_compounds(), *element_symbols(), "Ba(PO3)2", "GeTe4.3"]),
    st.floats(1e-9, 1e4),
    min_size=1,
    max_size=12,
)


def percent(text):
    amounts, _ = read_formula(text)
    return Compositions.from_mapping(amounts, "mol").mapping("mol")


# fmt: off
@pytest.mark.parametrize("text", [
    "75SiO2-25Na2O", "75 SiO2, 25 Na2O", "75SiO2,25Na2O", "75SiO2 25Na2O", "75SiO2 + 25Na2O",
    "75SiO₂–25Na₂O", "75SiO2 − 25Na2O", "75SiO2—25Na2O", "75SiO₂25Na₂O", "75SiO2.25Na2O", "75SiO2/25Na2O",
    "SiO2 75 Na2O 25", "SiO2: 75; Na2O: 25", "SiO2=75, Na2O=25", "SiO2-75, Na2O-25", "SiO2 (75), Na2O (25)",
    "SiO2\t75\nNa2O\t25\n", "SiO2 Na2O\n75 25", "SiO2:Na2O = 3:1", "75% SiO2, 25% Na2O", "75sio2-25NA2O",
    "0.75SiO2·0.25Na2O", "0.75SiO2.0.25Na2O", ".75SiO2-.25Na2O", "0,75SiO2-0,25Na2O", "SiO2 75,0, Na2O 25,0",
    "(Na2O)25(SiO2)75", "(Na2O)0.25–(SiO2)0.75", "25(Na2O)·75(SiO2)", "[75SiO2-25Na2O]", "Na2O·3SiO2",
    "Na2O*3SiO2", "Na2O.3SiO2", "Na2O-3SiO2", "75SiO$_2$-25Na$_{2}$O", "75SiO<sub>2</sub>-25Na<sub>2</sub>O",
    '{"SiO2": 75, "Na2O": 25}', "7.5e1SiO2-2.5e+1Na2O", "75 silica, 25 soda", "75\u00a0SiO2\u200b-25Nа2О",
    "50SiO2-50(50SiO2-50Na2O)",
])
def test_every_notation_gives_the_same_glass(text):
    assert percent(text) == pytest.approx({"SiO2": 75, "Na2O": 25})


@pytest.mark.parametrize(("text", "expected"), [
    ("80(0.7SiO2-0.3Na2O)-20CaO", {"SiO2": 56, "Na2O": 24, "CaO": 20}),
    ("0.8[70SiO2-30Na2O]-0.2CaO", {"SiO2": 56, "Na2O": 24, "CaO": 20}),
    ("Ge20Se80", {"Ge": 20, "Se": 80}),
    ("Ge20 Se80", {"Ge": 20, "Se": 80}),
    ("Ge22.5Se77.5", {"Ge": 22.5, "Se": 77.5}),
    ("Ge0.2Se0.8", {"Ge": 20, "Se": 80}),
    ("(Ge20Se80)90Ag10", {"Ge": 18, "Se": 72, "Ag": 10}),
    ("Ag20(GeSe2)80", {"Ag": 20, "GeSe2": 80}),
    ("As2Se3", {"As2Se3": 100}),
    ("60Ba(PO3)2-40AlF3", {"Ba(PO3)2": 60, "AlF3": 40}),
    ("50AlO1.5-50PO2.5", {"AlO1.5": 50, "PO2.5": 50}),
    ("74SiO2-25Na2O-Er2O3", {"SiO2": 74, "Na2O": 25, "Er2O3": 1}),
    ("CaO·SiO2", {"CaO": 50, "SiO2": 50}),
    ("SIO2", {"SiO2": 100}),
])
def test_groups_alloys_and_salts(text, expected):
    assert percent(text) == pytest.approx(expected)


@pytest.mark.parametrize(("text", "basis"), [
    ("75SiO2-25Na2O", None), ("75SiO2-25Na2O (wt%)", "wt"), ("wt.%: 75SiO2-25Na2O", "wt"),
    ("75 wt% SiO2, 25 wt% Na2O", "wt"), ("75SiO2-25Na2O, % by weight", "wt"), ("75SiO2-25Na2O Gew.-%", "wt"),
    ("75SiO2-25Na2O (in mol %)", "mol"), ("75mol%SiO2-25mol%Na2O", "mol"), ("75SiO2-25Na2O wt", "wt"),
    ("SiO2 75 Na2O 25 mass percent", "wt"), ("75SiO2-25Na2O (% w/w)", "wt"),
])
def test_a_stated_basis_is_found(text, basis):
    assert read_formula(text) == ({"SiO2": 75, "Na2O": 25}, basis)


@pytest.mark.parametrize(("text", "cause"), [
    ("75SiO2-25Na20", "Did you mean Na2O"), ("Na20·2SiO2", "Did you mean Na2O"), ("Na20", "mean Na2O"),
    ("Si02", "mean SiO2"), ("75Si02-25Na20", "mean SiO2"), ("B203", "mean B2O3"), ("AI2O3", "mean Al2O3"),
    ("A12O3", "mean Al2O3"), ("Mg0", "mean MgO"), ("NaO", "mean Na2O"), ("Al2O2", "mean Al2O3"),
    ("TlO2", "mean TiO2"), ("Ti2O", "mean Tl2O"), ("SiO2 80 K20", "mean K2O"), ("75SiO225Na2O", "known"),
    ("80SiO2-20R2O", "several oxides"), ("80SiO2-20MO", "several oxides"), ("RE2O3", "several oxides"),
    ("75SiO2-25Na2CO3", "raw material.*Na2O"), ("H3BO3", "raw material.*B2O3"), ("KNO3", "raw material.*K2O"),
    ("caco3", "raw material.*CaO"), ("Al(OH)3", "raw material.*Al2O3"), ("NH4H2PO4", "raw material.*P2O5"),
    ("Na2B4O7·10H2O", "raw material"), ("", "empty"), ("0SiO2-0Na2O", "all amounts are zero"),
    ("-5Na2O-80SiO2", "Na2O is negative"), ("80SiO2--5Na2O", "Na2O is negative"),
    ("SiO2 80 Na2O -5", "Na2O is negative"), ("SiO2 NaN", "NaN"), ("1e999SiO2", "finite"),
    ("Na2O-SiO2", "no amount"), ("75SiO2-Na2O", "no amount"), ("75SiO2-25", "pair up"),
    ("xNa2O-75SiO2", "in place of x"), ("50SiO2-25SiO2-25Na2O", "twice"), ("(75SiO2", "not closed"),
    ("80(Na2O·2SiO2)-20CaO", "two ways"), ("99 mol% SiO2 + 1 wt% Er2O3", "mixes"),
    ("70CaO-30Na 2 O", "spaces"), ("Na20-Si80", "mean Na2O"), ("SiO2 1,000 Na2O 200", "thousands"),
    ("(" * 9 + "SiO2" + ")" * 9, "nested"), ("1SiO2-" * 400, "2,000 characters"),
])
def test_a_refusal_names_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_formula(text)


@pytest.mark.parametrize("formula", [
    "BaF2", "GeS2", "Se", "Ge", "F", "SO3", "NaPO3", "Fe3O4", "Pr6O11", "Si3N4", "AgI", "ZnSO4", "CaMgSi2O6",
    "SiO2", "PbO", "CoO", "NiO", "SnO2", "Sb2O3", "Bi2O3", "Nb2O5", "Cs2O", "HfO2", "Yb2O3", "CsI", "PbS",
])
def test_components_are_read_in_any_letter_case(formula):
    assert {read_component(text) for text in (formula, formula.upper(), formula.lower())} == {formula}
# fmt: on


def test_rounding_keeps_a_trace():
    assert write_formula({"SiO2": 99.99991, "Er2O3": 0.00009, "CaO": 0}, 2) == "100SiO2-0.00009Er2O3-0CaO"


def test_subscripts_leave_amounts_alone():
    assert subscripted("72.5SiO2-27.5Al(PO3)3") == "72.5SiO₂-27.5Al(PO₃)₃"


@seeded
@given(glasses)
def test_a_written_formula_reads_back_exactly(amounts):
    text = write_formula(amounts)
    assert read_formula(text) == read_formula(subscripted(text)) == (amounts, None)


@seeded
@given(st.lists(st.sampled_from([*"()-·.,: 0125%e", "SiO2", "Na", "O", "Ge", "wt", "Se80"])).map("".join))
def test_any_text_is_read_or_refused(text):
    try:
        amounts, _ = read_formula(text)
    except InputError:
        return
    assert read_formula(write_formula(amounts))[0] == amounts


@seeded
@given(glasses)
def test_mol_and_wt_convert_there_and_back(amounts):
    glass = Compositions.from_mapping(amounts, "mol")
    again = Compositions.from_mapping(glass.mapping("wt"), "wt")
    assert again.moles == pytest.approx(glass.moles, rel=1e-9)


def test_worked_conversion_from_weight():
    glass = Compositions.from_mapping(read_formula("75SiO2-15Na2O-10CaO")[0], "wt")
    assert glass.percent("mol")[0] == pytest.approx([74.81, 14.50, 10.69], abs=0.005)


def test_a_compound_counts_moles_but_parts_have_no_basis():
    assert read_formula("Na2O·2SiO2")[1] == "mol"
    assert [read_formula(text)[1] for text in ("1Na2O-2SiO2", "99SiO2-Er2O3", "Ge20Se80")] == [None] * 3


def test_a_dopants_basis_is_not_the_hosts():
    with pytest.raises(InputError, match="Only the last amount"):
        read_formula("70TeO2-30ZnO + 1 wt% Er2O3")
    assert read_formula("99 wt% TeO2 + 1 wt% Er2O3") == ({"TeO2": 99, "Er2O3": 1}, "wt")
