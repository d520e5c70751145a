"""Table 1 of Bishnoi et al., Materials Advances, DOI 10.1039/d0ma00764a: test R² on their own data."""

import pandas as pd

BASELINES = ("Linear regression", "XGBoost", "Deep network")
BEST_SINGLE, MIXTURE = "KISS-GP, best single", "KISS-GP, mixture of folds"

PUBLISHED = pd.DataFrame.from_dict(
    {
        "density": (0.92, 0.95, 0.95, 0.96),
        "youngs_modulus": (0.78, 0.84, 0.86, 0.89),
        "shear_modulus": (0.77, 0.86, 0.88, 0.91),
        "bulk_modulus": (0.75, 0.87, 0.89, 0.90),
        "cte": (0.67, 0.78, 0.80, 0.79),
        "hardness": (0.62, 0.77, 0.80, 0.74),
        "refractive_index": (0.92, 0.94, 0.94, 0.96),
        "tg": (0.79, 0.88, 0.90, 0.92),
        "liquidus": (0.60, 0.79, 0.80, 0.85),
    },
    orient="index",
    columns=[*BASELINES, BEST_SINGLE],
)
