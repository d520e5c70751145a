"""The Gaussian processes and their training, on the CPU and on CUDA where there is one."""

import gpytorch
import numpy as np
import pytest
import torch
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

import engine
from engine.bundle import load_bundle, write_bundle
from engine.data.glasses import load_sciglass
from engine.models import baselines
from engine.models.grid_gp import KERNELS, GridGP
from engine.models.grid_interpolation import from_caches
from engine.models.kiss_gp_training import EFFORTS, Effort
from engine.studies import uncertainty
from engine.studies.run import Run
from engine.studies.uncertainty_published import MIXTURE

NO_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
on_each_device = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NO_GPU)])
ASKED = np.array([[x, y] for x in np.linspace(-1, 1, 9) for y in np.linspace(-1, 1, 9)])


def fitted(count, kernel="RBF", device="cpu"):
    """The points leave the grid's corners empty, so that the variance is far from flat."""
    random = np.random.default_rng(0)
    features = random.uniform(-0.7, 0.5, (count, 2))
    targets = np.sin(3 * features[:, 0]) + features[:, 1] ** 2 + random.normal(0, 0.2, count)
    process = GridGP(features, targets, kernel, torch.device(device))
    process.fit()
    return process, features, targets


@on_each_device
def test_the_caches_agree_with_an_exact_gp(device):
    process, features, targets = fitted(1000, device=device)  # enough for gpytorch to use Lanczos
    length = process.covariance.base_kernel.base_kernel.lengthscale.item()
    noise, kernel = process.likelihood.noise.item(), process.covariance.outputscale.item() * RBF(length)
    exact = GaussianProcessRegressor(kernel, alpha=noise, optimizer=None).fit(features, targets)
    exact_mean, exact_sigma = exact.predict(ASKED, return_std=True)
    mean, variance = from_caches(ASKED, *process.caches())

    assert noise == pytest.approx(0.2**2, rel=0.15)
    assert exact_sigma.max() > 10 * exact_sigma.min()
    assert (np.abs(mean - exact_mean) < 0.1 * exact_sigma).all()
    np.testing.assert_allclose(np.sqrt(variance), exact_sigma, rtol=0.02, atol=1e-3)


@pytest.mark.parametrize("kernel", KERNELS)
def test_serving_and_the_likelihood_agree_with_gpytorch(kernel):
    process = fitted(300, kernel)[0]
    likelihood = gpytorch.mlls.ExactMarginalLogLikelihood(process.likelihood, process)
    theirs = likelihood(process(*process.train_inputs), process.train_targets).item()
    assert process.loss().item() + np.log(2 * np.pi) / 2 == pytest.approx(-theirs, abs=1e-5)

    mean, variance = from_caches(ASKED, *process.caches())
    with torch.no_grad():
        posterior = process(torch.tensor(ASKED))
    np.testing.assert_allclose(mean, posterior.mean, atol=1e-4)
    np.testing.assert_allclose(variance, posterior.variance, rtol=2e-3, atol=1e-4)


def test_love_is_refused_when_it_has_not_converged(monkeypatch):
    monkeypatch.setattr("engine.models.grid_gp._LANCZOS_RANKS", (3,))
    with pytest.raises(ArithmeticError, match="LOVE did not converge"):
        fitted(1000)[0].caches()


@on_each_device
def test_a_small_run_resumes_and_makes_a_bundle_that_predicts(device, tmp_path, monkeypatch):
    key, run = "bulk_modulus", Run("tiny", device)
    monkeypatch.setitem(EFFORTS, "tiny", Effort(32, 1, 3, 2, (0.03, 1e-6), (0.1,), 1))
    monkeypatch.setattr(uncertainty, "MAIN_KEYS", [key])
    monkeypatch.setattr(baselines, "_MOST_TREES", 15)
    for job in uncertainty.own_jobs(run, tmp_path):
        write_bundle(job.folder, {job.part: job.make()})
    assert not uncertainty.own_jobs(run, tmp_path)
    assert len(uncertainty.own_jobs(Run("tiny", device, seed=1), tmp_path)) == 2

    finished = {key: load_bundle(tmp_path / "uncertainty" / key)}
    parts = uncertainty.assemble(load_sciglass(), finished, load_bundle().model("atlas"))
    tables = parts["uncertainty"].tables
    assert tables["search"].query("chosen")["rate"].tolist() == [0.03]
    assert tables["starts"].query("chosen")["fold"].tolist() == [0, 1, 2, 3, 4]
    assert tables["scores"].set_index("model")["test"][MIXTURE] > 0.6
    assert parts["kiss-gp"].info["settings"]["starts"] == 2

    write_bundle(tmp_path / "bundle", parts)
    silicate = engine.predict("75SiO2-25Na2O", basis="mol", model="kiss-gp", bundle=tmp_path / "bundle").iloc[
        0
    ]
    assert silicate[f"{key}_low"] < 36 < silicate[f"{key}_high"]  # GPa, as measured
