"""Template filters that turn prose and formulas into each format's markup, escaping the text."""

from collections.abc import Callable, Sequence
from typing import Any

from markupsafe import Markup, escape

from grader.rendering.document import Text, plain
from grader.rendering.maths import Maths
from grader.rendering.notations import MATHML


def html(text: Text) -> Markup:
    return Markup(
        "".join(
            [escape(p) if isinstance(p, str) else f"<math>{MATHML.show(p)}</math>" for p in text]
        )
    )


def html_chain(chain: Sequence[Maths]) -> Markup:
    return Markup(" ".join(f'<math displaystyle="true">{MATHML.show(m)}</math>' for m in chain))


def html_rows(rows: Sequence[Sequence[str]], headed: object) -> Markup:
    """Table rows. A template's loop over cells would be the slowest part of a page."""
    first = '<tr><th scope="row">{}</th><td>' if headed else "<tr><td>{}</td><td>"
    escaped = (str(escape("\0".join(row))).split("\0") for row in rows)
    return Markup(
        "\n".join(
            first.format(row[0]) + "</td><td>".join(row[1:]) + "</td></tr>" for row in escaped
        )
    )


FILTERS: dict[str, Callable[..., Any]] = {
    each.__name__: each for each in (html, html_chain, html_rows, plain)
}
