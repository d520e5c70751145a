"""The grid on which KISS-GP keeps its caches, and cubic interpolation from it (Keys, 1981)."""

import numpy as np
from scipy import sparse

# On each of two axes. Features lie in -1 to 1, so each has two nodes on either side, whatever its batch.
NODES = np.linspace(-1.2, 1.2, 20)
SPACING = NODES[1] - NODES[0]
GRID_SIZE = len(NODES) ** 2
_STENCIL = (len(NODES) * np.arange(-1, 3)[:, None] + np.arange(-1, 3)).ravel()


def interpolation(features: np.ndarray) -> sparse.csr_array:
    """W, with 16 weights a row, from features (n_glasses, 2).

    With a first axis of members, it has a diagonal block for each.
    """
    n_members = int(np.prod(features.shape[:-2]))
    cells, past = np.divmod((features.reshape(-1, 2) - NODES[0]) / SPACING, 1)
    short = 1 - past
    near = [(1.5 * gap - 2.5) * gap * gap + 1 for gap in (past, short)]
    weights = np.stack([-0.5 * past * short * short, *near, -0.5 * short * past * past], axis=-1)
    products = weights[:, 0, :, None] * weights[:, 1, None, :]
    blocks = np.repeat(np.arange(n_members) * GRID_SIZE, features.shape[-2])
    columns = (blocks + cells @ [len(NODES), 1]).astype(int)[:, None] + _STENCIL
    starts = np.arange(len(cells) + 1) * len(_STENCIL)
    return sparse.csr_array((products.ravel(), columns.ravel(), starts), (len(cells), n_members * GRID_SIZE))


def from_caches(features: np.ndarray, means: np.ndarray, root: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The posterior mean and variance, from the mean at each node and a root of the nodes' covariance."""
    weights, shape = interpolation(features), features.shape[:-1]
    spread = weights @ root.reshape(means.size, root.shape[-1])
    return (weights @ means.ravel()).reshape(shape), np.einsum("ij,ij->i", spread, spread).reshape(shape)
