"""Optimisers for weights whose first axis is the ensemble's members."""

from collections.abc import Mapping
from fnmatch import fnmatch
from math import prod
from typing import cast

import torch

Weights = dict[str, torch.Tensor]


class Muon:
    """Orthogonalised momentum for hidden matrices and AdamW for the rest. The rate falls linearly."""

    replayable = False

    def __init__(
        self, weights: Weights, rate: float, weight_decay: float, n_steps: int, dtype: torch.dtype
    ) -> None:
        self._weights, self._rate, self._weight_decay, self._dtype = weights, rate, weight_decay, dtype
        self._steps_taken, self._n_steps = 0, n_steps
        hidden = [name for name in weights if fnmatch(name, "hidden*.weight")]
        self._momenta = {name: torch.zeros_like(weights[name]) for name in hidden}
        others = [value for name, value in weights.items() if name not in hidden]
        self._adam = torch.optim.AdamW(others, rate, (0.9, 0.99), weight_decay=weight_decay, fused=True)

    @torch.no_grad()
    def step(self) -> None:
        taken, n_steps = self._steps_taken, self._n_steps
        rate = self._rate * min((taken + 1) / (0.02 * n_steps), 1 - taken / n_steps)
        self._steps_taken += 1
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()
        self._adam.zero_grad()
        for name, momentum in self._momenta.items():
            matrices = self._weights[name]
            gradient, matrices.grad = cast(torch.Tensor, matrices.grad), None
            momentum.lerp_(gradient, 0.05)
            direction = _orthogonalise(gradient.lerp_(momentum, 0.95).to(self._dtype))
            like_adam = 0.2 * matrices.shape[-1] ** 0.5  # an AdamW step's size, so that one rate serves both
            matrices.mul_(1 - rate * self._weight_decay).add_(direction, alpha=-rate * like_adam)


def _orthogonalise(matrices: torch.Tensor) -> torch.Tensor:
    """Newton-Schulz steps that bring each matrix's singular values near 1 (K. Jordan's Muon)."""
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(4):
        gram = matrices @ matrices.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrices = torch.baddbmm(matrices, polynomial, matrices, beta=3.4445)
    return matrices


class Packed:
    """Named tensors, members first, that share one flat buffer so that one call updates them all."""

    def __init__(self, tensors: Mapping[str, torch.Tensor]) -> None:
        self._pack(tensors)

    def _pack(self, tensors: Mapping[str, torch.Tensor]) -> None:
        self.flat = torch.cat([tensor.flatten() for tensor in tensors.values()])
        pieces = self.flat.split([prod(tensor.shape) for tensor in tensors.values()])
        self.named = {
            name: piece.view(tensors[name].shape) for name, piece in zip(tensors, pieces, strict=True)
        }

    def filled(self, value: float) -> "Packed":
        return Packed({name: torch.full_like(tensor, value) for name, tensor in self.named.items()})

    def keep(self, members: torch.Tensor) -> None:
        self._pack({name: tensor[members] for name, tensor in self.named.items()})


class MemberAdam:
    """`torch.optim.Adam` with its default settings and a rate for each member."""

    replayable = True

    def __init__(self, weights: Packed, gradients: Packed, rate: float, weight_decay: float) -> None:
        self._weights, self._gradients, self._weight_decay = weights, gradients, weight_decay
        self._rates = weights.filled(rate)
        self._means, self._squares, self._moves = (weights.filled(0) for _ in range(3))
        self._steps_taken = torch.zeros((), device=weights.flat.device)

    def step(self) -> None:
        weights, moves = self._weights.flat, self._moves.flat
        gradients = self._gradients.flat.add_(weights, alpha=self._weight_decay)
        self._steps_taken += 1
        # The fused kernel knows one rate. With a rate and decay of 1, it writes the unit step to `moves`.
        torch._fused_adamw_(
            [moves], [gradients], [self._means.flat], [self._squares.flat], [], [self._steps_taken],
            lr=1.0, weight_decay=1.0, beta1=0.9, beta2=0.999, eps=1e-8, amsgrad=False, maximize=False,
        )  # fmt: skip
        weights.addcmul_(moves, self._rates.flat)

    def halve_rates(self, members: torch.Tensor) -> None:
        for rates in self._rates.named.values():
            rates[members] *= 0.5

    def keep(self, members: torch.Tensor) -> None:
        """Drop the other members, from the weights and their gradients too."""
        for packed in (self._weights, self._gradients, self._rates, self._means, self._squares, self._moves):
            packed.keep(members)
