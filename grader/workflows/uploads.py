"""The files that take marks and feedback back to the LMS. Only final marks go into them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grader.files.spreadsheets import csv_bytes
from grader.files.zips import zip_bytes
from grader.lms import blackboard, brightspace, canvas, moodle
from grader.lms.columns import cell_at
from grader.lms.shapes import Line, Mark, Upload, as_html, as_points, as_text
from grader.rendering.graded import outcome_document, outcome_lines
from grader.rendering.pages import html_page
from grader.store.notes import Notes
from grader.store.outcomes import ClassResults, Outcome
from grader.workflows.folder import Folder
from grader.workflows.gradebooks import Target
from grader.workflows.matching import Roster
from grader.workflows.review import who

# By student: every number that we have put in an upload file, any of which the LMS may now hold.
WRITTEN = Notes("written", list[float])
_MOST_NAMED = 20


class Choices(NamedTuple):
    zero_missing: bool = False
    overwrite: bool = False


class Uploads:
    """Decides at once who gets which mark. The files themselves are made only when asked for."""

    def __init__(
        self,
        folder: Folder,
        roster: Roster,
        results: ClassResults,
        target: Target | None,
        choices: Choices,
    ) -> None:
        self._folder = folder
        self._target = target
        self._graded = [each for each in results.outcomes if each.status == "graded"]
        self._rows: dict[str, Line] = {}
        self._scores: list[tuple[Outcome, float]] = []
        self._kept: set[str] = set()
        self.written: dict[str, list[float]] = {}
        self.notes: list[str] = []
        if target:
            self._link(target, roster, results.outcomes)
            self._decide(target, results, choices)
        elif systems := {s.system for each in self._graded for s in each.submissions if s.account}:
            table = "grading worksheet" if moodle.NAME in systems else "gradebook"
            self.notes.append(f"For a file of marks to upload, give the {table} as --gradebook.")

    def _link(self, target: Target, roster: Roster, outcomes: list[Outcome]) -> None:
        lines, system = target.gradebook.lines, target.gradebook.system
        linked = roster.link([line.account.person for line in lines])
        self._rows = {s.person.id: line for s, line in zip(linked, lines, strict=True) if s}
        # Under blind marking, and for namesakes, only their work says which row is whose.
        free = {line.key: line for s, line in zip(linked, lines, strict=True) if line.key and not s}
        for outcome in outcomes:
            for sent in outcome.submissions:
                student = outcome.student.person.id
                if student not in self._rows and sent.system == system and sent.account in free:
                    self._rows[student] = free.pop(sent.account)

    def _decide(self, target: Target, results: ClassResults, choices: Choices) -> None:
        book, column = target.gradebook, target.column
        history = WRITTEN.all(self._folder.database)
        in_doubt = {student for each in results.reviews for student in each.students}
        lists: dict[str, list[str]] = {key: [] for key in _LEFT_OUT}
        for outcome in results.outcomes:
            student = outcome.student.person.id
            line, ours = self._rows.get(student), history.get(student, [])
            if outcome.status == "needs_review":
                lists["waiting"] += [who(outcome.student)] * bool(ours)
                continue
            if outcome.status == "no_submission":
                if line and (line.handed_in or blackboard.awaits_marking(line, column)):
                    lists["unseen"].append(who(outcome.student))
                    continue
                if not choices.zero_missing or student in in_doubt:
                    continue
            if line is None:
                lists["absent"].append(who(outcome.student))
                continue
            score = round((outcome.score or 0.0) / outcome.out_of * target.points + 1e-9, 2)
            score, cell = min(score, target.points), cell_at(line.cells, column.at)
            theirs = cell not in book.unmarked and as_points(cell) not in (*ours, score)
            if line.locked or (theirs and not choices.overwrite):
                self._kept.add(student)
                lists["locked" if line.locked else "kept"].append(f"{who(outcome.student)}: {cell}")
                continue
            self._scores.append((outcome, score))
            if score not in ours and as_points(cell) != score:
                self.written[student] = [*ours, score]
        self.notes += target.notes
        self.notes += [f"{_LEFT_OUT[key]} {named(names)}." for key, names in lists.items() if names]
        if not target.fresh:
            self.notes.append(
                f"The upload file is made from {target.remembered.source} as you last gave it. If "
                f"marks have changed in {book.system} since, give a fresh one as --gradebook."
            )
        if history and book.system == moodle.NAME and any(line.key for line in book.lines):
            self.notes.append(
                "This is a regrade. Moodle skips each row of a worksheet that was downloaded "
                "before that student was last graded, so if you have uploaded once already, "
                "download a fresh worksheet and give it as --gradebook."
            )

    def files(self) -> Iterator[Upload]:
        """In the order of uploading: feedback that goes first makes Moodle skip the marks."""
        if self._target and self._scores:
            marks = [self._mark(self._target, *each) for each in self._scores]
            upload = self._target.gradebook.write(self._target.column, marks)
            column = f'"{self._target.column.title}", out of {self._target.points:g}'
            yield upload._replace(where=f"{upload.where} ({len(marks)} marks for {column})")
        # Feedback with our score in it would contradict a mark that was kept.
        graded = [each for each in self._graded if each.student.person.id not in self._kept]
        systems = {sent.system for each in graded for sent in each.submissions if sent.account}
        systems |= {self._target.gradebook.system} if self._target else set()
        if moodle.NAME in systems:
            yield from self._for_moodle(graded)
        if canvas.NAME in systems:
            yield from self._for_canvas(graded)
        if brightspace.NAME in systems:
            self.notes.append("Brightspace imports no feedback; the pages are in feedback/.")

    def _mark(self, target: Target, outcome: Outcome, score: float) -> Mark:
        line = self._rows[outcome.student.person.id]
        comment = ""
        if target.gradebook.takes_comments:
            voices = self._folder.voices
            # What someone else wrote is kept. Ours starts with the score, and is replaced.
            opening = voices[0].wording.entries["feedback.score"].partition("{")[0].strip()
            old = cell_at(line.cells, target.column.comments)
            theirs = as_text(old.partition(opening)[0] if opening else old)
            ours = outcome_lines(voices, outcome) if outcome.status == "graded" else []
            comment = as_html([*filter(None, [theirs]), *ours])
        text = f"{score:.2f}".rstrip("0").rstrip(".").replace(".", target.gradebook.decimal_mark)
        return Mark(line, text, comment)

    def _page(self, outcome: Outcome) -> bytes:
        kit, voices, title = self._folder.kit, self._folder.voices, self._folder.title
        return html_page(kit, outcome_document(kit, voices, title, outcome)).encode()

    def _for_moodle(self, graded: list[Outcome]) -> Iterator[Upload]:
        numbered = []
        for outcome in graded:
            line = self._rows.get(outcome.student.person.id)
            keys = (
                [line.key]
                if line and self._target and self._target.gradebook.system == moodle.NAME
                else []
            )
            keys += (sent.account for sent in outcome.submissions if sent.system == moodle.NAME)
            if number := next(filter(None, keys), None):
                blind = line is not None and not line.account.person.name
                name = "" if blind else outcome.student.person.name
                numbered.append((moodle.feedback_name(number, name), outcome))
        if numbered:
            content = zip_bytes((name, self._page(outcome)) for name, outcome in numbered)
            yield Upload(moodle.FEEDBACK, content, moodle.FEEDBACK_GOES)

    def _for_canvas(self, graded: list[Outcome]) -> Iterator[Upload]:
        names = [(canvas.feedback_name(each.submissions), each) for each in graded]
        if others := [who(outcome.student) for name, outcome in names if not name]:
            self.notes.append(
                "Canvas takes feedback only in return for an uploaded text or HTML file, and not "
                f"for a text entry. Send these their page from feedback/: {named(others)}."
            )
        if len(others) < len(names):
            content = zip_bytes((name, self._as_kind(name, each)) for name, each in names if name)
            yield Upload(canvas.FEEDBACK, content, canvas.FEEDBACK_GOES)

    def _as_kind(self, name: str, outcome: Outcome) -> bytes:
        if name.lower().endswith((".html", ".htm")):
            return self._page(outcome)
        lines = outcome_lines(self._folder.voices, outcome)
        if name.lower().endswith(".csv"):
            return csv_bytes([line] for line in lines)
        return "\n\n".join(lines).encode("utf-8-sig")


_LEFT_OUT = {
    "kept": "Marks that we did not write are kept (--overwrite replaces them):",
    "locked": "The LMS does not let these marks be changed; unlock them there:",
    "absent": "No one row of the gradebook matches these, so enter their marks by hand:",
    "unseen": "The gradebook shows work from these that is not among the submissions given:",
    "waiting": "The LMS may hold an earlier mark for these, who are now under review:",
}


def named(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return "; ".join(names[:_MOST_NAMED]) + (f"; and {more} more" if more > 0 else "")
