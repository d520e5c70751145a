"""HTML in which text stays text."""

from collections.abc import Iterable
from html import escape


class Markup(str):
    """Text that is already HTML."""


def tag(name: str, *children: str | Iterable[str], css: str = "", **attributes: str) -> Markup:
    """An element. Every child that is not itself `Markup` is escaped, as is every attribute."""
    flat = [part for child in children for part in ([child] if isinstance(child, str) else child)]
    inner = "".join(part if isinstance(part, Markup) else escape(part) for part in flat)
    pairs = {"class": css, **attributes}.items()
    written = "".join(f' {key.replace("_", "-")}="{escape(value)}"' for key, value in pairs if value)
    return Markup(f"<{name}{written}>{inner}</{name}>")
