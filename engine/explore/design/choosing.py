"""Picks a varied few from many judged compositions."""

import numpy as np

from engine.explore.design.judging import Judge, Pool
from engine.explore.design.space import exchanged

DISTINCT = 3.0  # percent exchanged: closer glasses are one candidate
_UNRELATED = (
    30.0  # percent exchanged, from which a glass is no longer marked down for resembling a chosen one
)
_CROWDING = 0.5  # in merit, for a twin of a chosen glass
_CROWDING_WHILE_CLIMBING = 4.0  # an objective or a far target would fill the list with one glass's twins


def varied_best(judge: Judge, pool: Pool, scores: np.ndarray, count: int) -> np.ndarray:
    """Rows in the order chosen. Where `scores` has several rows, they take turns to choose."""
    scores, apart = np.atleast_2d(scores), least_difference(judge)
    climbing = len(judge.brief.objectives) == 1 or not judge.meets(pool.values).any()
    weight = _CROWDING_WHILE_CLIMBING if climbing else _CROWDING
    by_component = np.ascontiguousarray(pool.amounts.T, dtype="float32")
    crowding, chosen = np.zeros(len(pool)), []
    for turn in range(count):
        best = int((scores[turn % len(scores)] - crowding).argmax())
        if np.isinf(crowding[best]):
            break
        chosen.append(best)
        distances = exchanged(by_component.T, by_component[:, best])
        crowding = np.maximum(crowding, weight * (1 - distances / _UNRELATED))
        crowding[distances < apart - 1e-3] = np.inf
    return np.array(chosen)


def admissible(judge: Judge, pool: Pool) -> Pool:
    """The supported glasses, and of those the ordinary ones unless the bounds leave none."""
    pool = pool.take(pool.grounded)
    ordinary = judge.brief.space.excess(judge.brief.space.glasses(pool.amounts).moles) == 0
    return pool.take(ordinary) if ordinary.any() else pool


def pareto_front(gains: np.ndarray) -> np.ndarray:
    """The rows that no other beats in both columns, from the best in the first to the best in the second."""
    order = np.lexsort((-gains[:, 1], -gains[:, 0]))
    second = gains[order, 1]
    return order[second > np.maximum.accumulate(np.r_[-np.inf, second[:-1]])]


def _spread_along_front(judge: Judge, pool: Pool, count: int) -> np.ndarray:
    gains, apart = judge.gains(pool.values), least_difference(judge)
    front = pareto_front(gains)
    places, amounts = gains[front, 0] - gains[front, 1], pool.amounts[front]
    room = np.full(len(front), np.inf)
    chosen: list[int] = []
    while len(chosen) < count and room[best := int(room.argmax())] > 0:
        chosen.append(best)
        room = np.minimum(room, np.abs(places - places[best])) * (exchanged(amounts, amounts[best]) >= apart)
    return front[np.sort(chosen)]


def least_difference(judge: Judge) -> float:
    """`DISTINCT`, or less where the bounds themselves leave little room."""
    space = judge.brief.space
    room = min(100 - space.low.sum(), (space.high - space.low).sum() / 2)
    return max(min(DISTINCT, room / 20, np.inf if space.centre is None else space.within / 5), 0.01)


def candidates(judge: Judge, pool: Pool, count: int) -> Pool:
    """From admissible glasses: those that meet the targets, best first, or else the closest misses."""
    meets = judge.meets(pool.values)
    if not meets.any():
        pool = pool.take(varied_best(judge, pool, pool.merit, count))
        missed = (-judge.margins(pool.values)).clip(0)
        others = np.delete(missed, missed[0].argmax(), axis=1)  # than the one that blocks
        return pool.take(np.lexsort((missed.sum(axis=1), (others > 0).sum(axis=1))))
    pool = pool.take(meets)
    if len(judge.brief.objectives) == 2:
        return pool.take(_spread_along_front(judge, pool, count))
    pool = pool.take(varied_best(judge, pool, judge.score(pool.merit, pool.values), count))
    if judge.brief.objectives:
        return pool.take(np.argsort(-judge.gain(pool.values), kind="stable"))
    chances = judge.errors.chance(judge.brief.targets, pool.values, pool.widths)
    return pool.take(np.argsort(-chances, kind="stable"))
