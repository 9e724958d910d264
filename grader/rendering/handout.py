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
from grader.store.id_index import index_ids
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
    templates: Templates,
    title: str,
    students: Sequence[Student],
    entries: Mapping[str, bytes],
) -> str:
    """The handout as HTML, from each student's entry by their id."""
    # The roster's order would say whose each sheet is, even among those who share a version.
    codes = {student.person: student.code for student in students}
    people = sorted(in_handout_order(list(codes)), key=codes.__getitem__)
    prompt = id_prompt(templates.wording, people)
    packed = pack_handout(prompt, index_ids(people), [entries[each.id] for each in people])
    return templates.render("handout.html", title=title, prompt=prompt, packed=packed)


def in_handout_order(people: Sequence[Person]) -> list[Person]:
    """The class as the index first mentions them. Any other order would say more than the index."""
    mentioned = (place for places in index_ids(people).buckets.values() for place in places)
    places = dict.fromkeys((*mentioned, *range(len(people))))
    return [people[place] for place in places if place is not None]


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
    with_email = all(person.email for person in people)
    return wording.text("handout.type_either" if with_email else "handout.type_id", id=which)
