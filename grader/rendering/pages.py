"""Documents as self-contained HTML."""

import zlib
from collections.abc import Sequence

import msgspec

from grader.authoring.assignment import Assignment
from grader.rendering.document import Document
from grader.rendering.kit import Kit
from grader.rendering.public import public_sheet
from grader.rendering.sheet import sheet
from grader.rendering.voice import Voice
from grader.store.public import PublicSheet, pack
from grader.store.records import Student


def html_page(kit: Kit, document: Document) -> str:
    return kit.render("document.html", document=document)


def sheet_page(kit: Kit, voices: Sequence[Voice], assignment: Assignment, student: Student) -> str:
    """A student's sheet, with answer boxes, which `check` and `submit` can also read."""
    public = public_sheet(voices, assignment, student)
    document = sheet(kit, voices, assignment.title, student)
    return kit.render("sheet.html", document=document, packed=pack(public), **form_values(public))


def form_values(public: PublicSheet) -> dict[str, str]:
    """What a sheet's form is known by. Assignments made with one seed share their codes."""
    asked = [(exercise.title, exercise.ask) for exercise in public.assignment.exercises]
    fingerprint = zlib.crc32(msgspec.json.encode((asked, public.problems, public.options)))
    return {"code": public.code, "draft": f"{public.code}/{fingerprint:x}"}
