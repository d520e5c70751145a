"""What `/uncertainty` shows of one property, from its served mixture and its test glasses."""

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score

from engine.chemistry.composition import Compositions
from engine.explore.ternary import GRID
from engine.models.kiss_gp import Mixture, Posterior
from engine.models.protocol import SIGMAS_IN_INTERVAL, Estimate, Model
from engine.properties import PROPERTIES
from engine.studies.uncertainty_jobs import Dataset
from engine.studies.uncertainty_published import BEST_SINGLE, MIXTURE

_BINS = 40
_FEWEST_GLASSES = 5  # of the test set; fewer give no error worth showing
_SYSTEM = ("Na2O", "SiO2", "B2O3")
_SODA_CORNER = Compositions(_SYSTEM, GRID[GRID[:, 0] >= 0.85])
_COMMON_SILICATES = Compositions(_SYSTEM, GRID[(GRID[:, 2] == 0) & (abs(GRID[:, 0] - 0.25) < 0.105)])


def property_tables(
    data: Dataset, mixture: Mixture, starts: pd.DataFrame, atlas: Model
) -> dict[str, pd.DataFrame]:
    """`atlas` must not have seen the test glasses."""
    glasses, measured = data.test.compositions(), data.values(data.test)
    posterior, theirs = mixture.posterior(glasses), atlas.predict(glasses, [data.key]).estimates[data.key]
    tested = pd.DataFrame(
        {"measured": measured, "predicted": posterior.mean, "model_sigma": posterior.model_sigma}
    )
    components = _by_component(data, posterior, theirs)
    counts, edges = np.histogram(data.values(data.prepared.account.glasses), _BINS)
    return {
        "tested": tested.round(PROPERTIES[data.key].digits + 1).astype("float32"),
        "distribution": pd.DataFrame({"low": edges[:-1], "high": edges[1:], "glasses": counts}),
        "components": components,
        "by_count": _by_count(data, np.abs(posterior.mean - measured)),
        "scores": _scores(data, mixture, posterior, starts, theirs),
        "summary": pd.DataFrame([_summary(data, mixture, posterior, components)]),
    }


def _by_component(data: Dataset, posterior: Posterior, theirs: Estimate) -> pd.DataFrame:
    """Means over the test glasses that hold each component. Errors are root mean squares, like a σ."""
    holds, measured = data.fractions(data.test) > 0, data.values(data.test)
    counts = holds.sum(axis=0)

    def mean(values: np.ndarray) -> np.ndarray:
        return values @ holds / np.where(counts >= _FEWEST_GLASSES, counts, np.nan)

    table = {
        "component": data.prepared.components,
        "glasses": counts + (data.fractions(data.development) > 0).sum(axis=0),
        "test_glasses": counts,
        "model_sigma": mean(posterior.model_sigma),
        "sigma": mean(posterior.sigma),
        "error": np.sqrt(mean((posterior.mean - measured) ** 2)),
        "atlas_sigma": mean((theirs.high - theirs.low) / (2 * SIGMAS_IN_INTERVAL)),
        "atlas_error": np.sqrt(mean((theirs.value - measured) ** 2)),
    }
    return pd.DataFrame(table).sort_values("glasses", ascending=False, kind="stable")


def _by_count(data: Dataset, errors: np.ndarray) -> pd.DataFrame:
    everyone, tested = (np.diff(part.moles.indptr) for part in (data.prepared.account.glasses, data.test))
    table = pd.Series(errors).groupby(tested).agg(test_glasses="size", mean_error="mean")
    table = table.assign(glasses=pd.Series(everyone).value_counts()).reset_index(names="components")
    return table[table["test_glasses"] >= _FEWEST_GLASSES]


def _scores(
    data: Dataset, mixture: Mixture, posterior: Posterior, starts: pd.DataFrame, theirs: Estimate
) -> pd.DataFrame:
    """The mixture has seen every glass outside the test set, so its validation R² is its members' mean."""
    members, measured = starts[starts["chosen"]].set_index("fold"), data.values(data.test)
    best = members["validation"].idxmax()
    seen = mixture.posterior(data.development.compositions(), with_variances=False).mean
    rows = [
        (BEST_SINGLE, *members.loc[best, ["train", "validation"]], r2_score(measured, posterior.means[best])),
        (
            MIXTURE,
            r2_score(data.values(data.development), seen),
            members["validation"].mean(),
            r2_score(measured, posterior.mean),
        ),
        ("atlas", np.nan, np.nan, r2_score(measured, theirs.value)),
    ]
    return pd.DataFrame(rows, columns=["model", "train", "validation", "test"])


def _summary(data: Dataset, mixture: Mixture, posterior: Posterior, components: pd.DataFrame) -> dict:
    errors = posterior.mean - data.values(data.test)
    corner, common = (np.median(mixture.posterior(part).sigma) for part in (_SODA_CORNER, _COMMON_SILICATES))
    shown = components.dropna()
    commonest, _, rarest = np.array_split(shown["model_sigma"].to_numpy(), 3)
    return {
        "glasses": len(data.prepared.account.glasses),
        "test_glasses": len(errors),
        "components": len(components),
        "noise": mixture.noise,
        "coverage": np.mean(np.abs(errors) <= SIGMAS_IN_INTERVAL * posterior.sigma),
        "corner_ratio": corner / common,
        "rarity_ratio": rarest.mean() / commonest.mean(),
        "rarity_correlation": shown["model_sigma"].corr(shown["glasses"], method="spearman"),
    }
