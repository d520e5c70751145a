"""The changes that the search tries on a glass. Their results still have to be projected into the space."""

import numpy as np

from engine.explore.design.chance import values_and_widths
from engine.explore.design.judging import Judge, Pool

_STEP_RANGE = (0.7, 12.0)  # percent
_PROBE = 1.5  # percent of a component, added to measure its effect
_DEPTH_RANGE = (0.05, 0.8)  # spreads inside a limit
_STRIDE_RANGE = (2.0, 20.0)  # percent, along the valley
_NEW = 0.35  # the chance that an absent component may join a step
_AIMED_RANGE = (6.0, 40.0)  # percent: the longest step that is trusted to a straight line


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


def _slopes(judge: Judge, parents: Pool) -> tuple[np.ndarray, np.ndarray]:
    """Per percent of each component added: of the targets' values, in spreads, (n, n_components, n_targets),
    and of the log chance through the intervals' widths, (n, n_components)."""
    targets, (count, size) = judge.brief.targets, parents.amounts.shape
    probes = (parents.amounts[:, None] + _PROBE * np.eye(size)).reshape(-1, size)
    values, widths = values_and_widths(
        judge.model.predict(judge.brief.space.glasses(probes), list(targets)), list(targets)
    )
    own = parents.values[:, : len(targets)]
    centred = judge.inside_targets(own, 1.0).repeat(size, axis=0)
    before = parents.widths.repeat(size, axis=0)
    chances = [judge.errors.separate_chances(targets, centred, at).clip(1e-6) for at in (before, widths)]
    surer = np.log(chances[1] / chances[0]).sum(axis=1).reshape(count, size)
    changes = (values.reshape(count, size, -1) - own[:, None]) / judge.spreads[: len(targets)]
    return changes / _PROBE, surer / _PROBE


def aimed(judge: Judge, parents: Pool, each: int, random: np.random.Generator) -> np.ndarray:
    """`each` Gauss-Newton steps from every parent, each with its own choice of components.

    They aim inside the targets and, with the freedom that is left, at narrower intervals. Narrow targets
    leave a thin valley, which random changes hardly ever follow.
    """
    space, count = judge.brief.space, len(judge.brief.targets)
    slopes, surer = (part.repeat(each, axis=0) for part in _slopes(judge, parents))
    amounts, values = parents.amounts.repeat(each, axis=0), parents.values[:, :count].repeat(each, axis=0)
    depth = _log_uniform(_DEPTH_RANGE, len(amounts), random)
    wanted = (judge.inside_targets(values, depth) - values) / judge.spreads[:count]
    stride = _log_uniform(_STRIDE_RANGE, len(amounts), random)

    freedom = np.where(amounts > 0, np.sqrt(amounts), 3 * (random.random(amounts.shape) < _NEW))
    freedom *= random.exponential(size=amounts.shape)
    for _ in range(3):  # again without the components that the step would push past a bound
        weighted = freedom[..., None] * slopes
        normal = slopes.mT @ weighted + 1e-5 * np.eye(count)
        along = freedom * surer
        aims = np.stack([wanted, (along[:, None] @ slopes)[:, 0]], axis=-1)
        inwards, across = np.moveaxis(weighted @ np.linalg.solve(normal, aims), -1, 0)
        steps = _shortened(inwards, _log_uniform(_AIMED_RANGE, len(amounts), random))
        steps += _shortened(1e6 * (along - across), stride)
        freedom[np.where(steps < 0, amounts <= space.low, amounts >= space.high)] = 0
    return amounts + steps


def _shortened(steps: np.ndarray, longest: np.ndarray) -> np.ndarray:
    return steps * (longest / np.abs(steps).sum(axis=1, keepdims=True).clip(1e-9)).clip(max=1)
