"""A KISS-GP on two features, in gpytorch and float64: its kernel's settings, and its caches for serving."""

from collections.abc import Callable
from functools import partial

import gpytorch
import numpy as np
import torch
from gpytorch import settings
from gpytorch.constraints import Interval
from gpytorch.kernels import GridInterpolationKernel, Kernel, MaternKernel, RBFKernel, ScaleKernel

from engine.models.grid_interpolation import NODES, SPACING, interpolation

KERNELS: dict[str, Callable[..., Kernel]] = {
    "RBF": RBFKernel,
    "Matérn 5/2": partial(MaternKernel, 2.5),
    "Matérn 3/2": partial(MaternKernel, 1.5),
}
_LANCZOS_RANKS = (100, 200, 400)
# At any node, as shares of a new measurement's variance.
_LOVE_TOLERANCE, _NEGLIGIBLE = 0.02, 1e-3


class GridGP(gpytorch.models.ExactGP):
    """For standardised targets. The data enter the marginal likelihood only through WᵀW, Wᵀy and yᵀy."""

    def __init__(self, features: np.ndarray, targets: np.ndarray, kernel: str, device: torch.device) -> None:
        tensor = partial(torch.tensor, dtype=torch.float64, device=device)
        likelihood = gpytorch.likelihoods.GaussianLikelihood(noise_constraint=Interval(1e-3, 2))
        super().__init__(tensor(features), tensor(targets), likelihood)
        # One length for both axes: the network sets their scales. The grid cannot follow a shorter one.
        base = KERNELS[kernel](lengthscale_constraint=Interval(4 * SPACING, 5))
        grid = GridInterpolationKernel(base, len(NODES), grid_bounds=[(-1, 1)] * 2)
        # Standardised targets span ±3. A larger prior would swing wildly just off the glasses.
        self.covariance = ScaleKernel(grid, outputscale_constraint=Interval(0.01, 9))
        self.to(device, torch.float64)
        grid.update_grid([tensor(NODES)] * 2)
        base.lengthscale, self.covariance.outputscale, likelihood.noise = 0.8, 4.0, 0.05

        # An equivalent problem with at most one observation per node, whatever the number of glasses.
        weights = interpolation(features)
        strengths, directions = torch.linalg.eigh(tensor((weights.T @ weights).toarray()))
        seen = strengths > 1e-10 * strengths[-1]
        self._weights = (directions[:, seen] * strengths[seen].sqrt()).T
        self._targets = directions[:, seen].T @ tensor(weights.T @ targets) / strengths[seen].sqrt()
        self._leftover = targets @ targets - self._targets @ self._targets

    def forward(self, features: torch.Tensor) -> gpytorch.distributions.MultivariateNormal:
        return gpytorch.distributions.MultivariateNormal(features[:, 0] * 0, self.covariance(features))

    def _on_grid(self) -> torch.Tensor:
        grid = self.covariance.base_kernel
        along = grid.base_kernel(grid.grid[0]).to_dense().contiguous()
        return self.covariance.outputscale * torch.kron(along, along)

    def _factorised(self) -> tuple[torch.Tensor, torch.Tensor]:
        """The observations' covariance with the grid, and the Cholesky factor of their own."""
        cross = self._weights @ self._on_grid()
        noise = torch.diag(self.likelihood.noise.expand(len(cross)))
        return cross, torch.linalg.cholesky(cross @ self._weights.T + noise)

    def loss(self) -> torch.Tensor:
        """The exact negative log marginal likelihood per glass, less its constant."""
        factor, noise, count = self._factorised()[1], self.likelihood.noise[0], len(self.train_targets)
        whitened = torch.linalg.solve_triangular(factor, self._targets[:, None], upper=False)
        misfit = whitened.square().sum() + self._leftover / noise
        volume = 2 * factor.diagonal().log().sum() + (count - len(factor)) * noise.log()
        return (misfit + volume) / (2 * count)

    def fit(self) -> None:
        optimiser = torch.optim.LBFGS(
            self.parameters(), max_iter=25, tolerance_change=1e-7, line_search_fn="strong_wolfe"
        )

        def evaluate() -> torch.Tensor:
            optimiser.zero_grad()
            loss = self.loss()
            loss.backward()
            return loss.detach()

        optimiser.step(evaluate)

    @torch.no_grad()
    def solved(self) -> tuple[np.ndarray, np.ndarray]:
        """The posterior's mean and covariance on the grid, by a direct solve."""
        cross, factor = self._factorised()
        gains = torch.cholesky_solve(cross, factor).T
        return (gains @ self._targets).cpu().numpy(), (self._on_grid() - gains @ cross).cpu().numpy()

    def caches(self) -> tuple[np.ndarray, np.ndarray]:
        """What `from_caches` takes. LOVE's variances count once they agree with the direct solve's.

        The mean is the direct solve's: gpytorch's conjugate gradients stall short of it on large sets.
        """
        noise, (means, exact) = self.likelihood.noise.item(), self.solved()
        variances = exact.diagonal() + noise
        for rank in _LANCZOS_RANKS:
            covariance = self._love(rank)
            gap = np.abs((covariance - exact).diagonal() / variances).max()
            if gap <= _LOVE_TOLERANCE:
                return means, _short_root(covariance, _NEGLIGIBLE * variances)
        raise ArithmeticError(f"LOVE did not converge: a variance is {gap:.0%} from the direct solve's.")

    @torch.no_grad()
    def _love(self, rank: int) -> np.ndarray:
        """The posterior's covariance on the grid, by Lanczos variance estimates (Pleiss et al., 2018)."""
        self.train()  # forgets earlier caches
        self.eval()
        with (
            torch.random.fork_rng(devices=[]),
            settings.fast_pred_var(),
            settings.max_root_decomposition_size(rank),
            settings.eval_cg_tolerance(np.inf),  # this call's mean is not used
            settings.max_preconditioner_size(0),
        ):
            torch.default_generator.manual_seed(rank)  # for LOVE's first vector
            self(torch.zeros_like(self.train_inputs[0][:1]))
            _, root = self.prediction_strategy.covar_cache
        return (self._on_grid() - root @ root.T).cpu().numpy()


def _short_root(covariance: np.ndarray, tolerances: np.ndarray) -> np.ndarray:
    """The fewest columns that leave out no more of each node's variance than its tolerance.

    LOVE's own root is of what the data take off the prior, and that difference is lost in single precision.
    """
    strengths, directions = np.linalg.eigh(covariance)
    root = directions * np.sqrt(strengths.clip(0))
    needed = (np.cumsum(root**2, axis=1) > tolerances[:, None]).any(axis=0)
    return root[:, needed]
