"""One page for the whole class, in which a student types their id and gets their own sheet."""

import re
import unicodedata
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from grader.authoring.assignment import Assignment
from grader.rendering.kit import Kit
from grader.rendering.pages import form_values
from grader.rendering.public import public_sheet
from grader.rendering.sheet import sheet
from grader.rendering.voice import Voice
from grader.rendering.wording import Wording
from grader.store.lockers import pack_lockers
from grader.store.records import Person, Student

# Past this many students the file is too large to open on a phone, and is not made.
LARGEST_CLASS = 5000

_NOBODY = Person("")


def handout_page(
    kit: Kit,
    voices: Sequence[Voice],
    assignment: Assignment,
    students: Sequence[Student],
    seed: str,
) -> str:
    def content(student: Student) -> bytes:
        """A line of JSON for `check` and `submit`, then the sheet's markup."""
        unnamed = replace(student, person=_NOBODY)
        public = public_sheet(voices, assignment, unnamed)
        document = sheet(kit, voices, assignment.title, unnamed)
        markup = kit.render("handout-sheet.html", document=document, **form_values(public))
        record = msgspec.json.encode(replace(public, initials=initials(student.person.name)))
        return record + b"\n" + markup.replace("\0", "").encode()

    people = [student.person for student in students]
    prompt = id_prompt(kit.wording, people)
    # Anyone can read this one, so it is nobody's: it has no code, no initials and no figures.
    typical = re.sub(rb"\d", b"0", content(replace(students[0], person=_NOBODY, code="")))
    packed = pack_lockers(people, map(content, students), typical, prompt, seed)
    return kit.render("handout.html", title=assignment.title, prompt=prompt, packed=packed)


def initials(name: str) -> str:
    """Both "Ada Abara" and "Abara, Ada" give "A. A."."""
    family, _, given = unicodedata.normalize("NFC", name).partition(",")
    letters = (next(filter(str.isalpha, word), "") for word in f"{given} {family}".split())
    return " ".join(f"{letter.upper()}." for letter in letters if letter)


def id_prompt(wording: Wording, people: Sequence[Person]) -> str:
    """Which id to type, described without giving one away."""
    ids = [person.id for person in people]
    shapes = {re.sub(r"\d", "#", each) for each in ids}
    shape = min(shapes)
    if all("@" in each for each in ids):
        return wording.text("handout.type_email")
    if all(map(str.isdigit, ids)):
        key = "number_of_length" if len(shapes) == 1 else "number"
    elif len(shapes) == 1 and "#" in shape:
        key = "id_of_shape"
    else:
        key = "id"
    which = wording.text(f"handout.{key}", count=str(len(shape)), shape=shape)
    with_email = all(person.email for person in people)
    return wording.text("handout.type_either" if with_email else "handout.type_id", id=which)
