"""A residual network, written once for torch (training, members on the first axis) and NumPy (serving)."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

Array = Any  # a NumPy array or a torch tensor


def layer_shapes(n_inputs: int, width: int, depth: int, n_outputs: int) -> dict[str, tuple[int, int]]:
    hidden = {f"hidden{index}": (width, width) for index in range(depth)}
    return {"input": (n_inputs, width), **hidden, "output": (width, n_outputs)}


def _numpy_silu(values: np.ndarray) -> np.ndarray:
    """x·sigmoid(x). In place, since this is a fifth of the time."""
    divisor = np.negative(values)
    with np.errstate(over="ignore"):  # infinity gives the right limit, 0
        np.exp(divisor, out=divisor)
    divisor += 1
    values /= divisor
    return values


def forward(
    weights: Mapping[str, Array], inputs: Array, silu: Callable[[Array], Array] = _numpy_silu
) -> Array:
    def layer(name: str, values: Array) -> Array:
        result = values @ weights[f"{name}.weight"]
        result += weights[f"{name}.bias"]
        return result

    state = silu(layer("input", inputs))
    for index in range(len(weights) // 2 - 2):
        state = state + silu(layer(f"hidden{index}", state))
    return layer("output", state)
