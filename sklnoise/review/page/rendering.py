"""The templates. Everything that goes into one is escaped, so a user's text stays text."""

import base64
import hashlib
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from sklnoise._core.wording import plural
from sklnoise.review.page.cases import Case
from sklnoise.review.verdict import ROUND, roughly

MAX_REPORT_COLUMNS = 40
_MAX_REPORT_CHARACTERS = 300
_MAX_SUSPECT_BYTES = 3_500_000


def render(template: str, **context: Any) -> str:
    """Fill in a template."""
    return _TEMPLATES.get_template(template).render(context)


def render_report(cases: Sequence[Case], *, may_cut: bool, **context: Any) -> str:
    """Return the report. If it `may_cut`, it lists no more cases than a browser opens at once."""
    bodies, size = [], 0
    for case in cases:
        body = render("suspect.html", case=case, length=_MAX_REPORT_CHARACTERS)
        if (size := size + len(body.encode())) > _MAX_SUSPECT_BYTES and may_cut:
            break
        bodies.append(body)
    listed = {"bodies": bodies, "cases": cases[: len(bodies)], "length": _MAX_REPORT_CHARACTERS}
    return render("report.html", **listed, **context)


def policy(script: str) -> str:
    """Return a content security policy that loads nothing, and runs no script but this one."""
    digest = base64.b64encode(hashlib.sha256(_source(script).encode()).digest()).decode()
    return f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"


def _source(name: str) -> str:
    return files("sklnoise.review").joinpath("templates", name).read_text(encoding="utf-8")


def _clip(value: Any, length: int = 60) -> str:
    """Shorten a user's text, which may be of any length."""
    text = str(value)
    return text if len(text) <= length else text[: length - 1] + "…"


def _column(name: Any) -> str:
    return _clip(name) if isinstance(name, str) else f"column {_clip(name)}"


_TEMPLATES = Environment(
    loader=PackageLoader("sklnoise.review"),
    autoescape=True,
    auto_reload=False,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"clip": _clip, "column": _column}
_TEMPLATES.filters |= {"plural": plural, "roughly": roughly, "as": format}
_TEMPLATES.globals |= {"source": _source, "policy": policy, "ROUND": ROUND}
