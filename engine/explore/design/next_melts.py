"""What to melt next: the batch whose best result is expected to improve most on the glasses in hand.

Measurements are simulated with the model's own errors, which similar glasses share. A second glass from the
same corner therefore adds little, and the batch comes out varied.
"""

from dataclasses import dataclass

import numpy as np

from engine.explore.design.chance import scaled
from engine.explore.design.choosing import varied_best
from engine.explore.design.evolution import leanings
from engine.explore.design.judging import Judge, Pool
from engine.explore.design.space import exchanged
from engine.properties import PROPERTIES

MOST_MELTS = 12
_CONTENDERS, _TRIALS = 120, 512
_APART = 8.0  # percent exchanged between two melts of a batch, where the bounds leave room
_SHARED_ERROR_RANGE = 25.0  # percent exchanged, over which two glasses' errors lose most of their likeness


@dataclass(frozen=True, eq=False)
class NextMelts:
    pool: Pool
    expected_improvement: np.ndarray  # what each adds to the melts before it, in spreads


def _simulated(judge: Judge, pool: Pool, random: np.random.Generator) -> np.ndarray:
    """Measurements that the glasses might give, (n_trials, n_glasses, n_keys)."""
    keys = judge.brief.keys
    likeness = np.exp(-exchanged(pool.amounts[:, None], pool.amounts) / _SHARED_ERROR_RANGE)
    among_glasses = np.linalg.cholesky(likeness + 1e-6 * np.eye(len(pool)))
    scores = (
        among_glasses @ random.standard_normal((_TRIALS, *pool.values.shape)) @ judge.errors.mixing(keys).T
    )
    centres = scaled(pool.values, keys)
    # Errors beyond the interval are mostly slips in publications, and nothing to hope for.
    errors = [judge.errors.errors_at(scores[..., at], key).clip(-1, 1) for at, key in enumerate(keys)]
    trials = centres + np.stack(errors, axis=-1) * pool.widths
    return np.stack([PROPERTIES[key].from_scale(trials[..., at]) for at, key in enumerate(keys)], axis=-1)


def _worth(judge: Judge, values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The objectives where the targets are met. With no objectives, the margin to the nearest limit."""
    if not judge.brief.objectives:
        return judge.margins(values).min(axis=-1)
    return np.where(judge.meets(values), judge.gain(values, places), -np.inf)


def next_melts(judge: Judge, pool: Pool, in_hand: np.ndarray, count: int, seed: int) -> NextMelts:
    """`in_hand` holds the values of the user's own glasses within the bounds, (n_glasses, n_keys)."""
    random = np.random.default_rng(seed)
    places = leanings(judge, pool.values, pool.merit, _TRIALS)[:, None]
    scores = judge.score(pool.merit, pool.values, places[:: _TRIALS // 16])
    pool = pool.take(varied_best(judge, pool, scores, _CONTENDERS))
    worth = _worth(judge, _simulated(judge, pool, random), places)

    best = np.broadcast_to(_worth(judge, in_hand[None], places).max(axis=1, initial=-np.inf), _TRIALS)
    # With nothing in hand, a melt counts from the weakest contender, or from just meeting the targets.
    if judge.brief.objectives:
        floor = judge.gain(pool.values[None], places).min(axis=1)
    else:
        floor = np.minimum(judge.margins(pool.values).min(axis=1).max(), 0)
    best = np.where(np.isfinite(best), best, floor)

    chosen: list[int] = []
    improvements, room = [], np.full(len(pool), 2 * _APART)
    for _ in range(min(count, len(pool))):
        expected = (worth - best[:, None]).clip(0).mean(axis=0)
        apart = room >= room.max() / 2
        chosen.append(int(np.where(apart, expected, -1).argmax()))  # among equals, the best candidate
        room = np.minimum(room, exchanged(pool.amounts, pool.amounts[chosen[-1]]))
        improvements.append(expected[chosen[-1]])
        best = np.maximum(best, worth[:, chosen[-1]])
    return NextMelts(pool.take(np.array(chosen)), np.array(improvements))
