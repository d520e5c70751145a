"""Navigation. A new page is one file in `views/` and one line here."""

import streamlit as st

from dashboard import state
from dashboard.views import (
    accuracy,
    cleaning,
    compare,
    curves,
    data,
    design,
    extrapolation,
    files,
    glass,
    report,
    ternary,
    uncertainty,
)
from dashboard.widgets.frame import page_frame

PAGES = {  # by section and path
    "": {
        "": ("Glass", glass.show),
        "curves": ("Curves", curves.show),
        "ternary": ("Ternary", ternary.show),
        "compare": ("Compare", compare.show),
        "design": ("Design", design.show),
        "data": ("Data", data.show),
        "files": ("Files", files.show),
        "report": ("Report", report.show),
    },
    "Evidence": {
        "accuracy": ("Accuracy", accuracy.show),
        "cleaning": ("Cleaning", cleaning.show),
        "extrapolation": ("Extrapolation", extrapolation.show),
        "uncertainty": ("Uncertainty", uncertainty.show),
    },
}


def navigate() -> None:
    # No icons: Streamlit would fetch a page's icon from Google, to use as the tab's.
    pages = {
        section: [
            st.Page(show, title=title, url_path=path, default=not path) for path, (title, show) in own.items()
        ]
        for section, own in PAGES.items()
    }
    home = pages[""][0]
    page = st.navigation(pages, position="top")
    if state.take_home_request() and page is not home:
        st.switch_page(home)
    state.read_link(page.url_path)
    with page_frame(page.title):
        page.run()
    state.write_link()


if __name__ == "__main__":  # a viewer's run
    navigate()
elif __name__ == "app":  # imported by `streamlit run dashboard/app.py`, which gets the same server
    from dashboard.server import SETTINGS

    app = st.App(**SETTINGS)
