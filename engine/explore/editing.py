"""Changes to one glass, given as percentages by component, that keep its total at 100."""

from collections.abc import Collection, Mapping

from engine.chemistry.composition import Basis, Compositions
from engine.errors import InputError

MOST_COMPONENTS = 40


def single_glass(glasses: Compositions, row: int, basis: Basis = "mol") -> Compositions:
    """One of a table's glasses without the others' components, the largest in this basis first."""
    amounts = sorted(glasses.mapping(basis, row).items(), key=lambda item: -item[1])
    return Compositions.from_mapping({name: amount for name, amount in amounts if amount}, basis)


def with_amount(
    amounts: Mapping[str, float], component: str, amount: float, locked: Collection[str] = ()
) -> dict[str, float]:
    """Set one amount, as far as the locked ones leave room. The others keep their proportions."""
    if not 0 <= amount <= 100:
        raise InputError(f"{component} must be 0–100%, got {amount:g}.")
    free = [name for name in amounts if name != component and name not in locked]
    room = amounts.get(component, 0.0) + sum(amounts[name] for name in free)
    if not free:
        raise InputError(f"Nothing can make room for a change in {component}: add or unlock a component.")
    amount = min(amount, room)
    weights = {name: amounts[name] for name in free}
    if not any(weights.values()):
        weights = dict.fromkeys(free, 1.0)
    scale = (room - amount) / sum(weights.values())
    return {**amounts, **{name: weight * scale for name, weight in weights.items()}, component: amount}


def without(amounts: Mapping[str, float], component: str, locked: Collection[str] = ()) -> dict[str, float]:
    """Remove a component. The unlocked others take its place."""
    if list(amounts) == [component]:
        raise InputError(f"Without {component} the composition would be empty. Add another component first.")
    emptied = with_amount(amounts, component, 0, locked) if amounts.get(component) else amounts
    return {name: amount for name, amount in emptied.items() if name != component}
