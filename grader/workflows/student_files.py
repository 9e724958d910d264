"""One student's sheet and solution, in each format."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from grader.authoring.assignment import Assignment
from grader.rendering.document import Document
from grader.rendering.kit import Kit
from grader.rendering.markdown import markdown_page
from grader.rendering.markup import one_line
from grader.rendering.pages import html_page, sheet_page
from grader.rendering.sheet import details, sheet
from grader.rendering.solution import solution
from grader.store.records import Student
from grader.workflows.edition import Edition
from grader.workflows.folder import SHEETS, SOLUTIONS

if TYPE_CHECKING:
    from grader.rendering.press import Press


class StudentFiles:
    """`assignment` carries the title that the pages are to show."""

    def __init__(self, templates: Path | None, assignment: Assignment, edition: Edition) -> None:
        self.kit = Kit(templates)
        self.voices = self.kit.voices(assignment)
        self.assignment = assignment
        self.edition = edition

    @cached_property
    def press(self) -> Press:
        from grader.rendering.press import Press

        return Press(self.kit, self.edition.paper)

    def printable(self, student: Student) -> tuple[Student, list[str]]:
        """The student less any detail that a PDF would show as boxes, and the fonts wanted."""
        if "pdf" not in self.edition.formats:
            return student, []
        person = student.person
        stand_ins = {"name": "", "id": student.stem, "section": ""}
        fonts = {key: self.press.missing_font(one_line(getattr(person, key))) for key in stand_ins}
        changes = {key: stand_ins[key] for key, font in fonts.items() if font}
        wanted = list(dict.fromkeys(filter(None, fonts.values())))
        return replace(student, person=replace(person, **changes)), wanted

    def makers(
        self, student: Student, printable: Student
    ) -> Iterator[tuple[str, Callable[[], str | bytes]]]:
        """Each file's place in the assignment folder, and a function that makes its contents."""
        for folder, compose in ((SHEETS, sheet), (SOLUTIONS, solution)):
            document = cache(
                partial(compose, self.kit, self.voices, self.assignment.title, student)
            )
            for suffix in self.edition.formats:
                make = partial(self._make, folder, suffix, document, student, printable)
                yield f"{folder}/{student.stem}.{suffix}", make

    def try_out(self, student: Student) -> None:
        """Meet a faulty template, or a story that cannot print, before anything is stored."""
        for _, make in self.makers(student, self.printable(student)[0]):
            make()

    def _make(
        self,
        folder: str,
        suffix: str,
        document: Callable[[], Document],
        student: Student,
        printable: Student,
    ) -> str | bytes:
        if suffix == "md":
            return markdown_page(self.kit, document())
        if suffix == "pdf":
            whose = details(self.kit.wording, printable)
            if folder == SHEETS and not printable.person.name:
                whose.insert(0, (self.kit.wording.text("sheet.name"), ""))  # a line to write it on
            printed = Document(document().title, whose, document().blocks)
            return self.press.document(printed, student.code, tagged=folder == SHEETS)
        if folder == SHEETS:
            return sheet_page(self.kit, self.voices, self.assignment, student)
        return html_page(self.kit, document())
