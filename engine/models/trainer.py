"""Trains ensembles of residual networks, as `atlas` uses them, through the one training loop."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from engine.errors import InputError
from engine.models.network import forward, layer_shapes
from engine.models.optimisers import Muon, Weights
from engine.models.training_loop import Batching, train_members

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


@dataclass(frozen=True)
class _ResidualMembers:
    weights: Weights
    inputs: torch.Tensor
    loss: Loss

    @property
    def device(self) -> torch.device:
        return self.inputs.device

    def backpropagate(self, rows: torch.Tensor) -> None:
        cast = {name: value.to(self.inputs.dtype) for name, value in self.weights.items()}
        self.loss(forward(cast, self.inputs[rows], torch.nn.functional.silu).float(), rows).backward()


def train_ensemble(
    inputs: torch.Tensor,
    n_outputs: int,
    member_rows: Sequence[np.ndarray],
    loss: Loss,
    schedule: Schedule,
    generator: torch.Generator,
    label: str,
) -> Weights:
    """Train each member on its own rows of `inputs`, on the device that holds `inputs`. None stops early."""
    device, dtype = inputs.device, _compute_type(inputs.device)
    shapes = layer_shapes(inputs.shape[1], schedule.width, schedule.depth, n_outputs)
    initial = _initial_weights(shapes, len(member_rows), generator)
    weights = {name: value.to(device).requires_grad_() for name, value in initial.items()}

    fewest_rows = min(map(len, member_rows))
    steps_per_epoch = max(1, fewest_rows // schedule.batch_size)
    n_steps = max(1, round(schedule.epochs * steps_per_epoch))
    batching = Batching(schedule.batch_size, min(fewest_rows, steps_per_epoch * schedule.batch_size), n_steps)
    network = _ResidualMembers(weights, inputs.to(dtype), loss)
    optimiser = Muon(weights, schedule.rate, schedule.weight_decay, n_steps, dtype)
    train_members(network, optimiser, lambda members: members, member_rows, batching, generator, label)
    return {name: value.detach() for name, value in weights.items()}


@torch.no_grad()
def ensemble_outputs(weights: Weights, inputs: torch.Tensor) -> torch.Tensor:
    """(n_members, n_rows, n_outputs), on the CPU."""
    dtype = _compute_type(inputs.device)
    cast = {name: value.to(dtype) for name, value in weights.items()}
    silu = torch.nn.functional.silu
    return torch.cat(
        [forward(cast, part.to(dtype), silu).float().cpu() for part in inputs.split(1024)], dim=1
    )
