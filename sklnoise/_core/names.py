"""Find a column by the name that someone typed."""

import difflib
import re
from collections.abc import Sequence
from typing import Any

from sklnoise._core.encoding.parsing import fold
from sklnoise._core.errors import OptionError


class ColumnNameError(OptionError):
    """A name matches no column, or several."""


def bare(name: Any) -> str:
    """Keep only the letters and digits of a name, in lower case."""
    return re.sub(r"[\W_]+", "", fold(str(name)))


def matching(names: Sequence[Any], wanted: Any) -> list[int]:
    """Return the positions of `wanted`: as typed, else ignoring case, else punctuation too."""
    for spell in (lambda name: str(name).strip(), lambda name: fold(str(name)), bare):
        key = spell(wanted)
        if key and (found := [at for at, name in enumerate(names) if spell(name) == key]):
            return found
    return []


def find_column(names: Sequence[Any], wanted: Any) -> int:
    """Return the position of one column, or raise an error that lists the nearest names."""
    found = matching(names, wanted)
    if len(found) > 1:
        raise ColumnNameError(f"{len(found)} columns are named {wanted!r}. Give each its own name.")
    if not found:
        raise ColumnNameError(f"There is no column {wanted!r}. {suggest(wanted, names)}")
    return found[0]


def suggest(wanted: Any, names: Sequence[Any]) -> str:
    """Return a sentence that lists the names most like `wanted`."""
    by_key = {fold(str(name)): str(name).strip()[:60] for name in names if str(name).strip()}
    if nearest := difflib.get_close_matches(fold(str(wanted)), by_key, n=3, cutoff=0.5):
        return f"The nearest names are: {', '.join(repr(by_key[key]) for key in nearest)}."
    listed = ", ".join(map(repr, list(by_key.values())[:30]))
    return f"The names are: {listed}{', ...' * (len(by_key) > 30)}."
