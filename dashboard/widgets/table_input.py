"""Takes a table from the viewer, as a file or as pasted cells, and shows how it was read."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import islice
from secrets import token_hex
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dashboard.link import BASES
from dashboard.widgets.pickers import bound
from dashboard.widgets.text import plain_text
from engine.chemistry.composition import Basis
from engine.chemistry.notation import subscripted
from engine.data.tables.reading import MissingBasisError, SeveralSheetsError, Table, read_table
from engine.errors import InputError

MOST_GLASSES = 100_000  # a server is shared; the command takes ten times as many
_MOST_REFUSALS_SHOWN = 4


@dataclass(eq=False)
class Given:
    """A viewer's table with their answers about it. It lives in their session and nowhere else."""

    name: str
    content: bytes | str
    measured: bool
    accept: Callable[[Table], None]  # may refuse the table with an `InputError`
    answers: dict[str, Any] = field(default_factory=dict)  # `basis`, `sheet` and `parts`
    sheets: list[str] = field(default_factory=list)
    needs_basis: bool = False
    table: Table | None = None
    problem: str = ""

    def read(self, **answers: Any) -> None:
        if "sheet" in answers:  # another sheet may state its own basis
            self.answers, self.needs_basis = {}, False
        self.answers |= answers
        self.table, self.problem = None, ""
        try:
            table = read_table(self.content, measured=self.measured, **self.answers)
            if len(table.cells) > MOST_GLASSES:
                raise InputError(
                    f"This page takes {MOST_GLASSES:,} glasses, and this table has {len(table.cells):,}. "
                    "The `glassatlas` command takes larger ones."
                )
            self.table = table
            self.accept(table)
        except SeveralSheetsError as error:
            self.sheets = error.sheets
        except MissingBasisError:
            self.needs_basis = True
        except InputError as error:
            self.problem = str(error)


def give(purpose: str, given: Given) -> None:
    """Read this table, and put it where `table_input` finds it."""
    st.session_state[f"given-{purpose}"] = given
    given.read()


def table_input(
    purpose: str,
    measured: bool = False,
    accept: Callable[[Table], None] = lambda _table: None,
    on_remove: Callable[[], None] = lambda: None,
) -> Given | None:
    """The table outlasts a visit to another page. None until one is given."""
    slot, box = f"given-{purpose}", f"box-{purpose}"
    uploader = st.session_state.setdefault(box, token_hex(4))

    def take(name: str, content: bytes | str) -> None:
        give(purpose, Given(name, content, measured, accept))
        del st.session_state[box]  # new keys empty the uploader and close the paste box

    def take_file() -> None:
        if file := st.session_state[f"file-{uploader}"]:
            take(file.name, file.getvalue())
            # Streamlit would keep every upload until the session ends.
            context: Any = get_script_run_ctx()
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)

    def remove() -> None:
        st.session_state.pop(slot, None)
        on_remove()

    given = st.session_state.get(slot)
    label = "Another table, which replaces this one" if given else "Excel workbook, CSV or text"
    st.file_uploader(label, key=f"file-{uploader}", on_change=take_file)
    with st.container(horizontal=True):
        with (
            st.popover("Paste cells", icon=":material/content_paste:", key=f"paste-{uploader}"),
            st.form(f"form-{uploader}", border=False, width=520),
        ):
            cells = f"cells-{uploader}"
            st.text_area("Cells copied from a spreadsheet, with their headers", height=220, key=cells)
            st.form_submit_button(
                "Read", type="primary", on_click=lambda: take("Pasted cells", st.session_state[cells])
            )
        if given:
            st.button("Remove", icon=":material/delete:", on_click=remove, key=f"remove-{purpose}")
    if given:
        _questions(given)
    return given


def _questions(given: Given) -> None:
    def answer(name: str, default: object = None) -> dict[str, Any]:
        return bound(
            f"answer-{name}", given.answers.get(name, default), lambda value: given.read(**{name: value})
        )

    if given.sheets:
        st.selectbox("Several sheets hold compositions. Which one?", given.sheets, None, **answer("sheet"))
    if given.needs_basis:
        basis: Basis | None = given.answers.get("basis")
        question = "The table does not state its basis. Which is it?"
        st.segmented_control(
            question, BASES, format_func="{}%".format, required=bool(basis), **answer("basis")
        )
    if given.answers.get("parts") or (given.table and given.table.refused_totals):
        st.checkbox("The amounts are parts, in any total", **answer("parts", False))


def reading_account(name: str, table: Table | None, problem: str = "") -> None:
    with st.container(border=True, gap="xxsmall", key="account"):
        st.subheader("How it was read", anchor=False)
        plain_text(name[:200], "note")
        plain_text(problem, "problem")
        if table is None:
            plain_text("" if problem else "Answer the question above.", "caution")
            return
        account = replace(table.account, components=tuple(map(subscripted, table.account.components)))
        for line in account.lines():  # apart, so that one long line cannot cut off the others
            plain_text(line)
        refusals = [
            line
            for line in map(table.refusal, islice(table.refused, _MOST_REFUSALS_SHOWN))
            if line != problem
        ]
        if (more := len(table.refused) - _MOST_REFUSALS_SHOWN) > 0:
            refusals.append(f"{more:,} more were refused.")
        plain_text("\n".join(refusals), "caution")
