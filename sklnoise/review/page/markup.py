"""Build HTML so that a user's text can only ever be text."""

import html
from collections.abc import Iterable
from typing import Any

_MAX_CHARACTERS = 300


class Markup(str):
    """HTML that is safe as it stands. Any other string is escaped on its way into an element."""


def element(name: str, *children: Any, **attributes: Any) -> Markup:
    """Return an element. Write `class_` for "class" and `data_sort` for "data-sort"."""
    opening = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{html.escape(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Markup(f"<{name}{opening}>{join(children)}</{name}>")


def join(children: Iterable[Any]) -> Markup:
    """Put elements and text one after another."""
    return Markup("".join(c if isinstance(c, Markup) else html.escape(str(c)) for c in children))


def clip(value: Any, length: int = _MAX_CHARACTERS) -> str:
    """Shorten a user's text, which may be of any length."""
    text = str(value)
    return text if len(text) <= length else text[: length - 1] + "…"


def table(header: Iterable[Any], rows: Iterable[Iterable[Any]]) -> Markup:
    """Return a table of plain text."""
    body = (_row("td", row, _MAX_CHARACTERS) for row in rows)
    return element("table", element("thead", _row("th", header, 60)), element("tbody", *body))


def _row(cell: str, values: Iterable[Any], length: int) -> Markup:
    # A page has some 100,000 of these cells: too many for a call to `element` each.
    cells = "".join([f"<{cell}>{html.escape(clip(value, length))}</{cell}>" for value in values])
    return Markup(f"<tr>{cells}</tr>")
