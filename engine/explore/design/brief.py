"""What the user needs: targets, objectives, and the compositions that may meet them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from engine.chemistry.composition import Compositions
from engine.errors import InputError
from engine.explore.design.limits import Range, listed, read_property
from engine.explore.design.space import Space
from engine.properties import PROPERTIES

MOST_OBJECTIVES = 2


@dataclass(frozen=True, eq=False)
class Brief:
    targets: Mapping[str, Range]
    objectives: Mapping[str, int]  # 1 to maximise, -1 to minimise
    space: Space

    def __post_init__(self) -> None:
        if not self.keys:
            raise InputError("Give a target, such as tg<=600, or a property to maximise or minimise.")
        if len(self.objectives) > MOST_OBJECTIVES:
            raise InputError(
                f"At most {MOST_OBJECTIVES} properties can be maximised or minimised, "
                f"got {', '.join(self.objectives)}. Give the others limits."
            )
        for key, span in self.targets.items():
            if span == Range():
                raise InputError(
                    f"The target {key} has no limit. Write it like {key}>=LOW or {key}=LOW:HIGH."
                )
            if span.low == span.high:
                raise InputError(
                    f"No glass has a {key} of exactly {span.low:g}. Give a range: {key}=LOW:HIGH."
                )

    @property
    def keys(self) -> tuple[str, ...]:
        """The targets' properties first, then the objectives'."""
        return tuple(dict.fromkeys((*self.targets, *self.objectives)))

    @property
    def start(self) -> Compositions | None:
        """The glass to stay close to, without what is banned."""
        return None if self.space.centre is None else self.space.glasses(self.space.centre[None])

    def __str__(self) -> str:
        aims = (
            f"{'highest' if sign > 0 else 'lowest'} {PROPERTIES[key].label}"
            for key, sign in self.objectives.items()
        )
        return "; ".join([*(target_text(*target) for target in self.targets.items()), *aims])


def target_text(key: str, span: Range) -> str:
    """Such as `Density at most 4.5 g/cm³`."""
    return f"{PROPERTIES[key].label} {span} {PROPERTIES[key].unit}".strip()


def read_objectives(
    maximise: str | Iterable[str] | None, minimise: str | Iterable[str] | None
) -> dict[str, int]:
    objectives: dict[str, int] = {}
    for sign, names in ((1, maximise), (-1, minimise)):
        for key, _ in map(read_property, listed(names)):
            if objectives.setdefault(key, sign) != sign:
                raise InputError(f"{key} cannot be both maximised and minimised.")
    return objectives
