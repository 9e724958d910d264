"""What assignment.toml says of single students and submissions, checked against the class."""

from collections.abc import Iterator
from copy import copy

from grader.authoring.settings import Decision, Exceptions, Settings
from grader.authoring.settings_files import settings_error
from grader.authoring.toml_files import no_such
from grader.authoring.written_settings import faults_in_written_marks
from grader.folder import SETTINGS, AssignmentFolder
from grader.parsing.labels import Labels, SheetAnswers
from grader.store.records import Student
from grader.store.roster import Roster
from grader.store.submissions import Stored

UNDECIDED = Decision()
_NO_EXCEPTIONS = Exceptions()


class Rulings:
    """The settings that name a student, a section or a submission, matched to the class.

    A slip in a name would quietly undo an extension, so each is an error.
    """

    def __init__(self, folder: AssignmentFolder, roster: Roster, labels: Labels) -> None:
        self._path = folder.path / SETTINGS
        self._roster = roster
        self._folder = folder
        self._labels = labels
        self._decisions = folder.settings.submissions
        self._exceptions = folder.settings.students
        self._used: set[str] = set()
        # By student id: how the settings spell it.
        self.student_keys: dict[str, str] = {}
        for key in folder.settings.students:
            student = self._student(key, ("students", key))
            if self.student_keys.setdefault(student.person.id, key) != key:
                cause = f"{student.person.id} is here under another id too; use one"
                raise settings_error(self._path, ("students", key), cause)
        for section in folder.settings.sections:
            sections = sorted({each.person.section for each in roster.students} - {""})
            if section not in sections:
                cause = no_such("section", section, sections) if sections else _NO_SECTIONS
                raise settings_error(self._path, ("sections", section), cause)
        for keys, cause in faults_in_written_marks(folder.settings, folder.assignment):
            raise settings_error(self._path, keys, cause)
        for reference, decision in self._decisions.items():
            self._check(("submissions", reference), decision)

    def _student(self, key: str, keys: tuple[str, ...]) -> Student:
        found = self._roster.with_ids((key,))
        if len(found) != 1:
            ids = [each.person.id for each in found] or list(self._roster.by_id)[:5000]
            cause = f"{key!r} is an id of {' and '.join(ids)}" if found else None
            raise settings_error(self._path, keys, cause or no_such("student", key, ids))
        return found[0]

    def _check(self, keys: tuple[str, ...], decision: Decision) -> None:
        if decision.student:
            self._student(decision.student, (*keys, "student"))
        code, folder = decision.sheet, self._folder
        finders = self._roster.with_code, folder.versions.with_code, folder.spare_with_code
        if code and not any(find(code) for find in finders):
            cause = f"no sheet has the code {decision.sheet!r}; `grader key` lists them"
            raise settings_error(self._path, (*keys, "sheet"), cause)
        for label, _, _ in self._labels.place(_pairs(decision)).unplaced:
            cause = f'{label!r} is not one of the questions; write it as slope, or "2.slope"'
            raise settings_error(self._path, (*keys, "answers"), cause)

    def under(self, settings: Settings) -> "Rulings":
        """The rulings once a review item's action has been taken, which needs no checking."""
        rulings = copy(self)
        rulings._decisions, rulings._exceptions = settings.submissions, settings.students
        rulings._used = set()
        return rulings

    def exceptions(self, student: Student) -> Exceptions:
        key = self.student_keys.get(student.person.id, student.person.id)
        return self._exceptions.get(key, _NO_EXCEPTIONS)

    def scores(self) -> dict[str, float]:
        """The scores that the instructor has set, by student id."""
        own = ((student, self._exceptions[key].score) for student, key in self.student_keys.items())
        return {student: score for student, score in own if score is not None}

    def __bool__(self) -> bool:
        """Whether anything has been decided about any submission."""
        return bool(self._decisions)

    def on(self, reference: str) -> Decision:
        self._used.add(reference)
        return self._decisions.get(reference, UNDECIDED)

    def on_submission(self, stored: Stored) -> Decision:
        return self.on(stored.reference) if self._decisions else UNDECIDED

    def student(self, decision: Decision) -> Student:
        return self._student(decision.student, ())

    def answers(self, decision: Decision) -> SheetAnswers:
        return self._labels.place(_pairs(decision))

    def unused(self) -> Iterator[str]:
        for reference in sorted(self._decisions.keys() - self._used):
            yield f"{self._path}: no submission is called {reference}, so its line does nothing."


_NO_SECTIONS = "the roster has no sections; run generate again with one that has"


def _pairs(decision: Decision) -> list[tuple[str, str]]:
    """TOML takes 2.slope without its quotes for a table within a table."""
    pairs = []
    for label, value in decision.answers.items():
        inner = value if isinstance(value, dict) else {"": value}
        pairs += [(f"{label}.{key}".rstrip("."), str(text)) for key, text in inner.items()]
    return pairs
