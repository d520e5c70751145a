"""The ensemble trainer. Members are the first axis of every weight, so they train as one network."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from typing import cast as cast_type

import numpy as np
import torch
from rich.console import Console
from rich.progress import track

from engine.errors import InputError
from engine.models.network import forward, layer_shapes

Weights = dict[str, torch.Tensor]
# Takes the members' outputs, (n_members, batch, n_outputs), and their rows, (n_members, batch).
Loss = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


@dataclass(frozen=True)
class Schedule:
    width: int
    depth: int
    epochs: float
    batch_size: int = 2048
    rate: float = 8e-3
    weight_decay: float = 0.05


def choose_device(name: str | None) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("No CUDA device was found. Use --device cpu.")
    return torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))


def _compute_type(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware multiplies it natively, which is about three times quicker."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported()
    else:
        native = any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
    return torch.bfloat16 if native else torch.float32


def _initial_weights(
    shapes: Mapping[str, tuple[int, int]], n_members: int, generator: torch.Generator
) -> Weights:
    weights = {}
    for name, (n_in, n_out) in shapes.items():
        gain = 0.0 if name == "output" else 1.0
        weights[f"{name}.weight"] = (
            torch.randn(n_members, n_in, n_out, generator=generator) * gain / n_in**0.5
        )
        weights[f"{name}.bias"] = torch.zeros(n_members, 1, n_out)
    return weights


def _orthogonalise(matrices: torch.Tensor) -> torch.Tensor:
    """Newton-Schulz steps that bring each matrix's singular values near 1 (K. Jordan's Muon)."""
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(4):
        gram = matrices @ matrices.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrices = torch.baddbmm(matrices, polynomial, matrices, beta=3.4445)
    return matrices


def train_ensemble(
    inputs: torch.Tensor,
    n_outputs: int,
    member_rows: Sequence[np.ndarray],
    loss: Loss,
    schedule: Schedule,
    generator: torch.Generator,
    label: str,
) -> Weights:
    """Train each member on its own rows of `inputs`, on the device that holds `inputs`.

    Hidden matrices take orthogonalised momentum steps (Muon) and the rest AdamW's; the rate falls linearly.
    """
    device, dtype = inputs.device, _compute_type(inputs.device)
    inputs = inputs.to(dtype)
    shapes = layer_shapes(inputs.shape[1], schedule.width, schedule.depth, n_outputs)
    initial = _initial_weights(shapes, len(member_rows), generator)
    weights = {name: value.to(device).requires_grad_() for name, value in initial.items()}
    momenta = {name: torch.zeros_like(weights[name]) for name in weights if fnmatch(name, "hidden*.weight")}
    others = [value for name, value in weights.items() if name not in momenta]
    adam = torch.optim.AdamW(
        others, schedule.rate, (0.9, 0.99), weight_decay=schedule.weight_decay, fused=True
    )

    steps_per_epoch = max(1, min(map(len, member_rows)) // schedule.batch_size)
    n_steps = max(1, round(schedule.epochs * steps_per_epoch))
    for step in track(range(n_steps), label, console=Console(stderr=True)):
        if step % steps_per_epoch == 0:
            epoch = _shuffled(member_rows, steps_per_epoch * schedule.batch_size, generator)
            batches = epoch.to(device).tensor_split(steps_per_epoch, dim=1)
        rows = batches[step % steps_per_epoch]
        cast = {name: value.to(dtype) for name, value in weights.items()}
        loss(forward(cast, inputs[rows], torch.nn.functional.silu).float(), rows).backward()

        rate = schedule.rate * min((step + 1) / (0.02 * n_steps), 1 - step / n_steps)
        adam.param_groups[0]["lr"] = rate
        adam.step()
        adam.zero_grad()
        for name, momentum in momenta.items():
            _muon_step(weights[name], momentum, rate, schedule.weight_decay, dtype)
    return {name: value.detach() for name, value in weights.items()}


@torch.no_grad()
def _muon_step(
    matrices: torch.Tensor, momentum: torch.Tensor, rate: float, weight_decay: float, dtype: torch.dtype
) -> None:
    gradient, matrices.grad = cast_type(torch.Tensor, matrices.grad), None
    momentum.lerp_(gradient, 0.05)
    direction = _orthogonalise(gradient.lerp_(momentum, 0.95).to(dtype))
    like_adam = 0.2 * matrices.shape[-1] ** 0.5  # the size of an AdamW step, so that one rate serves both
    matrices.mul_(1 - rate * weight_decay).add_(direction, alpha=-rate * like_adam)


def _shuffled(member_rows: Sequence[np.ndarray], n_rows: int, generator: torch.Generator) -> torch.Tensor:
    n_rows = min(n_rows, *map(len, member_rows))
    orders = [torch.as_tensor(rows)[torch.randperm(len(rows), generator=generator)] for rows in member_rows]
    return torch.stack([order[:n_rows] for order in orders])


@torch.no_grad()
def ensemble_outputs(weights: Weights, inputs: torch.Tensor) -> torch.Tensor:
    """(n_members, n_rows, n_outputs), on the CPU."""
    dtype = _compute_type(inputs.device)
    cast = {name: value.to(dtype) for name, value in weights.items()}
    silu = torch.nn.functional.silu
    return torch.cat(
        [forward(cast, part.to(dtype), silu).float().cpu() for part in inputs.split(1024)], dim=1
    )
