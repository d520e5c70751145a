"""Plain Streamlit pages that compute nothing, for `pages.py` to time the dashboard against."""

import gc

import numpy as np
import streamlit as st
from plotly.figure_factory import create_ternary_contour

from engine.explore.ternary import GRID


@st.cache_resource
def freeze_once() -> None:
    gc.collect()
    gc.freeze()


freeze_once()
if st.query_params.get("job") == "ternary":
    left = st.selectbox("Left", ["Na2O"], accept_new_options=True)
    values = GRID[:, 0] + np.sin(4 * GRID[:, 1]) * GRID[:, 2] * len(left)
    figure = create_ternary_contour(
        GRID.T.copy(), values, pole_labels=["SiO2", left, "B2O3"], ncontours=10, interp_mode="cartesian"
    )
    st.container(key="map").plotly_chart(figure)
else:
    amounts = [st.slider(f"Oxide {index}", 0, 100, 10) for index in range(6)]
    # The first metric repeats a slider, so that the browser can see the answer arrive.
    for column, value in zip(st.columns(9), [amounts[0], *range(8)], strict=True):
        column.metric("Property", value)
