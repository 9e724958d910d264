"""A number that records what is done to it, so that a formula can print its own working."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

from grader.regression.formula import root

Leaf = Literal["number", "letter", "word"]
Mark = Literal["bar", "hat", "index", "square", "root", "abs", "sum", "call", "negative"]
Kind = Leaf | Mark | Literal["+", "-", "*", "/", "=", "≈", "link"]


class Maths:
    """A node of a formula: a leaf with `text`, or an operation on `parts`."""

    __slots__ = ("kind", "parts", "printed", "text")

    def __init__(self, kind: Kind, *parts: Maths, text: str = "") -> None:
        self.kind = kind
        self.parts = parts
        self.text = text
        # Symbols and formulas recur on every sheet, so each notation prints them once.
        self.printed: dict[str, str] = {}

    def __add__(self, other: Maths | int) -> Maths:
        return Maths("+", self, _node(other))

    def __sub__(self, other: Maths | int) -> Maths:
        return Maths("-", self, _node(other))

    def __rsub__(self, other: int) -> Maths:
        return Maths("-", _node(other), self)

    def __mul__(self, other: Maths | int) -> Maths:
        return Maths("*", self, _node(other))

    def __truediv__(self, other: Maths | int) -> Maths:
        return Maths("/", self, _node(other))

    def __pow__(self, power: Literal[2]) -> Maths:
        return Maths("square", self)

    def __pos__(self) -> Maths:
        return self

    def __neg__(self) -> Maths:
        return Maths("negative", self)

    def __abs__(self) -> Maths:
        return Maths("abs", self)

    def total(self, term: Callable[..., Maths], *columns: Maths) -> Maths:
        return Maths("sum", term(*columns))

    def median(self) -> Maths:
        return Maths("call", word("median"), self)


root.register(Maths, lambda value: Maths("root", value))


def _node(value: Maths | int) -> Maths:
    return value if isinstance(value, Maths) else number(str(value))


def number(digits: str) -> Maths:
    """`digits` as they are to be shown, with either kind of minus."""
    if digits[0] in "-−":
        return -number(digits[1:])
    return Maths("number", text=digits)


def letter(text: str, index: str = "") -> Maths:
    base = Maths("letter", text=text)
    if not index:
        return base
    return Maths("index", base, number(index) if index.isdigit() else letter(index))


def word(text: str) -> Maths:
    """Upright text, which may be a user's."""
    return Maths("word", text=text)


def equals(left: Maths, right: Maths, *, roughly: bool = False) -> Maths:
    return Maths("≈" if roughly else "=", left, right)


def link(right: Maths, *, roughly: bool = False) -> Maths:
    """The next "= …" of a chain. A line of working can break before each."""
    return Maths("link", right, text="≈" if roughly else "=")
