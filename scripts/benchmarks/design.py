"""The design search: how often it succeeds, whether its chances are right, and its speed."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.core.duplicate import DefaultDuplicateElimination
from pymoo.core.problem import Problem
from pymoo.core.repair import Repair

from engine.bundle import load_bundle
from engine.chemistry.valences import usual_oxide
from engine.data.cleaning import distinct_glasses
from engine.data.families import OXIDE_FAMILIES, glass_families
from engine.data.glasses import Glasses
from engine.data.splits import Split, is_test
from engine.explore.design.brief import Brief
from engine.explore.design.chance import ErrorShape, error_shape, values_and_widths
from engine.explore.design.choosing import admissible, candidates
from engine.explore.design.judging import Judge, Pool
from engine.explore.design.limits import Range
from engine.explore.design.results import DEFAULT_COUNT, Design, run_design
from engine.explore.design.seeds import Library
from engine.explore.design.space import OXIDISED, design_space
from engine.explore.search import Query, search
from engine.explore.ternary import predict_map, triangle_of
from engine.models.protocol import Model
from engine.properties import MAIN_KEYS
from scripts.benchmarks.rows import HELD_OUT_BUNDLE, Row, median_seconds

TOLERANCE = 0.1  # of a property's spread among glasses, on each side: about 15 °C of Tg, or 0.015 of index
_WIDER_TOLERANCES = (TOLERANCE, 0.25, 0.5, 1.0)  # only wide briefs give high chances
_RACES, _PATIENCE = 9, 10  # the genetic algorithm is stopped at this many times our time
_SAME_QUALITY = 0.98


@dataclass(frozen=True)
class _Setting:
    model: Model
    errors: ErrorShape
    known: Glasses  # all that the searches may start from
    library: Library
    unseen: Glasses  # with at least three of the main properties

    def targets(
        self, row: int, random: np.random.Generator, tolerance: float = TOLERANCE
    ) -> dict[str, Range]:
        measured = self.unseen.records[list(MAIN_KEYS)].iloc[row].dropna()
        widths = {
            key: tolerance * self.library.spread(key) for key in random.choice(measured.index, 3, False)
        }
        return {key: Range(measured[key] - width, measured[key] + width) for key, width in widths.items()}

    def design(self, brief: Brief) -> Design:
        return run_design(brief, self.model, self.errors, library=self.library)


def _briefs(
    setting: _Setting, rows: np.ndarray, own_components: bool, tolerance: float = TOLERANCE
) -> list[Brief]:
    random, briefs = np.random.default_rng(0), []
    for row in random.choice(rows, 100, replace=False):
        named = setting.unseen.take(np.array([row])).compositions().components if own_components else ()
        allowed = [usual_oxide(name) if name in OXIDISED else name for name in named]  # no bare metals
        space = design_space(dict.fromkeys(allowed, Range()), "mol", others=True)
        briefs.append(Brief(setting.targets(row, random, tolerance), {}, space))
    return briefs


def _success(setting: _Setting, briefs: list[Brief]) -> Row:
    reached, seconds = 0, []
    for brief in briefs:
        start = time.perf_counter()
        # The table names each candidate's nearest record. That is a label, and steers nothing.
        results = setting.design(brief).candidates.results
        seconds.append(time.perf_counter() - start)
        reached += bool(results["meets_targets"].all())
    median = statistics.median(seconds)
    return Row(
        "Briefs of ±0.1 spread around held-out glasses that get supported candidates, "
        "from the common oxides and each glass's own components",
        f"{reached} of {len(briefs)}, in a median of {median:.2f} s",
        "95 of 100, under 3 s",
        reached >= 95 and median < 3,
    )


def _also_reached(setting: _Setting, briefs: list[Brief], job: str) -> Row:
    return Row(job, f"{sum(setting.design(brief).reached for brief in briefs)} of {len(briefs)}", "", None)


def _calibration(setting: _Setting) -> Row:
    """A brief's own glass would always meet it, so each brief is tried on the other sources' glasses."""
    random, unseen = np.random.default_rng(1), setting.unseen
    prediction = setting.model.predict(unseen.compositions(), MAIN_KEYS)
    values, widths = values_and_widths(prediction, MAIN_KEYS)
    grounded = np.column_stack([prediction.grounded(key) for key in MAIN_KEYS])
    measured, sources = unseen.records[list(MAIN_KEYS)].to_numpy(float), unseen.sources().factorize()[0]
    stated, met = [], []
    for turn, row in enumerate(random.choice(len(unseen), 1200)):
        targets = setting.targets(row, random, _WIDER_TOLERANCES[turn % len(_WIDER_TOLERANCES)])
        columns = [MAIN_KEYS.index(key) for key in targets]
        low, high = np.array(list(targets.values())).T
        usable = (grounded[:, columns] & ~np.isnan(measured[:, columns])).all(axis=1) & (
            sources != sources[row]
        )
        # Like candidates, these glasses are predicted to meet the brief.
        rows = np.flatnonzero(
            usable & ((values[:, columns] >= low) & (values[:, columns] <= high)).all(axis=1)
        )
        chosen = np.ix_(random.permutation(rows)[:DEFAULT_COUNT], np.array(columns))
        stated.append(setting.errors.chance(targets, values[chosen], widths[chosen]))
        met.append(((measured[chosen] >= low) & (measured[chosen] <= high)).all(axis=1))
    chances, outcomes = np.concatenate(stated), np.concatenate(met)
    fifths = [np.minimum(chances * 5, 4).astype(int) == fifth for fifth in range(5)]
    pairs = [(100 * chances[rows].mean(), 100 * outcomes[rows].mean()) for rows in fifths]
    gap = max(abs(said - seen) for said, seen in pairs)
    listed = ", ".join(f"{said:.0f} vs {seen:.0f}" for said, seen in pairs)
    return Row(
        "Stated chance against the observed rate, by fifth",
        f"{listed}%; largest gap {gap:.1f} points over {len(chances):,} pairs",
        "within 10 points in each",
        bool(gap <= 10),
    )


def _quality(judge: Judge, pool: Pool) -> float:
    """The mean chance of twenty distinct candidates. A missing one counts as zero."""
    if not pool.grounded.any():
        return 0.0
    chosen = candidates(judge, admissible(judge, pool), DEFAULT_COUNT)
    chances = judge.errors.chance(judge.brief.targets, chosen.values, chosen.widths)
    return float((chances * judge.meets(chosen.values)).sum() / DEFAULT_COUNT)


class _SameProblem(Problem):
    """Our bounds, rounding and merit. It keeps every glass that it judges."""

    def __init__(self, judge: Judge) -> None:
        space = judge.brief.space
        super().__init__(n_var=len(space.components), n_obj=1, xl=space.low, xu=space.high)
        self.judge = judge
        self.pool: Pool | None = None

    def _evaluate(self, x: np.ndarray, out: dict, *_arguments: object, **_options: object) -> None:
        judged = self.judge.judge(x, x)
        self.pool = judged if self.pool is None else self.pool.join(judged)
        out["F"] = -judged.merit


class _SameProjection(Repair):
    def _do(self, problem: _SameProblem, x: np.ndarray, **_options: object) -> np.ndarray:
        return problem.judge.brief.space.project(x + 1e-9)


def _genetic(setting: _Setting, judge: Judge, quality: float, most: float) -> tuple[float, float]:
    """Its seconds until it matches the quality, and the share reached. It starts from real glasses."""
    space, random = judge.brief.space, np.random.default_rng(0)
    amounts = space.amounts_of(setting.known.take(random.choice(len(setting.known), 1000)).compositions())
    problem = _SameProblem(judge)
    algorithm = GA(
        pop_size=100,
        sampling=amounts[amounts.sum(axis=1) > 99][:100],
        repair=_SameProjection(),
        # Without this its population closes in on one glass, and it never has twenty distinct ones.
        eliminate_duplicates=DefaultDuplicateElimination(epsilon=2.5),
    )
    algorithm.setup(problem, termination=("n_gen", 10_000), seed=0)
    seconds, share = 0.0, 0.0
    while seconds < most and share < _SAME_QUALITY:
        start = time.perf_counter()
        algorithm.next()
        seconds += time.perf_counter() - start  # checking its quality is not counted
        share = 0.0 if problem.pool is None else _quality(judge, problem.pool) / quality
    return min(seconds, most), share


def _race(setting: _Setting, briefs: list[Brief]) -> Row:
    ratios, shares = [], []
    for brief in briefs:
        start = time.perf_counter()
        found = setting.design(brief)
        seconds = time.perf_counter() - start
        if found.reached:
            theirs, share = _genetic(
                setting, found.judge, _quality(found.judge, found.pool), _PATIENCE * seconds
            )
            ratios.append(theirs / seconds)
            shares.append(share)
        if len(ratios) == _RACES:
            break
    ratio, stopped = statistics.median(ratios), sum(share < _SAME_QUALITY for share in shares)
    return Row(
        "Design search against pymoo's genetic algorithm, to the same mean chance of 20 distinct candidates",
        f"median {ratio:.1f} times faster, least {min(ratios):.1f}; in {stopped} of {len(ratios)} briefs "
        f"it was stopped short at {_PATIENCE} times our time. It ended at a median of "
        f"{statistics.median(shares):.0%} of our quality",
        "5 times faster",
        ratio >= 5,
    )


def _database_search(model: Model) -> Row:
    query = Query(
        "wt",
        {"SiO2": Range(20, 80), "B2O3": Range(), "Na2O": Range(high=20)},
        banned=["Pb"],
        properties={"tg": Range(high=650), "density": Range(2, 4)},
        author="a",
        years=Range(1950, 2020),
    )
    triangle = triangle_of(["SiO2", "Na2O", "B2O3"], "mol")
    ours, ternary = (
        median_seconds(lambda: search(query)),
        median_seconds(lambda: predict_map(model, triangle, "tg")),
    )
    return Row(
        "Search of the whole database, with eight conditions",
        f"{1000 * ours:.0f} ms; a ternary map takes {1000 * ternary:.0f} ms",
        "no more than a ternary map",
        ours <= ternary,
    )


def run(
    bundle_folder: Path = HELD_OUT_BUNDLE, held_out: Callable[[Glasses, Split], np.ndarray] = is_test
) -> list[Row]:
    """To tune, pass `is_validation` and a bundle that saw neither those glasses nor the test glasses."""
    bundle, glasses = load_bundle(bundle_folder), distinct_glasses()
    hidden = held_out(glasses, "new-publication")
    known = glasses.take(~hidden & ~is_test(glasses, "new-publication"))
    unseen = glasses.take(hidden & (glasses.records[list(MAIN_KEYS)].count(axis=1) >= 3).to_numpy())
    setting = _Setting(bundle.model("atlas"), error_shape(bundle), known, Library(known), unseen)

    briefs = _briefs(setting, np.arange(len(unseen)), own_components=True)
    wider = _briefs(setting, np.arange(len(unseen)), own_components=True, tolerance=_WIDER_TOLERANCES[1])
    oxides = np.flatnonzero(np.isin(glass_families(unseen), OXIDE_FAMILIES))
    common = _briefs(setting, oxides, own_components=False)
    return [
        _success(setting, briefs),
        _also_reached(setting, wider, "The same briefs, widened to ±0.25 spread"),
        _also_reached(
            setting, common, "Briefs of ±0.1 spread around oxide glasses, from common oxides alone"
        ),
        _calibration(setting),
        _race(setting, briefs),
        _database_search(setting.model),
    ]
