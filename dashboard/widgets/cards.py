"""One glass's predicted properties: large cards for the main ones, a compact list for the rest."""

from collections.abc import Sequence

from dashboard.formatting import formula_text, number, reading
from dashboard.link import Workspace
from dashboard.widgets.markup import Markup, tag
from engine.chemistry.notation import subscripted
from engine.models.protocol import Prediction, Support
from engine.properties import PROPERTIES

_SUPPORT_WORDS = {Support.GOOD: "good support", Support.THIN: "thin support", Support.NONE: "no support"}
_SUPPORT_MEANINGS = {
    Support.GOOD: "Training glasses with this property lie close by.",
    Support.THIN: "The nearest training glasses with this property lie some way off.",
    Support.NONE: "No training glass with this property lies near. The number is a guess.",
}
_NO_GLASS = "No similar composition was measured as a solid glass. Take these numbers as guesses."


def _card(key: str, prediction: Prediction, pinned: Prediction | None) -> Markup:
    row, estimate = PROPERTIES[key], prediction.estimates[key]
    shown, support = reading(key, estimate), Support(estimate.support[0])
    words, meaning = _SUPPORT_WORDS[support], _SUPPORT_MEANINGS[support]
    if not prediction.glass_nearby[0]:
        support, words, meaning = Support.NONE, "no glass nearby", _NO_GLASS
    interval = tag("p", shown.interval, css="interval", title="95% interval for a new measurement")
    kind = "card" if prediction.grounded(key)[0] else "card guess"
    if reason := subscripted(estimate.reason()):
        interval, kind, words, meaning = tag("p", reason, css="interval"), "card gap", "no value", reason
    difference = ""
    if pinned is not None:
        change = number(
            estimate.value[0] - pinned.estimates[key].value[0], max(shown.decimals, 0), signed=True
        )
        css = "difference" if pinned.grounded(key)[0] else "difference guess"
        explained = pinned.estimates[key].reason() or "Difference from the pinned glass"
        difference = tag("span", f"Δ {change}", css=css, title=explained)
    return tag(
        "section",
        tag("h3", row.label, "*" if row.note else "", title=row.note),
        tag("p", tag("b", shown.value, css="value"), " ", tag("span", row.unit, css="unit"), css="reading"),
        interval,
        tag("p", words, css=f"support {support.label}", title=meaning),
        difference,
        css=kind,
        data_property=key,
    )


def property_cards(
    keys: Sequence[str], prediction: Prediction, pinned: Prediction | None, css: str
) -> Markup:
    return tag("div", (_card(key, prediction, pinned) for key in keys), css=css)


def main_cards(
    workspace: Workspace, keys: Sequence[str], prediction: Prediction, pinned: Prediction | None, caution: str
) -> Markup:
    """The glass's name above its cards. The line between them is always there, so nothing jumps in a drag."""
    basis = workspace.basis
    has_values = not all(prediction.estimates[key].reason() for key in keys)
    caution = (caution or ("" if prediction.glass_nearby[0] else _NO_GLASS)) * has_values
    if caution:
        remark = tag("p", caution, css="remark caution")
    elif workspace.pinned is not None:
        remark = tag(
            "p", f"With 95% intervals, and Δ from {formula_text(workspace.pinned, basis)}", css="remark"
        )
    else:
        remark = tag("p", "Predicted values, with 95% intervals for a new measurement", css="remark")
    name = formula_text(workspace.glass, basis)
    heading = tag("h2", tag("span", name, title=name), tag("small", f"{basis}%"))
    return tag("div", heading, remark, property_cards(keys, prediction, pinned, "cards"), css="headline")
