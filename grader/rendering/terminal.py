"""Documents and scatterplots as plain text, for a terminal."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator
from string import ascii_uppercase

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
from grader.rendering.plots import Axis, Line
from grader.rendering.voice import Voice

WIDTH = 79
_PLOT_WIDTH, _PLOT_HEIGHT = 56, 16
# A story or an answer must not be able to move the cursor or retitle the window.
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def as_text(blocks: Iterable[Block]) -> str:
    text = "\n".join(line for block in blocks for line in _lines(block))
    return printable(re.sub(r"\n{3,}", "\n\n", text))


def printable(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def wrapped(text: str, first: str = "", rest: str | None = None) -> str:
    rest = " " * len(first) if rest is None else rest
    return textwrap.fill(
        text, WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
    )


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Heading():
            title = plain(block.text)
            yield f"\n{title}\n{'-' * min(_width(title), WIDTH)}"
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
            yield wrapped(
                plain(joined([*((link,) for link in block.chain), block.after])), "    ", " " * 8
            )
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


def text_plot(voice: Voice, problem: Problem, line: Line | None = None) -> str:
    xs, ys = list(map(float, problem.x)), list(map(float, problem.y))
    across, up = Axis.around(xs, 5), Axis.around(ys, 4)
    height = (len(up.ticks) - 1) * (_PLOT_HEIGHT // (len(up.ticks) - 1))
    grid = [[" "] * (_PLOT_WIDTH + 1) for _ in range(height + 1)]

    def put(x: float, y: float, sign: str) -> None:
        row = round(up.place(y, height, 0))
        if 0 <= row <= height:
            grid[row][round(across.place(x, 0, _PLOT_WIDTH))] = sign

    if line:
        for step in range(_PLOT_WIDTH + 1):
            x = min(xs) + (max(xs) - min(xs)) * step / _PLOT_WIDTH
            put(x, line[1] + line[0] * x, "·")
    for x, y in zip(xs, ys, strict=True):
        put(x, y, "●")
    short = voice.numerals.short
    labels = {round(up.place(tick, height, 0)): short(tick) for tick in up.ticks}
    margin = max(map(len, labels.values())) + 2
    lines = [voice.axis(voice.exercise.y)]
    lines += (
        f"{labels.get(at, ''):>{margin}} |{''.join(row)}".rstrip() for at, row in enumerate(grid)
    )
    lines.append(f"{'':>{margin}} +{'-' * (_PLOT_WIDTH + 1)}")
    scale = ""
    for tick in across.ticks:
        start = margin + 2 + round(across.place(tick, 0, _PLOT_WIDTH)) - len(short(tick)) // 2
        scale = scale.ljust(start) + short(tick) if start > len(scale) else scale
    lines += scale, voice.axis(voice.exercise.x).center(_PLOT_WIDTH + 2 * margin).rstrip()
    return printable("\n".join(lines))
