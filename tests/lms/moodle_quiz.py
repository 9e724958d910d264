"""A question bank as Moodle reads it and marks it, written apart from the exporter.

A field is {weight:TYPE:answer~answer}. An answer is = or %share%, its text, then #feedback. The
text ends at the first ~, # or } that does not follow a backslash or an ampersand; the feedback, at
the first ~ or } that does not follow a backslash. Entities are decoded once, which leaves HTML.
"""

import html
import re
from base64 import b64decode
from typing import NamedTuple
from xml.etree import ElementTree

from bs4 import BeautifulSoup

OPENING = re.compile(r"\{(\d*):(NUMERICAL|MULTICHOICE_V):")
SHARE = re.compile(r"=|%(-?\d+(?:\.\d*)?)%")
NUMBER = r"-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
EPSILON = 1e-14


class Answer(NamedTuple):
    credit: float
    text: str
    feedback: str

    def holds(self, value):
        if self.text == "*":
            return True
        centre, reach = map(float, re.fullmatch(f"({NUMBER}):({NUMBER})", self.text).groups())
        reach += EPSILON * max(abs(reach), abs(centre), EPSILON)
        return centre - reach <= value <= centre + reach


class Field(NamedTuple):
    weight: int
    kind: str
    answers: list[Answer]

    def mark(self, typed):
        return next(answer for answer in self.answers if answer.holds(float(typed)))


class Question(NamedTuple):
    name: str
    body: BeautifulSoup
    fields: list[Field]
    files: dict[str, bytes]
    solution: str


def read_bank(path):
    """The category and the questions."""
    category, *questions = ElementTree.parse(path).getroot()
    return category.findtext("category/text"), list(map(_question, questions))


def cut_fields(text):
    """The text outside the fields, and the fields."""
    outside, fields = "", []
    while opening := OPENING.search(text):
        outside += text[: opening.start()]
        answers, at = [], opening.end() - 1
        while text[at] != "}":
            answer, at = _answer(text, at + 1)
            answers.append(answer)
        assert any(answer.credit == 1 for answer in answers), "Moodle refuses such a field"
        fields.append(Field(int(opening[1] or 1), opening[2], answers))
        text = text[at + 1 :]
    return outside + text, fields


def _question(element):
    assert element.get("type") == "cloze"
    outside, fields = cut_fields(element.findtext("questiontext/text"))
    assert not re.search("[{}]", outside), "a field was cut short"
    files = {f.get("name"): b64decode(f.text) for f in element.findall("questiontext/file")}
    body, solution = BeautifulSoup(outside, "html.parser"), element.findtext("generalfeedback/text")
    return Question(element.findtext("name/text"), body, fields, files, solution)


def _answer(text, at):
    credit = 0.0
    if share := SHARE.match(text, at):
        credit, at = float(share[1] or 100) / 100, share.end()
    end = _end(text, at + 1, "~#}", ("\\", "&", "&amp;"))
    last = _end(text, end + 1, "~}", ("\\",)) if text[end] == "#" else end
    return Answer(credit, _shown(text[at:end]), _shown(text[end + 1 : last])), last


def _end(text, at, stops, guards):
    while text[at] not in stops or text.endswith(guards, 0, at):
        at += 1
    return at


def _shown(raw):
    markup = html.unescape(raw).replace("\\}", "}").replace("\\#", "#")
    assert "<" not in markup, "text became markup"
    return html.unescape(markup)
