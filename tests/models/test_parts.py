import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist

from engine.data.glasses import load_sciglass
from engine.models.features import coordinates
from engine.models.landmarks import REACH, SPACING, Landmarks
from engine.models.network import forward
from engine.models.physics import LATENTS, log_viscosity_at, myega_parameters, temperatures_at
from engine.models.trainer import Schedule, ensemble_outputs, train_ensemble

DEVICES = [
    "cpu",
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")),
]


def test_landmark_distances_equal_a_brute_force_search():
    rows = np.random.default_rng(1).choice(400_000, 12_000, replace=False)
    queries, *sets = np.split(
        coordinates(load_sciglass().take(rows).atom_fractions().toarray()), [3000, 11_000]
    )
    landmarks = Landmarks(**Landmarks.cover([*sets, sets[0][:0]]).pack())
    found = landmarks.distances(queries, [1, 0, 2])
    stored = np.zeros((len(landmarks.sizes), queries.shape[1]))
    stored[np.repeat(np.arange(len(stored)), landmarks.sizes), landmarks.elements] = landmarks.steps / 1024

    for column, own in ((0, 1), (1, 0)):
        kept = stored[slice(*landmarks.cell_starts[landmarks.set_starts[own : own + 2]])]
        exact = cdist(queries, kept).min(axis=1) / 2**0.5
        np.testing.assert_allclose(found[:, column], np.minimum(exact, REACH), atol=0.002)
        assert landmarks.distances(sets[own], [own]).max() <= SPACING
    assert (found[:, 2] == REACH).all()
    assert (landmarks.distances(queries[[5] * 500], [1, 0, 2]) == found[5]).all()


def test_the_viscosity_curve_is_myega_and_inverts():
    named = dict(zip(LATENTS, np.random.default_rng(0).normal(0, 1.5, (len(LATENTS), 300)), strict=True))
    levels = [-1, 1, 3, 6.6, 12, 13.5]
    temperatures = temperatures_at(named, levels)
    assert (np.diff(temperatures, axis=0) < 0).all()
    np.testing.assert_allclose(log_viscosity_at(named, temperatures[:-1]).T - levels[:-1], 0, atol=1e-4)

    # Fragility is the slope against T12 / T at T12.
    slope = (log_viscosity_at(named, named["annealing_point"] - np.log(1 + 1e-7)) - 12) / 1e-7
    np.testing.assert_allclose(slope, myega_parameters(named)[0], rtol=1e-3)


@pytest.mark.parametrize("device", DEVICES)
def test_each_member_learns_its_own_rows_and_a_seed_repeats(device):
    inputs = torch.linspace(-1, 1, 256, device=device).repeat(2)[:, None]
    targets = torch.cat([inputs[:256] ** 2, -inputs[256:]])
    rows = [np.arange(256), np.arange(256, 512)]

    def train():
        def loss(outputs, batch):
            return (outputs - targets[batch]).abs().mean()

        plan = Schedule(width=16, depth=2, epochs=80, batch_size=64, rate=0.02)
        return train_ensemble(inputs, 1, rows, loss, plan, torch.Generator().manual_seed(0), "")

    weights = train()
    outputs = ensemble_outputs(weights, inputs[:256])
    assert (outputs - targets.cpu().view(2, 256, 1)).abs().mean() < 0.02
    assert torch.equal(outputs, ensemble_outputs(train(), inputs[:256]))

    served = {name: value[0].cpu().numpy() for name, value in weights.items()}
    np.testing.assert_allclose(forward(served, inputs[:256].cpu().numpy()), outputs[0], atol=0.03)
