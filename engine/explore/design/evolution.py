"""The search: many measured glasses, each improved by the changes that a melter would try.

Every round takes a varied set of the best glasses so far, and either aims each at the targets or alters it at
random. The model's values screen the random changes; only the best get intervals and support.
"""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from engine.explore.design.brief import Brief
from engine.explore.design.choosing import admissible, pareto_front, varied_best
from engine.explore.design.judging import Judge, Pool
from engine.explore.design.moves import aimed, altered
from engine.explore.design.seeds import Library
from engine.explore.design.space import Space

Progress = Callable[[float], object]  # gets the share of the work that is done

MOST_SECONDS = 20.0
_SEEDS, _MANY_SEEDS = 300, 1000  # many for objectives and hard targets, which lie at the edge of the known
_PROMISED_DEPTH, _PER_SPREAD_TO_GO = 0.3, 2.0
_PARENTS, _CHILDREN, _CHILDREN_JUDGED = 32, 14, 2
_AIMED_PARENTS, _AIMED_CHILDREN = 12, 16
_ROUNDS, _MOST_ROUNDS = 4, 24
_PLENTY = 10  # times the candidates wanted: with fewer glasses that meet the targets, the search goes on


def _first_rows(amounts: np.ndarray) -> np.ndarray:
    """Where each composition first appears."""
    fingerprints = (amounts * np.sqrt(np.arange(amounts.shape[1]) + np.pi)).sum(axis=1)
    return np.sort(np.unique(fingerprints, return_index=True)[1])


