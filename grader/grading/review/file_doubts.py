"""Doubt about a whole file. It holds the file's students as one item of the review list."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from grader.authoring.settings import FileRuling
from grader.grading.answers import possible_answers
from grader.grading.attempts import Attempt
from grader.grading.outcomes import Marker
from grader.grading.review import items as review
from grader.grading.review.other_assignments import fitting_assignments
from grader.parsing.answer_lines import stage_named
from grader.parsing.labels import QuestionKey
from grader.regression.stages import COEFFICIENTS, EQUATION
from grader.store.outcomes import Action, Review
from grader.store.received import NO_RULING, ReceivedFile, ReceivedWork
from grader.store.records import Student

_FEWEST_SUSPECTS = 3
_MOST_QUOTED = 6
_FOR_A_ZIP = "Give the LMS's present list of submissions with their times as the gradebook."
_FOR_A_TABLE = "Give times as 2027-01-31 14:05, under the header Timestamp, and grade it again."
_FOR_ANY = "If you know who was late, first say so on their page, or with grader decide late."

# How one attempt bears on whether its file is for this assignment:
#   own      a sheet code, or most of its numbers and more than one, show that it is
#   unclear  it shows nothing either way
#   suspect  almost none of its numbers comes from the student's data
_Fit = Literal["own", "unclear", "suspect"]


class StudentWork(NamedTuple):
    """A student's attempts, earliest first, and the one that counts unless a score has been set."""

    student: Student
    attempts: Sequence[Attempt]
    counted: Attempt | None
    # Whether that one may be due a late penalty, which its download cannot show.
    untimed: bool


