"""The paper's networks as one would write them in plain torch: the baseline, and the tests' reference."""

import torch
from torch import nn

from engine.models.binary_networks import GROUPS, Inputs, layers_of
from engine.models.optimisers import Weights


class PlainNetwork(nn.Module):
    """One network, from one member's weights. An informed one sums over every element."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.groups = nn.ModuleList(_stack(weights, group) for group in GROUPS if layers_of(weights, group))
        self.last = _stack(weights, "property")

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        if not self.groups:
            return self.last(*inputs)[:, 0]
        sums = [stack(vectors).sum(dim=1) for stack, vectors in zip(self.groups, inputs, strict=True)]
        return self.last(torch.cat(sums, dim=1))[:, 0]


def _stack(weights: Weights, name: str) -> nn.Sequential:
    modules: list[nn.Module] = []
    for weight, bias in layers_of(weights, name):
        layer = nn.Linear(weight.shape[0], weight.shape[1], bias=bias is not None)
        layer.load_state_dict({"weight": weight.T} | ({} if bias is None else {"bias": bias[0]}))
        modules += [layer, nn.ReLU()]
    return nn.Sequential(*modules[:-1])


def literal_inputs(inputs: Inputs) -> list[torch.Tensor]:
    """The oxide fractions, or for each group (n_glasses, n_elements, n_inputs)."""
    glasses = {name: torch.tensor(array) for name, array in inputs.glasses.items()}
    if not inputs.informed:
        return [glasses["fractions"]]
    tables = []
    for group in GROUPS:
        own, absent = glasses[f"{group}.own"], torch.tensor(inputs.absent[group])
        rest = absent[glasses[f"{group}.rest"].nonzero()[:, 1]].view(len(own), -1, absent.shape[1])
        tables.append(torch.cat([own, rest], dim=1))
    return tables