def _starts(space: Space, seeds: np.ndarray, own: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The user's glasses and the seeds. Random mixtures serve bounds that no measured glass fits."""
    count = max(_SEEDS - len(seeds), _SEEDS // 20)
    mixtures = [own, space.low + (space.high - space.low) * random.random((count, len(space.low))) ** 4]
    if space.centre is not None:
        copies = np.tile(space.centre, (_SEEDS // 2, 1))
        mixtures += [copies[:1], altered(copies, copies, random)]
    amounts = space.project(np.vstack(mixtures))
    amounts = np.vstack([amounts[space.holds(amounts)], seeds])
    return amounts[_first_rows(amounts)]


def leanings(judge: Judge, values: np.ndarray, merit: np.ndarray, count: int) -> np.ndarray:
    """Evenly spaced places along the front so far and a little beyond its ends; with no front, one place."""
    if len(judge.brief.objectives) < 2:
        return np.zeros(1)
    gains = judge.gains(values[merit >= merit.max() - 20])  # those with no fault that the best one lacks
    first, last = (gains[pareto_front(gains)[[0, -1]]] @ [0.5, -0.5]).tolist()
    return np.linspace(last - 0.3, first + 0.3, count)


def _choose(judge: Judge, pool: Pool, merit: np.ndarray, count: int) -> np.ndarray:
    places = leanings(judge, pool.values, merit, count)[:, None]
    return varied_best(judge, pool, judge.score(merit, pool.values, places), count)


def _meeting(judge: Judge, pool: Pool) -> np.ndarray:
    return pool.grounded & judge.meets(pool.values)


def _first_pool(judge: Judge, starts: np.ndarray) -> Pool:
    centre = judge.brief.space.centre
    origins = starts if centre is None else np.broadcast_to(centre, starts.shape)
    return judge.judge(starts, origins)


def _promise(judge: Judge, pool: Pool) -> np.ndarray:
    """The merit that each glass would have inside the targets, less the way there."""
    count, aimed_at = len(judge.brief.targets), pool.values.copy()
    aimed_at[:, :count] = judge.inside_targets(pool.values[:, :count], _PROMISED_DEPTH)
    there, here = (judge.merit(pool.amounts, pool.origins, at, pool.widths) for at in (aimed_at, pool.values))
    return (
        pool.merit
        + there
        - here
        - _PER_SPREAD_TO_GO * (np.abs(aimed_at - pool.values) / judge.spreads).sum(axis=1)
    )


def _new_rows(space: Space, pool: Pool, amounts: np.ndarray) -> np.ndarray:
    new = _first_rows(np.vstack([pool.amounts, amounts])) - len(pool)
    return new[new >= 0][space.holds(amounts[new[new >= 0]])]


def _aimed_round(judge: Judge, pool: Pool, random: np.random.Generator) -> Pool:
    space = judge.brief.space
    # Until some glass meets the targets, being close is all that counts.
    merit = _promise(judge, pool) if _meeting(judge, pool).any() else pool.merit
    parents = pool.take(_choose(judge, pool, merit, _AIMED_PARENTS))
    amounts = space.project(aimed(judge, parents, _AIMED_CHILDREN, random))
    new = _new_rows(space, pool, amounts)
    return pool.join(judge.judge(amounts[new], parents.origins[new // _AIMED_CHILDREN])) if len(new) else pool


def _random_round(judge: Judge, pool: Pool, random: np.random.Generator) -> Pool:
    space = judge.brief.space
    parents = _choose(judge, pool, pool.merit, _PARENTS)
    places = np.resize(leanings(judge, pool.values, pool.merit, _PARENTS), len(parents))
    family = np.repeat(np.arange(len(parents)), _CHILDREN)
    mates = pool.amounts[random.choice(parents, len(family))]
    amounts = space.project(altered(pool.amounts[parents[family]], mates, random))
    new = _new_rows(space, pool, amounts)
    if not len(new):
        return pool
    amounts, family = amounts[new], family[new]
    origins, values = pool.origins[parents[family]], judge.quick_values(amounts)
    merit = judge.merit(amounts, origins, values, pool.widths[parents[family]])
    order = np.lexsort((-judge.score(merit, values, places[family]), family))
    best = order[np.arange(len(order)) - np.searchsorted(family[order], family[order]) < _CHILDREN_JUDGED]
    return pool.join(judge.judge(amounts[best], origins[best]))


class Evolution:
    """One seeded search. `own` holds the user's glasses, from which it starts too."""

    def __init__(self, library: Library, own: np.ndarray, count: int, seed: int, progress: Progress) -> None:
        self._library, self._own, self._count, self._progress = library, own, count, progress
        self._random = np.random.default_rng(seed)
        self._deadline = time.monotonic() + MOST_SECONDS
        self._rounds_done = 0

    def _grow(self, judge: Judge, pool: Pool, least_rounds: int, most_rounds: int) -> Pool:
        for done in range(most_rounds):
            plenty = _meeting(judge, pool).sum() >= _PLENTY * self._count
            if (done >= least_rounds and plenty) or time.monotonic() > self._deadline:
                break
            # Aiming needs targets, knows nothing of objectives, and cannot leave a dead end.
            aim = judge.brief.targets and (done % 4 == 0 or (done < _ROUNDS and not judge.brief.objectives))
            pool = (_aimed_round if aim else _random_round)(judge, pool, self._random)
            self._rounds_done += 1
            self._progress(1 - 0.92**self._rounds_done)  # how many rounds it takes is not known beforehand
        return pool

    def _search(self, judge: Judge, n_seeds: int) -> Pool | None:
        seeds = self._library.seeds(judge.brief, n_seeds, self._random)
        starts = _starts(judge.brief.space, seeds, self._own, self._random)
        if not len(starts):
            return None
        least = _MOST_ROUNDS if judge.brief.objectives else _ROUNDS
        most = _MOST_ROUNDS if n_seeds == _MANY_SEEDS else _MOST_ROUNDS // 2
        return self._grow(judge, _first_pool(judge, starts), least, most)

    def _concede(self, judge: Judge, pool: Pool) -> Pool:
        """Search afresh, keeping the other targets and pushing the one missed most as far as it goes."""
        brief, closest = judge.brief, pool.values[pool.merit.argmax()]
        at = int(judge.margins(closest).argmin())
        key, targets = brief.keys[at], dict(brief.targets)
        direction = 1 if closest[at] < targets.pop(key).low else -1
        relaxed = Brief(targets, {key: direction}, brief.space)
        pushed = (
            self._search(
                replace(judge, brief=relaxed, spreads=self._library.spreads(relaxed.keys)), _MANY_SEEDS
            )
            or pool
        )
        amounts, origins = (
            np.vstack([pool.amounts, pushed.amounts]),
            np.vstack([pool.origins, pushed.origins]),
        )
        judge, rows = replace(judge, conceded=at), _first_rows(amounts)
        return self._grow(judge, judge.judge(amounts[rows], origins[rows]), 0, _MOST_ROUNDS // 2)

    def run(self, judge: Judge) -> Pool | None:
        """Every composition that was judged; None if the space yields none."""
        pool = self._search(judge, _MANY_SEEDS if judge.brief.objectives else _SEEDS)
        if pool is not None and not judge.brief.objectives and not _meeting(judge, pool).any():
            pool = self._search(judge, _MANY_SEEDS) or pool
        if pool is None or not pool.grounded.any():
            return pool
        return pool if judge.meets(admissible(judge, pool).values).any() else self._concede(judge, pool)