class FileDoubts:
    """The doubts that a class's work casts on the files that it came in."""

    def __init__(self, marker: Marker, received: ReceivedWork) -> None:
        self._marker = marker
        self._rulings: Mapping[str, FileRuling] = marker.folder.settings.files
        self._files = {file.reference: file for file in received.files}
        # Of the files that hold a submission, the latest stands for it.
        self._file_of = {digest: file for file in received.files for digest in file.held}
        self._tables = {origin for file in received.files for origin in file.tables}
        self._stored = received.stored
        self._accepted: set[str] = set()
        self._columns_accepted: set[str] = set()
        on_time: set[str] = set()
        for file in received.files:
            self._accepted.update(file.held if self._ruling(file).accept else ())
            self._columns_accepted.update(file.held if self._ruling(file).accept_columns else ())
            on_time.update(file.held if self._ruling(file).accept_times else ())
        # By reference, so that the word holds for the same work in a later copy of the file.
        self._on_time = {each.reference for each in received.stored if each.digest in on_time}

    def _ruling(self, file: ReceivedFile) -> FileRuling:
        return self._rulings.get(file.reference, NO_RULING)

    def _file(self, attempt: Attempt) -> ReceivedFile | None:
        return self._file_of.get(attempt.parts[-1].digest)

    def prepare(self, attempt: Attempt) -> None:
        """Note what is for its file to answer for, so that no item about the student repeats it."""
        attempt.file_accepted = attempt.parts[-1].digest in self._accepted
        attempt.without_column = self._without_column(attempt)

    def reviews(self, work: Sequence[StudentWork]) -> list[Review]:
        """The items. A student whose work may be for another assignment is in no other."""
        found = list(self._other_assignments(work))
        held = {student for each in found for student in each.students}
        counted = [
            (each.student, each.counted)
            for each in work
            if each.counted and not each.counted.decision.accept
            if each.student.person.id not in held
        ]
        # To accept an attempt's marks is not to say when it came.
        untimed = [
            (each.student, each.counted)
            for each in work
            if each.counted and each.untimed and each.student.person.id not in held
        ]
        return [
            *found,
            *self._missing_columns(counted),
            *self._unread_statuses(counted),
            *self._no_times(untimed),
        ]

    def rests_on_classmates(self, student: Student, counted: Attempt) -> bool:
        """Whether it takes the rest of its file to tell if an attempt is held.

        Only the doubt about another assignment does. Each other shows in a student's own work.
        """
        return self._file(counted) is not None and self._fit(student, counted) != "own"

    def in_the_file_of(self, attempt: Attempt, others: Sequence[Attempt]) -> list[Attempt]:
        file = self._file(attempt)
        return [each for each in others if self._file(each) is file]

    # Another assignment's answers.

    def _other_assignments(self, work: Sequence[StudentWork]) -> Iterator[Review]:
        # By file and student: the attempt there that counts, or else their last one there.
        by_file: dict[str, dict[str, tuple[Student, Attempt]]] = defaultdict(dict)
        for student, attempts, counted, _ in work:
            for attempt in (*attempts, *filter(None, [counted])):
                if (file := self._file(attempt)) and not (attempt.replaced or attempt.blank):
                    by_file[file.reference][student.person.id] = student, attempt
        counting = {each.counted: each for each in work}
        fits = {
            reference: {attempt: self._fit(student, attempt) for student, attempt in pairs.values()}
            for reference, pairs in by_file.items()
            if any(attempt in counting for _, attempt in pairs.values())
        }
        doubted = {reference: _doubted([*own.values()]) for reference, own in fits.items()}
        # Too few to cast doubt on their file: it takes more than wrong answers to hold these.
        evidence = self._evidence(
            {
                attempt: (counting[attempt], fit)
                for reference, own in fits.items()
                for attempt, fit in own.items()
                if attempt in counting and fit not in ("own", *doubted[reference])
            }
        )
        for reference, own in fits.items():
            suspects = [
                (student, attempt)
                for student, attempt in by_file[reference].values()
                if own[attempt] in doubted[reference] or attempt in evidence
            ]
            if held := [student for student, attempt in suspects if attempt in counting]:
                reasons = [_almost_no_numbers([*own.values()])] if doubted[reference] else []
                reasons += [evidence[a] for _, a in suspects if a in evidence][:_MOST_QUOTED]
                yield self._other_assignment(self._files[reference], reasons, suspects, held)

    def _evidence(self, doubtful: Mapping[Attempt, tuple[StudentWork, _Fit]]) -> dict[Attempt, str]:
        """A sentence for each of these attempts that something else shows to be out of place."""
        pairs = [(work.student, attempt) for attempt, (work, _) in doubtful.items()]
        elsewhere = fitting_assignments(self._marker.folder, pairs)
        found = {}
        for attempt, ((student, attempts, _, _), fit) in doubtful.items():
            who = review.who(student)
            if attempt in elsewhere:
                found[attempt] = f"The answers of {who} fit their sheet in {elsewhere[attempt]}."
            elif fit == "suspect" and self._displaces_own_work(student, attempts, attempt):
                found[attempt] = (
                    f"Almost no numbers of {who} come from their sheet, as those of their "
                    "earlier work did."
                )
        return found

    def _displaces_own_work(
        self, student: Student, attempts: Sequence[Attempt], counted: Attempt
    ) -> bool:
        score = self._marker.marks(student, counted).score
        return not counted.decision.counts and any(
            self._marker.marks(student, each).score > score and self._fit(student, each) == "own"
            for each in attempts[: attempts.index(counted)]
        )

    def _fit(self, student: Student, attempt: Attempt) -> _Fit:
        codes = [part.submission.code for part in attempt.parts]
        marker, versions = self._marker, self._marker.folder.versions
        coded = any(marker.sheet_with_code(code) or versions.with_code(code) for code in codes)
        decision = attempt.decision
        if coded or attempt.file_accepted or decision.accept or decision.sheet:
            return "own"
        marked = self._marker.marks(student, attempt)
        if marked.fits:
            return "own"  # a classmate's data are this assignment's too
        marks = (mark for problem in marked.marks for mark in problem.stages.values())
        parts = (part for mark in marks for part in (mark.parts or {"": mark}).values())
        numbers = [mark for mark in parts if mark.value is not None]
        if not numbers:
            unasked = sum(each.reason == "not_asked" for each in attempt.answers.unplaced)
            return "suspect" if unasked > 1 and not attempt.answers else "unclear"
        # A named mistake is made on the student's own data, which tells weak work from another
        # week's. Following through shows nothing, since it needs no data.
        verdicts = Counter(mark.verdict for mark in numbers if not mark.follows)
        if verdicts["correct"] + verdicts["mistake"] > max(1, len(numbers) / 2):
            return "own"
        if len(numbers) > 2 and verdicts["mistake"] and not verdicts["wrong"]:
            return "own"  # one mistake, such as exchanging x and y, accounts for all of it
        # Two weeks' sheets often agree in a mean, and a number meets some mistake more often still.
        by_chance = max(1, len(numbers) // 4) if len(numbers) > 2 else 0
        return (
            "suspect" if verdicts["correct"] + verdicts["mistake"] / 2 <= by_chance else "unclear"
        )

    def _other_assignment(
        self,
        file: ReceivedFile,
        reasons: Sequence[str],
        suspects: Sequence[tuple[Student, Attempt]],
        held: Sequence[Student],
    ) -> Review:
        reason = f"{' '.join(reasons)} It may hold another week's answers."
        actions = [_withdraw(file), _rule(file, "accept", "if it is this assignment's")]
        theirs = [part.reference for _, attempt in suspects for part in attempt.parts]
        # A form that is used week after week has other rows from the same students.
        if len(theirs) < len(file.held):
            keys = ("files", file.reference, "leave_out")
            left_out = [*self._ruling(file).leave_out, *theirs]
            actions.insert(0, Action("to withdraw only the work in doubt", keys, left_out))
        return review.item("other_assignment", file.reference, file.name, reason, actions, held)

    # Questions with no column.

    def _without_column(self, attempt: Attempt) -> tuple[str, ...]:
        """The labels of the questions that its tables give no column, or several that disagree."""
        sent = [part.submission for part in attempt.parts]
        if attempt.blank or any(each.origin not in self._tables or each.trouble for each in sent):
            return ()
        folder, labels = self._marker.folder, self._marker.reader.labels
        headers = [tuple(label for label, _ in each.answers) for each in sent]
        places = [place for header in headers for place in labels.places(header)]
        # Columns a and b, or one for the line, are there for both coefficients.
        for_the_line = places.count("ambiguous") > 1 or (
            "not_asked" in places and any(stage_named(h) == EQUATION for e in headers for h in e)
        )
        lacking = []
        for at, scheme in enumerate(folder.schemes):
            for stage in scheme.ask:
                has_column = (at, stage) in places or (for_the_line and stage in COEFFICIENTS)
                absent = not attempt.answers.has(at, stage) and (
                    not has_column or self._moved(attempt, QuestionKey(at, stage))
                )
                if scheme.weight_of(stage) and (absent or (at, stage) in attempt.answers.repeated):
                    lacking.append(folder.exercise_texts[at].label(stage))
        return tuple(lacking)

    def _moved(self, attempt: Attempt, question: QuestionKey) -> bool:
        """Whether a blank's answer may be in an unmarked column, which nobody fills beside it.

        A form starts a new column when one of its questions is replaced.
        """
        labels = self._marker.reader.labels
        for stray in possible_answers(attempt.answers.unplaced, in_words=False):
            if not any(
                stray.label in filled and question in labels.places(filled)
                for filled in self._filled_together[attempt.origin]
            ):
                return True
        return False

    @cached_property
    def _filled_together(self) -> dict[str, set[tuple[str, ...]]]:
        """By table: the headers of the cells that each of its rows fills."""
        found = defaultdict(set)
        for each in (stored.submission for stored in self._stored):
            found[each.origin].add(tuple(label for label, text in each.answers if text))
        return found

    def _missing_columns(self, counted: Sequence[tuple[Student, Attempt]]) -> Iterator[Review]:
        by_file = defaultdict(list)
        for student, attempt in counted:
            file, accepted = self._file(attempt), attempt.parts[-1].digest in self._columns_accepted
            if file and attempt.without_column and not accepted:
                by_file[file.reference].append((student, attempt))
        for reference, pairs in by_file.items():
            file = self._files[reference]
            reason = self._about_columns([attempt for _, attempt in pairs])
            accept = _rule(file, "accept_columns", "to give no credit for those questions")
            students = [student for student, _ in pairs]
            actions = accept, _withdraw(file)
            yield review.item("missing_column", reference, file.name, reason, actions, students)

    def _about_columns(self, attempts: Sequence[Attempt]) -> str:
        texts = self._marker.folder.exercise_texts
        twice = {texts[at].label(stage) for a in attempts for at, stage in a.answers.repeated}
        lacking = dict.fromkeys(label for each in attempts for label in each.without_column)
        unmarked = dict.fromkeys(u.label for a in attempts for u in a.answers.unplaced if u.label)
        sentences = []
        if absent := [label for label in lacking if label not in twice]:
            sentences.append(f"It has no column for {', '.join(absent)}.")
        if doubled := [label for label in lacking if label in twice]:
            sentences.append(f"Several of its columns could be the one for {', '.join(doubled)}.")
        if unmarked:
            quoted = ", ".join(map(review.quoted, list(unmarked)[:_MOST_QUOTED]))
            sentences.append(f"These columns are not marked: {quoted}.")
        sentences.append(
            f"Head a column {next(iter(lacking))} and grade the file again, or grade a table that "
            f"has the rest. Students held: {len(attempts)}."
        )
        return " ".join(sentences)

    # Statuses that we cannot read.

    def _unread_statuses(self, counted: Sequence[tuple[Student, Attempt]]) -> Iterator[Review]:
        unread = [(s, attempt) for s, attempt in counted if attempt.unread_status]
        said_in = {
            account.unread_status: file
            for file in (self._files.values() if unread else ())
            for account in file.accounts.values()
        }
        by_file = defaultdict(list)
        for student, attempt in unread:
            file = said_in[attempt.unread_status]
            if not (self._ruling(file).accept or attempt.draft):
                by_file[file.reference].append((student, attempt.unread_status))
        for reference, pairs in by_file.items():
            file, counts = self._files[reference], Counter(status for _, status in pairs)
            listed = (f"{review.quoted(s)} ({n})" for s, n in counts.most_common(_MOST_QUOTED))
            reason = (
                f"It gives statuses that could not be read, so this work may not have been "
                f"submitted: {', '.join(listed)}."
            )
            actions = _rule(file, "accept", "to take all of it as submitted"), _withdraw(file)
            students = [student for student, _ in pairs]
            yield review.item("unread_status", reference, file.name, reason, actions, students)

    # Files that give no times.

    def _no_times(self, untimed: Sequence[tuple[Student, Attempt]]) -> Iterator[Review]:
        by_file = defaultdict(list)
        for student, attempt in untimed:
            file = self._file(attempt)
            # A draft has not been handed in, and is an item of its own.
            if file and not attempt.draft and self._on_time.isdisjoint(attempt.references):
                by_file[file.reference].append((student, attempt))
        for reference, pairs in by_file.items():
            file, students = self._files[reference], [student for student, _ in pairs]
            sent = pairs[0][1].last
            advice = [_FOR_A_ZIP] if sent.account else [] if sent.bundle else [_FOR_A_TABLE]
            reason = (
                "It was first read after the due date, and does not say when the work was handed "
                f"in, so the late penalty cannot be taken. {' '.join((*advice, _FOR_ANY))} "
                f"Students held: {len(students)}."
            )
            actions = [_rule(file, "accept_times", "to take all of it as on time")]
            yield review.item("no_times", reference, file.name, reason, actions, students)


def _doubted(fits: Sequence[_Fit]) -> tuple[_Fit, ...]:
    """Which of a file's attempts to hold, given how each fits."""
    suspects = fits.count("suspect")
    # In a small file, one student's luck does not vouch for the rest.
    if 2 * suspects > len(fits) and len(fits) - fits.count("own") >= _FEWEST_SUSPECTS:
        return ("suspect", "unclear")
    return ("suspect",) if suspects >= _FEWEST_SUSPECTS else ()


def _almost_no_numbers(fits: Sequence[_Fit]) -> str:
    return (
        f"{fits.count('suspect')} of the {len(fits)} students in it have almost no numbers that "
        "come from their sheets, and no sheet code of this assignment."
    )


def _rule(file: ReceivedFile, setting: str, purpose: str) -> Action:
    return Action(purpose, ("files", file.reference, setting))


def _withdraw(file: ReceivedFile) -> Action:
    return _rule(file, "withdrawn", "to withdraw the file")
