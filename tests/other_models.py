"""A glass for which the shipped `kiss-gp` has some properties and not others."""

from functools import cache

from engine.bundle import load_bundle


@cache
def partly_answered():
    """Its formula, the component that matters, a property with a value, and one without."""
    selection = load_bundle().table("uncertainty.selection")
    kept = selection[selection["kept"]].groupby("property")["component"].agg(set)
    silicate = [key for key, own in kept.items() if {"SiO2", "Na2O"} <= own]
    answered, empty = (pick(silicate, key=lambda key: len(kept[key])) for pick in (max, min))
    component = min(name for name in kept[answered] - kept[empty] if name.endswith("O3"))
    return f"70SiO2-25Na2O-5{component}", component, answered, empty
