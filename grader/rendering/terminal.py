"""Documents and scatterplots as plain text, for a terminal."""

import re
import shutil
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from string import ascii_uppercase

from grader.generation.patterns import Pattern
from grader.regression.problem import Problem
from grader.rendering.document import (
    Beside,
    Block,
    Heading,
    Marked,
    Paragraph,
    Question,
    Table,
    Working,
    joined,
    plain,
)
from grader.rendering.plots import Axis, Line, best_line, stated_line
from grader.rendering.sheet import instructions, statement, tables
from grader.rendering.voice import Voice

WIDTH = 79
_PLOT_WIDTH, _PLOT_HEIGHT = 56, 16
# A story or an answer must not be able to move the cursor or retitle the window.
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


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
        case Table():
            yield from _table(block)
        case Beside():
            yield as_text(block.blocks)
        case Question():
            yield wrapped(plain(block.prompt), f"{block.number}. ")
            for letter, option in zip(ascii_uppercase, block.options, strict=False):
                yield wrapped(plain(option), f"   {letter}) ")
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


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(c) in "WF" for c in text)
    return len(text) + wide - sum(map(bool, map(unicodedata.combining, text)))


def _table(table: Table) -> Iterator[str]:
    rows = [list(map(plain, table.head)), *table.rows, *([table.foot] if table.foot else ())]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(
            " " * (width - _width(cell)) + cell for cell, width in zip(row, widths, strict=True)
        )
        for row in rows
    ]
    rule = "-" * _width(lines[0])
    lines.insert(1, rule)
    if table.foot:
        lines.insert(-1, rule)
    yield ""
    yield from (f"    {line}" for line in lines)
    yield ""


def problem_text(voice: Voice, problem: Problem) -> str:
    """All that a sheet shows above its questions."""
    gives = voice.exercise.gives
    parts = [as_text([*statement(voice, problem), *tables(voice, problem)])]
    if "plot" in gives:
        parts.append(f"{text_plot(voice, problem, stated_line(problem))}\n")
    if "residual_plot" in gives:
        parts.append(f"{_residual_plot(voice, problem)}\n")
    parts.append(as_text(instructions(voice)).strip("\n"))
    return "\n".join(parts).rstrip("\n")


def solution_plot(voice: Voice, problem: Problem) -> str:
    """The pairs with their fitted line, where the problem shows its pairs."""
    if not problem.table:
        return ""
    return f"\n{text_plot(voice, problem, best_line(problem))}"


def text_plot(voice: Voice, problem: Problem, line: Line | None = None) -> str:
    ys = list(map(float, problem.y))
    return _plot(voice, problem, ys, voice.axis(voice.exercise.y), line, scaled=True)


def _residual_plot(voice: Voice, problem: Problem) -> str:
    """It has no scale but its zero, since the residuals may be answers."""
    residuals = Pattern(problem.x, problem.y).residuals
    return _plot(voice, problem, residuals, voice.text("plot.residual_axis"), (0, 0), scaled=False)


def _plot(
    voice: Voice, problem: Problem, ys: Sequence[float], title: str, line: Line | None, scaled: bool
) -> str:
    xs, short = list(map(float, problem.x)), voice.numerals.short
    across, up = Axis.around(xs, 5), Axis.around(ys, 4)
    height = (len(up.ticks) - 1) * (_PLOT_HEIGHT // (len(up.ticks) - 1))
    labels = {round(up.place(t, height, 0)): short(t) for t in up.ticks if scaled or t == 0}
    margin = max(map(len, labels.values()), default=0) + 2
    width = max(20, min(_PLOT_WIDTH, _columns() - margin - 6))

    def cell(x: float, y: float) -> tuple[int, int]:
        return round(up.place(y, height, 0)), round(across.place(x, 0, width))

    signs: dict[tuple[int, int], str] = {}
    if line:
        low, high = min(xs), max(xs)
        along = (low + (high - low) * step / width for step in range(width + 1))
        signs = {cell(x, line[1] + line[0] * x): "·" for x in along}
    # Points that share a place are counted, so that none is hidden.
    for place, count in Counter(map(cell, xs, ys)).items():
        signs[place] = "●" if count == 1 else str(count) if count < 10 else "#"
    lines = [title]
    for row in range(height + 1):
        drawn = "".join(signs.get((row, column), " ") for column in range(width + 1))
        lines.append(f"{labels.get(row, ''):>{margin}} |{drawn}".rstrip())
    lines.append(f"{'':>{margin}} +{'-' * (width + 1)}")
    scale = ""
    for tick in across.ticks:
        start = margin + 2 + round(across.place(tick, 0, width)) - len(short(tick)) // 2
        scale = scale.ljust(start) + short(tick) if start > len(scale) else scale
    lines += scale, voice.axis(voice.exercise.x).center(width + 2 * margin).rstrip()
    return printable("\n".join(lines))
