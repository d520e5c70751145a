"""The changes that the search tries on a glass. Their results still have to be projected into the space."""

import numpy as np

from engine.explore.design.judging import Judge

_STEP_RANGE = (0.7, 12.0)  # percent
_PROBE = 1.5  # percent of a component, added to measure its effect
_AIM_INSIDE = 0.05  # spreads beyond a missed limit
_AIMED_RANGE = (2.0, 30.0)  # percent: the longest step that is trusted to a straight line


def _log_uniform(span: tuple[float, float], count: int, random: np.random.Generator) -> np.ndarray:
    return np.exp(random.uniform(np.log(span[0]), np.log(span[1]), (count, 1)))


def altered(amounts: np.ndarray, mates: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Each row shaken, with part of one component swapped for another, or moved in line with its mate."""
    count, rows = len(amounts), np.arange(len(amounts))
    steps, kind = _log_uniform(_STEP_RANGE, count, random), random.random((count, 1))
    shaken = amounts + 0.1 * steps * np.sqrt(amounts) * random.standard_normal(amounts.shape)
    giver = (random.random(amounts.shape) * (amounts > 0)).argmax(axis=1)
    taker = (random.random(amounts.shape) + 0.25 * (amounts > 0)).argmax(axis=1)
    swapped, moved = amounts.copy(), np.minimum(1.5 * steps[:, 0], amounts[rows, giver])
    swapped[rows, giver] -= moved
    swapped[rows, taker] += moved
    blended = amounts + (mates - amounts) * random.uniform(-0.3, 0.5, (count, 1))
    return np.select([kind < 0.4, kind < 0.87], [shaken, swapped], blended)


def aimed(
    judge: Judge, amounts: np.ndarray, values: np.ndarray, each: int, random: np.random.Generator
) -> np.ndarray:
    """`each` Gauss-Newton steps from every row towards the targets, each with its own choice of components.

    Narrow targets leave a thin valley, which random changes hardly ever follow.
    """
    space, count = judge.brief.space, len(judge.brief.targets)
    spreads, (low, high) = judge.spreads[:count], judge.limits
    probes = amounts[:, None] + _PROBE * np.eye(amounts.shape[1])
    probed = judge.quick_values(probes.reshape(-1, amounts.shape[1])).reshape(*amounts.shape, -1)
    slopes = ((probed - values[:, None])[..., :count] / spreads / _PROBE).repeat(each, axis=0)
    inside = np.minimum(_AIM_INSIDE * spreads, (high - low) / 2)
    wanted = (values[:, :count].clip(low + inside, high - inside) - values[:, :count]) / spreads
    amounts, wanted = amounts.repeat(each, axis=0), wanted.repeat(each, axis=0)

    freedom = np.where(amounts > 0, np.sqrt(amounts), 3 * (random.random(amounts.shape) < 0.15))
    freedom *= random.exponential(size=amounts.shape)
    for _ in range(3):  # again without the components that the step would push past a bound
        weighted = freedom[..., None] * slopes
        normal = slopes.mT @ weighted + 1e-5 * np.eye(count)
        steps = (weighted @ np.linalg.solve(normal, wanted[..., None]))[..., 0]
        freedom[np.where(steps < 0, amounts <= space.low, amounts >= space.high)] = 0
    lengths = np.abs(steps).sum(axis=1, keepdims=True).clip(1e-9)
    return amounts + steps * (_log_uniform(_AIMED_RANGE, len(amounts), random) / lengths).clip(max=1)
