"""What a page says, before any format lays it out. A template picks a block's layout by `kind`."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import ClassVar, Literal

from grader.marking.results import Verdict
from grader.regression.axes import Grid
from grader.rendering.maths.expression import Maths
from grader.rendering.maths.notations import PLAIN
from grader.rendering.maths.numerals import Numerals

_MOST_ROWS_IN_ONE_COLUMN = 20
# A longer table stands in bands of so many columns.
_COLUMNS, _MOST_ROWS_IN_A_BAND = 4, 25

# Prose with formulas in it. The strings are plain text, for each format to escape.
Text = tuple[str | Maths, ...]


def plain(text: Text) -> str:
    return "".join([part if isinstance(part, str) else PLAIN.show(part) for part in text])


def joined(texts: Sequence[Text], between: str = " ") -> Text:
    parts: list[str | Maths] = []
    for text in filter(None, texts):
        parts += (between, *text) if parts else text
    return tuple(parts)


@dataclass(frozen=True, slots=True)
class Heading:
    kind: ClassVar = "heading"
    text: Text
    level: Literal[2, 3] = 2


@dataclass(frozen=True, slots=True)
class Paragraph:
    kind: ClassVar = "paragraph"
    text: Text
    role: Literal["body", "note", "result"] = "body"


@dataclass(frozen=True, slots=True)
class DataTable:
    """A table of figures. With a `foot`, each row's first cell is its heading."""

    kind: ClassVar = "table"
    caption: Text
    head: Sequence[Text]
    rows: Sequence[Sequence[str]]
    foot: Sequence[str] = ()

    @property
    def is_long(self) -> bool:
        """Whether it is a table of pairs that is too long to stand in one column."""
        return len(self.head) == 2 and len(self.rows) > _MOST_ROWS_IN_ONE_COLUMN

    @property
    def columns(self) -> list[Sequence[Sequence[str]]]:
        """The rows, cut into the columns in which they stand across the page."""
        if not self.is_long:
            return [self.rows]
        bands = ceil(len(self.rows) / (_COLUMNS * _MOST_ROWS_IN_A_BAND))
        length = ceil(len(self.rows) / (_COLUMNS * bands))
        return [self.rows[start : start + length] for start in range(0, len(self.rows), length)]


@dataclass(frozen=True, slots=True)
class Scatter:
    """What a plot shows, for any format to draw."""

    xs: Sequence[float]
    ys: Sequence[float]
    x_label: str
    y_label: str
    numerals: Numerals
    # A slope and an intercept.
    line: tuple[float, float] | None = None
    # Whether the line is a level to measure from, as 0 is for residuals, and so crosses the plot.
    is_baseline: bool = False
    # The points through which a student has drawn a line of their own.
    drawn: Sequence[tuple[float, float]] = ()
    # The points of a student's own scatterplot.
    plotted: Sequence[tuple[float, float]] = ()
    # Squared paper, in place of axes that are fitted to what the plot shows.
    grid: Grid | None = None
    # Whether the upright axis has numbers besides its 0.
    scaled: bool = True
    # Whether it is one of several that are shown small.
    small: bool = False

    @property
    def drawn_line(self) -> tuple[float, float] | None:
        """The slope and intercept of the student's line, unless it is upright."""
        if len({x for x, _ in self.drawn}) < 2:
            return None
        (left, start), (right, end) = min(self.drawn), max(self.drawn)
        slope = (end - start) / (right - left)
        return slope, start - slope * left


@dataclass(frozen=True, slots=True)
class Plot:
    """A plot and its text alternative. One that is made for the terminal has no `svg`."""

    kind: ClassVar = "plot"
    svg: str
    description: str
    scatter: Scatter
    caption: str = ""


@dataclass(frozen=True, slots=True)
class Panel:
    """One part of a program's output: a title over lines of fixed-width text, or over a table."""

    title: str = ""
    lines: Sequence[str] = ()
    # The first row holds the headings and, where it is `labelled`, the first column does too.
    rows: Sequence[Sequence[str]] = ()
    labelled: bool = True

    @property
    def as_lines(self) -> list[str]:
        """The whole panel as fixed-width text."""
        widths = [max(map(len, column)) for column in zip(*self.rows, strict=True)]
        first = str.ljust if self.labelled else str.rjust
        rows = (
            "  ".join([first(row[0], widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
            for row in self.rows
        )
        return [*filter(None, [self.title]), *self.lines, *rows]


@dataclass(frozen=True, slots=True)
class Output:
    """What a statistics program prints."""

    kind: ClassVar = "output"
    caption: str
    panels: Sequence[Panel]

    @property
    def as_text(self) -> str:
        return "\n\n".join("\n".join(panel.as_lines) for panel in self.panels)


@dataclass(frozen=True, slots=True)
class Beside:
    """Blocks that stand side by side where there is room."""

    kind: ClassVar = "beside"
    blocks: Sequence["Block"]


@dataclass(frozen=True, slots=True)
class Question:
    """A question on a sheet. An answers file calls it by its `label`: "slope", or "2.slope"."""

    kind: ClassVar = "question"
    number: str
    label: str
    stage: str
    prompt: Text
    units: str = ""
    options: Sequence[Text] = ()
    # Whether working it by hand takes a table of squares or products.
    tabulated: bool = False
    # Whether it is answered in sentences.
    written: bool = False
    # What it is worth, in words: "2 points".
    points: str = ""
    # Whether its answer is only copied from software output, and so needs no room to work.
    copied: bool = False
    # Where the options are plots, one for each.
    pictures: Sequence[Plot] = ()
    # Where it is answered by plotting: the blank grid, and how to type the points in its place.
    grid: Plot | None = None
    how_to_type: Text = ()


@dataclass(frozen=True, slots=True)
class Working:
    """One step of a solution: a chain of equalities, which may break between its links."""

    kind: ClassVar = "working"
    title: Text
    chain: Sequence[Maths]
    after: Text = ()


@dataclass(frozen=True, slots=True)
class Marked:
    """One answer and what it earned. What happened is kept apart from what to try."""

    kind: ClassVar = "marked"
    number: str
    title: Text
    typed: str
    verdict: Verdict
    verdict_word: str
    points: str
    happened: Text
    advice: Text
    # The answer as a picture, where it is a drawing.
    plot: Plot | None = None


Block = Heading | Paragraph | DataTable | Plot | Output | Beside | Question | Working | Marked


@dataclass(frozen=True, slots=True)
class Document:
    """`details` are the (name, value) pairs under the title, such as the sheet code."""

    title: str
    details: Sequence[tuple[str, str]]
    blocks: Sequence[Block]
    # How it is laid out on paper.
    layout: Literal["full", "compact"] = "full"
