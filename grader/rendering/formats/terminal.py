"""Documents and scatterplots as plain text, for a terminal."""

import io
import re
import shutil
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from string import ascii_uppercase
from typing import Literal

from grader.regression.problem import Problem
from grader.rendering.document import (
    Beside,
    Block,
    DataTable,
    Heading,
    Marked,
    Output,
    Paragraph,
    Plot,
    Question,
    Scatter,
    Working,
    joined,
    plain,
)
from grader.rendering.exercise_text import ExerciseText
from grader.rendering.plots import Line, axes_of, best_line, reach_of_line, scatterplot
from grader.rendering.sheet import evidence, instructions, statement

WIDTH = 79
_PLOT_WIDTH, _PLOT_HEIGHT = 56, 16
# A story or an answer must not be able to move the cursor or retitle the window.
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
# For rich: no lines but a rule below the head, and one above the foot.
_RULES = "    \n    \n--- \n    \n    \n--- \n    \n    \n"


def as_text(blocks: Iterable[Block]) -> str:
    text = "\n".join(line for block in blocks for line in _lines(block))
    return printable(re.sub(r"\n{3,}", "\n\n", text))


def printable(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def wrapped(text: str, first: str = "", rest: str | None = None) -> str:
    rest = " " * len(first) if rest is None else rest
    return textwrap.fill(
        text, _columns(), initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
    )


def _columns() -> int:
    return max(40, min(WIDTH, shutil.get_terminal_size().columns - 1))


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Heading():
            title = plain(block.text)
            yield f"\n{title}\n{'-' * min(_width(title), _columns())}"
        case Paragraph():
            yield f"\n{wrapped(plain(block.text))}\n"
        case DataTable():
            head = list(map(plain, block.head))
            yield f"\n{table_text(block.rows, head, block.foot, justify='right', indent=4)}\n"
        case Beside():
            yield as_text(block.blocks)
        case Output():
            yield f"\n{block.caption}\n\n{textwrap.indent(block.as_text, '  ')}\n"
        case Plot():
            yield f"\n{_plot(block.scatter)}\n{wrapped(block.caption)}\n"
        case Question():
            yield wrapped(plain(joined([block.prompt, block.how_to_type])), f"{block.number}. ")
            for at, (letter, option) in enumerate(
                zip(ascii_uppercase, block.options, strict=False)
            ):
                yield wrapped(plain(option), f"   {letter}) ")
                if block.pictures:
                    yield textwrap.indent(_plot(block.pictures[at].scatter), " " * 6) + "\n"
        case Working():
            yield plain(block.title)
            steps = plain(joined([*((link,) for link in block.chain), block.after]))
            yield wrapped(steps, "    ", " " * 8 if block.chain else None)
        case Marked():
            typed = f" [{block.typed}]" if block.typed else ""
            yield f"{block.number}. {plain(block.title)}{typed}: {block.verdict_word}"
            yield from (
                wrapped(plain(t), "    ") for t in (block.happened, block.advice) if plain(t)
            )
            yield from _lines(block.plot) if block.plot else ()


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(c) in "WF" for c in text)
    return len(text) + wide - sum(map(bool, map(unicodedata.combining, text)))


def table_text(
    rows: Iterable[Sequence[str]],
    head: Sequence[str] = (),
    foot: Sequence[str] | None = None,
    *,
    justify: Literal["left", "right"] = "left",
    indent: int = 0,
) -> str:
    """Rows in aligned columns. No cell is wrapped or cut, since it may be a number or a path."""
    from rich.box import Box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def cells(row: Sequence[str]) -> list[Text]:
        return [Text(printable(cell)) for cell in row]  # Text, so that [brackets] are not markup

    table = Table(
        box=Box(_RULES, ascii=True),
        show_header=bool(head),
        show_footer=bool(foot),
        show_edge=False,
        pad_edge=False,
        padding=(0, 1, 0, 0),
    )
    for header, footer in zip(cells(head), cells(foot or [""] * len(head)), strict=True):
        table.add_column(header, footer)
    # rich is slow at laying out each cell, so a whole column goes in as one cell of many lines.
    columns = zip(*rows, strict=True)
    table.add_row(*(Text("\n".join(map(printable, column))) for column in columns))
    for column in table.columns:
        column.justify, column.no_wrap = justify, True
    out = io.StringIO()
    Console(
        file=out, width=100_000, color_system=None, force_jupyter=False, legacy_windows=False
    ).print(table)
    return "\n".join((" " * indent + line).rstrip() for line in out.getvalue().splitlines())


def problem_text(exercise_text: ExerciseText, problem: Problem) -> str:
    """All that a sheet shows above its questions."""
    shown = [*statement(exercise_text, problem), *evidence(None, exercise_text, problem)]
    return as_text([*shown, *instructions(exercise_text)]).rstrip("\n")


def solution_plot(exercise_text: ExerciseText, problem: Problem) -> str:
    """The pairs with their fitted line, where the problem shows its pairs."""
    if not problem.table:
        return ""
    return f"\n{text_plot(exercise_text, problem, best_line(problem))}"


def text_plot(exercise_text: ExerciseText, problem: Problem, line: Line | None = None) -> str:
    return _plot(scatterplot(None, exercise_text, problem, line).scatter)


def _plot(scatter: Scatter) -> str:
    xs, short = scatter.xs, scatter.numerals.short
    across, up = axes_of(scatter, 5, 4)
    height = (len(up.ticks) - 1) * (_PLOT_HEIGHT // (len(up.ticks) - 1))
    labels = {round(up.place(t, height, 0)): short(t) for t in up.ticks if scatter.scaled or t == 0}
    margin = max(map(len, labels.values()), default=0) + 2
    width = max(20, min(_PLOT_WIDTH, _columns() - margin - 6))

    def cell(x: float, y: float) -> tuple[int, int]:
        return round(up.place(y, height, 0)), round(across.place(x, 0, width))

    signs: dict[tuple[int, int], str] = {}
    low, high = reach_of_line(scatter, across)
    for line, sign in ((scatter.line, "·"), (scatter.drawn_line, "-")):
        if line:
            along = (low + (high - low) * step / width for step in range(width + 1))
            signs |= {cell(x, line[1] + line[0] * x): sign for x in along}
    # Points that share a place are counted, so that none is hidden.
    for place, count in Counter(map(cell, xs, scatter.ys)).items():
        signs[place] = "●" if count == 1 else str(count) if count < 10 else "#"
    signs |= {cell(*point): "◇" for point in scatter.drawn}
    for place in {cell(*point) for point in scatter.plotted}:
        signs[place] = "⊗" if place in signs else "×"
    lines = [scatter.y_label]
    for row in range(height + 1):
        drawn = "".join(signs.get((row, column), " ") for column in range(width + 1))
        lines.append(f"{labels.get(row, ''):>{margin}} |{drawn}".rstrip())
    lines.append(f"{'':>{margin}} +{'-' * (width + 1)}")
    scale = ""
    for tick in across.ticks:
        start = margin + 2 + round(across.place(tick, 0, width)) - len(short(tick)) // 2
        scale = scale.ljust(start) + short(tick) if start > len(scale) else scale
    lines += scale, scatter.x_label.center(width + 2 * margin).rstrip()
    return printable("\n".join(lines))
