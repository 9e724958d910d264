"""One page for the whole class, in which a student types their id and gets their own sheet."""

import dataclasses
import re
from collections.abc import Mapping, Sequence

import msgspec
from msgspec.structs import replace

from grader.authoring.assignment import Assignment
from grader.rendering.document import Document
from grader.rendering.exercise_text import ExerciseText
from grader.rendering.formats.html import form_values
from grader.rendering.public import public_sheet
from grader.rendering.sheet import details
from grader.rendering.templates import Templates
from grader.rendering.terms import SheetTerms, with_terms
from grader.rendering.wording import Wording
from grader.store.handout import pack_handout
from grader.store.id_index import index_class
from grader.store.records import Person, Student

# Past this many students the file is too large to open on a phone, and is not made.
LARGEST_CLASS = 5000

# The letters that all ids share are shown in the prompt, unless they could be somebody's name.
_MOST_LETTERS_SHOWN = 3
_NOBODY = Person("")


def handout_entry(
    templates: Templates,
    exercise_texts: Sequence[ExerciseText],
    assignment: Assignment,
    student: Student,
    sheet: Document,
    terms: SheetTerms,
) -> bytes:
    """A line of JSON for `check` and `submit`, then the sheet's markup. It holds no name or id."""
    unnamed = replace(student, person=_NOBODY)
    public = public_sheet(exercise_texts, assignment, unnamed)
    sheet = dataclasses.replace(sheet, details=details(templates.wording, unnamed))
    document = with_terms(sheet, exercise_texts, terms)
    markup = templates.render("handout-sheet.html", document=document, **form_values(public))
    return msgspec.json.encode(public) + b"\n" + markup.replace("\0", "").encode()


def handout_page(
    templates: Templates, title: str, people: Sequence[Person], entries: Mapping[Person, bytes]
) -> str:
    """The handout as HTML, from the entry of each student's sheet and each spare one."""
    indexed = index_class(people)
    prompt = id_prompt(templates.wording, people)
    packed = pack_handout(prompt, indexed.ids, [entries[each] for each in indexed.holders])
    return templates.render("handout.html", title=title, prompt=prompt, packed=packed)


def id_prompt(wording: Wording, people: Sequence[Person]) -> str:
    """Which id to type, described without giving one away."""
    ids = [person.id for person in people]
    shapes = {re.sub(r"\d", "#", each) for each in ids}
    shape = min(shapes)
    if all("@" in each for each in ids):
        return wording.text("handout.type_email")
    if all(map(str.isdigit, ids)):
        key = "number_of_length" if len(shapes) == 1 else "number"
    elif len(shapes) == 1 and "#" in shape and sum(map(str.isalpha, shape)) <= _MOST_LETTERS_SHOWN:
        key = "id_of_shape"
    else:
        key = "id"
    which = wording.text(f"handout.{key}", count=str(len(shape)), shape=shape)
    indexed = index_class(people)
    with_email = all(person.email and indexed.holder_of(person.email) for person in people)
    return wording.text("handout.type_either" if with_email else "handout.type_id", id=which)
