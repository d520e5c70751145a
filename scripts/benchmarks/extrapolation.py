"""The extrapolation study: its errors, and its trainer against one network at a time in plain torch."""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch

from engine.bundle import load_bundle
from engine.models.binary_networks import INFORMED
from engine.models.binary_training import Protocol, denormals_flushed, initial_weights, train_binary_ensemble
from engine.models.trainer import choose_device
from engine.properties import PROPERTIES
from engine.studies.extrapolation_jobs import ENSEMBLES, PROTOCOLS, SODIUM, Ensemble
from scripts.benchmarks.plain_networks import PlainNetwork, literal_inputs
from scripts.benchmarks.rows import Row

_MOST_RMSE = {"tg": 31, "youngs_modulus": 9, "shear_modulus": 2}
_LEAST_GAIN = 0.35
_LEAST_SPEED_UP = {"cpu": 15, "cuda": 300}
_TIMED_KEY = "shear_modulus"
_PLAIN_EPOCHS = 5


def _error_rows() -> list[Row]:
    errors = load_bundle().table("extrapolation.errors")
    errors = errors.query(f"model == '{INFORMED}' and systems == 'borates'").set_index(
        ["property", "held_out"]
    )
    rows = []
    for key, most in _MOST_RMSE.items():
        own, row = errors.loc[(key, SODIUM)], PROPERTIES[key]
        rows.append(
            Row(
                f"Informed RMSE on Na₂O-B₂O₃: {row.label}",
                f"{own['rmse']:.3g} {row.unit}, {own['rmse_gain']:.0%} under the best blind ensemble's",
                f"≤ {most} {row.unit}, ≥ {_LEAST_GAIN:.0%} under",
                bool(own["rmse"] <= most and own["rmse_gain"] >= _LEAST_GAIN),
            )
        )
    return rows


def _cost_row() -> Row:
    """From the account that the shipped run left in the manifest."""
    info = load_bundle().manifest["parts"]["extrapolation"]
    jobs = [job for job in info["jobs"] if job["held_out"] == SODIUM]
    networks, gigabytes = (
        len(jobs) * info["protocol"]["members"],
        max(job["peak_megabytes"] for job in jobs) / 1000,
    )
    if info["device"] == "cpu":
        minutes = sum(job["cpu_seconds"] for job in jobs) / 60
        measured = f"{minutes:.0f} core-minutes, {gigabytes:.1f} GB in each of two processes"
        target, met = "≤ 90 min on two cores, < 4 GB", minutes <= 2 * 90 and 2 * gigabytes < 4
    else:
        minutes = sum(job["seconds"] for job in jobs) / 60
        measured, target, met = f"{minutes:.1f} min, one after another", "≤ 5 min on an H100", minutes <= 5
    return Row(f"Training all {networks} networks ({info['device']})", measured, target, met)


def _timed(job: Callable[[], object], device: torch.device) -> float:
    """CPU time on a CPU, which other work disturbs less. Both jobs end by reading a result back."""
    clock = time.process_time if device.type == "cpu" else time.perf_counter
    start = clock()
    job()
    return clock() - start


def _plain_epoch_seconds(ensemble: Ensemble, device: torch.device) -> float:
    """One network's epoch with its validation. It too is spared denormals, and uses no DataLoader."""
    (stacks, inputs, targets), protocol = ensemble.problem(), PROTOCOLS["full"]
    network = PlainNetwork(initial_weights(stacks, torch.Generator())).to(device)
    adam = torch.optim.Adam(network.parameters(), protocol.rate, weight_decay=protocol.weight_decay)
    tables, goal = (
        [table.to(device) for table in literal_inputs(inputs)],
        torch.tensor(targets).float().to(device),
    )
    n_validation = round(protocol.validation_share * len(goal))

    def loss(rows: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.mse_loss(network(*(table[rows] for table in tables)), goal[rows])

    def epoch() -> float:
        training = n_validation + torch.randperm(len(goal) - n_validation, device=device)
        for rows in training.split(protocol.batch_size):
            adam.zero_grad()
            loss(rows).backward()
            adam.step()
        with torch.no_grad():
            return loss(torch.arange(n_validation, device=device)).item()

    with denormals_flushed():
        return float(np.median([_timed(epoch, device) for _ in range(_PLAIN_EPOCHS)]))


def _speed_row(device: torch.device) -> Row:
    """Whole ensembles, to their last member's stop. On a CPU the patience is a tenth, to keep this short."""
    protocol = PROTOCOLS["full"]
    if device.type == "cpu":
        protocol = replace(protocol, most_epochs=100, halve_after=5, stop_after=10)
    ours, plain = {}, {}
    for ensemble in ENSEMBLES:
        if (ensemble.key, ensemble.held_out) == (_TIMED_KEY, SODIUM):
            ours[ensemble.model], epochs = _batched_seconds(ensemble, protocol, device)
            plain[ensemble.model] = epochs * _plain_epoch_seconds(ensemble, device)
    speed_up, least = sum(plain.values()) / sum(ours.values()), _LEAST_SPEED_UP[device.type]
    each = ", ".join(f"{model} {plain[model] / ours[model]:.0f}×" for model in ours)
    return Row(
        f"Six ensembles of {protocol.members} against one network at a time ({device.type})",
        f"{speed_up:.0f}× faster ({each})",
        f"≥ {least}×",
        speed_up >= least,
    )


def _batched_seconds(ensemble: Ensemble, protocol: Protocol, device: torch.device) -> tuple[float, int]:
    """And the epochs that its members ran in all."""
    problem = ensemble.problem()
    epochs: list[int] = []
    seconds = _timed(
        lambda: epochs.extend(train_binary_ensemble(*problem, protocol, device, 0).epochs), device
    )
    return seconds, int(sum(epochs))


def run() -> list[Row]:
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # as a training job has
    try:
        return [*_error_rows(), _cost_row(), _speed_row(choose_device(None))]
    finally:
        torch.set_num_threads(threads)
