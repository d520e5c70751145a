"""The blind and informed networks of Maier et al., written once for torch (training) and NumPy (serving)."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from types import ModuleType

import numpy as np

from engine.models.network import Array

INFORMED = "informed"
BLIND = {f"blind-{depth}": depth for depth in (2, 4, 8, 16, 32)}
GROUPS = ("former", "non_former")
_INFORMED_HIDDEN = (32, 32, 32)

Stacks = dict[str, tuple[int, ...]]  # each ReLU network's widths, from input to output
RunStack = Callable[[str, Array], Array]  # a stack's name and its inputs, (n_members, n_rows, n_inputs)


def informed_stacks(n_inputs: int, n_formers: int, n_non_formers: int) -> Stacks:
    return {
        "former": (n_inputs, *_INFORMED_HIDDEN, n_formers),
        "non_former": (n_inputs, *_INFORMED_HIDDEN, n_non_formers),
        "property": (n_formers + n_non_formers, *_INFORMED_HIDDEN, 1),
    }


def blind_stacks(n_compounds: int, depth: int, n_parameters: int) -> Stacks:
    """The constant width that comes nearest to `n_parameters`."""
    choices = ({"property": (n_compounds, *[width] * (depth - 1), 1)} for width in range(1, 1000))
    return min(choices, key=lambda stacks: abs(parameter_count(stacks) - n_parameters))


def weight_shapes(stacks: Stacks) -> dict[str, tuple[int, int]]:
    """Every layer has a bias, except the one that gives the property."""
    shapes = {}
    for stack, widths in stacks.items():
        for layer, (n_in, n_out) in enumerate(pairwise(widths)):
            shapes[f"{stack}.{layer}.weight"] = (n_in, n_out)
            if stack != "property" or layer < len(widths) - 2:
                shapes[f"{stack}.{layer}.bias"] = (1, n_out)
    return shapes


def parameter_count(stacks: Stacks) -> int:
    return sum(n_in * n_out for n_in, n_out in weight_shapes(stacks).values())


def layers_of(weights: Mapping[str, Array], stack: str) -> list[tuple[Array, Array | None]]:
    """Each layer's weight and bias."""
    depth = sum(name.startswith(f"{stack}.") and name.endswith(".weight") for name in weights)
    return [(weights[f"{stack}.{n}.weight"], weights.get(f"{stack}.{n}.bias")) for n in range(depth)]


@dataclass(frozen=True, eq=False)
class Inputs:
    """What a network reads: arrays with a row per glass, and the zero-fraction vector of each element.

    A blind network reads `glasses["fractions"]` alone. An absent element adds the same term to every glass,
    so for each group an informed one reads `<group>.own`, the few vectors that may hold a fraction, and
    `<group>.rest`, which marks the elements that remain to be added.
    """

    glasses: Mapping[str, Array]
    absent: Mapping[str, Array]  # by group, (n_elements, n_inputs)

    @property
    def informed(self) -> bool:
        return bool(self.absent)


def informed_inputs(vectors: Mapping[str, np.ndarray], fractions: Mapping[str, np.ndarray]) -> Inputs:
    """From each group's vectors, (n_elements, n_properties), and fractions, (n_glasses, n_elements)."""
    glasses: dict[str, np.ndarray] = {}
    absent = {}
    for group in GROUPS:
        amounts = fractions[group]
        n_own = (amounts > 0).sum(axis=1).max(initial=1)
        own = np.argsort(-amounts, axis=1, kind="stable")[:, :n_own]
        rest = np.ones(amounts.shape, np.float32)
        np.put_along_axis(rest, own, 0, axis=1)
        own_vectors = np.dstack([vectors[group][own], np.take_along_axis(amounts, own, axis=1)])
        glasses |= {f"{group}.own": own_vectors.astype(np.float32), f"{group}.rest": rest}
        absent[group] = np.pad(vectors[group], ((0, 0), (0, 1))).astype(np.float32)
    return Inputs(glasses, absent)


def outputs(run: RunStack, batch: Inputs, xp: ModuleType = np) -> Array:
    """(n_members, n_glasses, 1). The batch's per-glass arrays have a members' axis in front."""
    if not batch.informed:
        return run("property", batch.glasses["fractions"])
    sums = []
    for group in GROUPS:
        own, absent = batch.glasses[f"{group}.own"], batch.absent[group]
        n_members, _, n_own, n_inputs = own.shape
        rows = xp.broadcast_to(absent, (n_members, *absent.shape)), own.reshape(n_members, -1, n_inputs)
        embedded = run(group, xp.concatenate(rows, axis=1))
        total = batch.glasses[f"{group}.rest"] @ embedded[:, : len(absent)]
        for slot in range(n_own):
            total += embedded[:, len(absent) + slot :: n_own]
        sums.append(total)
    return run("property", xp.concatenate(sums, axis=2))


def member_outputs(weights: Mapping[str, np.ndarray], inputs: Inputs) -> np.ndarray:
    """(n_members, n_glasses), in NumPy."""

    def run(stack: str, values: np.ndarray) -> np.ndarray:
        for number, (weight, bias) in enumerate(layers_of(weights, stack)):
            values = (np.maximum(values, 0, out=values) if number else values) @ weight
            if bias is not None:
                values += bias
        return values

    n_glasses, at_once = len(next(iter(inputs.glasses.values()))), 128
    result = np.empty((len(weights["property.0.weight"]), n_glasses))
    for start in range(0, n_glasses, at_once):
        part = {name: array[None, start : start + at_once] for name, array in inputs.glasses.items()}
        result[:, start : start + at_once] = outputs(run, Inputs(part, inputs.absent))[..., 0]
    return result
