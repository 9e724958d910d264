"""What a page says, before any format lays it out. A template picks a block's layout by `kind`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from grader.marking.results import Verdict
from grader.rendering.maths import Maths
from grader.rendering.notations import PLAIN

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
class Table:
    """A table of figures. With a `foot`, each row's first cell is its heading."""

    kind: ClassVar = "table"
    caption: Text
    head: Sequence[Text]
    rows: Sequence[Sequence[str]]
    foot: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Plot:
    kind: ClassVar = "plot"
    svg: str
    description: str


@dataclass(frozen=True, slots=True)
class Beside:
    """Blocks that stand side by side where there is room."""

    kind: ClassVar = "beside"
    blocks: Sequence["Block"]


@dataclass(frozen=True, slots=True)
class Question:
    """`label` is what an answers file calls it: "slope", or "2.slope" among several problems."""

    kind: ClassVar = "question"
    number: str
    label: str
    stage: str
    prompt: Text
    units: str = ""
    options: Sequence[Text] = ()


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


Block = Heading | Paragraph | Table | Plot | Beside | Question | Working | Marked


@dataclass(frozen=True, slots=True)
class Document:
    """`details` are the (name, value) pairs under the title, such as the sheet code."""

    title: str
    details: Sequence[tuple[str, str]]
    blocks: Sequence[Block]
