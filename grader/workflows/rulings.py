"""What assignment.toml says of single students and submissions, checked against the class."""

from collections.abc import Iterator

from grader.authoring.settings import Decision, Exceptions
from grader.authoring.settings_files import settings_error
from grader.authoring.toml_files import no_such
from grader.marking.labels import Labels
from grader.store.records import Student
from grader.store.submissions import Stored
from grader.workflows.folder import SETTINGS, Folder
from grader.workflows.matching import Roster

UNDECIDED = Decision()
_NO_EXCEPTIONS = Exceptions()


class Rulings:
    """A slip in a name here would quietly undo an extension, so each is an error."""

    def __init__(self, folder: Folder, roster: Roster, labels: Labels) -> None:
        self._path = folder.path / SETTINGS
        self._roster = roster
        self._labels = labels
        self._decisions = folder.settings.submissions
        self._used: set[str] = set()
        self._exceptions: dict[str, Exceptions] = {}
        for key, own in folder.settings.students.items():
            student = self._student(key, ("students", key))
            if self._exceptions.setdefault(student.person.id, own) is not own:
                cause = f"{student.person.id} is here under another id too; use one"
                raise settings_error(self._path, ("students", key), cause)
        for section in folder.settings.sections:
            sections = sorted({each.person.section for each in roster.students} - {""})
            if section not in sections:
                cause = no_such("section", section, sections) if sections else _NO_SECTIONS
                raise settings_error(self._path, ("sections", section), cause)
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
        if decision.sheet and not self._roster.with_code(decision.sheet):
            cause = f"no sheet has the code {decision.sheet!r}; `grader key` lists them"
            raise settings_error(self._path, (*keys, "sheet"), cause)
        for label, _, _ in self._labels.place(_pairs(decision)).strays:
            cause = f'{label!r} is not one of the questions; write it as slope, or "2.slope"'
            raise settings_error(self._path, (*keys, "answers"), cause)

    def exceptions(self, student: Student) -> Exceptions:
        return self._exceptions.get(student.person.id, _NO_EXCEPTIONS)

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

    def answers(self, decision: Decision) -> tuple[dict[str, str], ...]:
        return self._labels.place(_pairs(decision)).answers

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
