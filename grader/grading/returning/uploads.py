"""The files that take marks and feedback back to the LMS. Only final marks go into them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from grader.errors import InstructorError
from grader.files.spreadsheets import csv_bytes
from grader.files.zips import zip_bytes
from grader.folder import AssignmentFolder
from grader.grading.returning.gradebook_age import HOURS_FRESH, is_outdated
from grader.grading.returning.gradebooks import GradebookTarget, gradebook_reference
from grader.grading.returning.own_marks import MarkToFile, OwnMarks
from grader.grading.returning.upload_signs import CommentSigns
from grader.grading.review.items import named, who
from grader.grading.review.lms_marks import MarkRulings
from grader.lms.columns import cell_at
from grader.lms.comments import merged_comment
from grader.lms.connection import Posting
from grader.lms.gradebook import GradebookRow, MarkToUpload, UploadFile, as_points
from grader.lms.system import FeedbackRecipient, Lms
from grader.lms.systems import SYSTEMS, as_gradebook, lms_named
from grader.rendering.document import Document, Paragraph
from grader.rendering.formats.html import html_page
from grader.rendering.outcome_text import outcome_document, outcome_lines
from grader.store.lms_marks import MARKS_IN_DOUBT, MarkInDoubt, MarksInDoubt, Sighting
from grader.store.notes import Notes
from grader.store.outbox import SYNC_ADDRESS, waiting_scores
from grader.store.outcomes import ClassResults, Outcome
from grader.store.roster import Roster
from grader.store.submissions import fingerprint

# By student: every line that we have put in a comment, to tell ours from a teacher's.
_COMMENT_LINES = Notes("comment_lines", list[str])

_KEPT = "Marks entered in the LMS are kept (--overwrite replaces them):"
_ASKED = "These are left out until you say, under review, whether the LMS's mark is to stay:"
_EXCUSED = "The gradebook excuses these, so they get no zero:"
_UNCOUNTED = "No mark is uploaded for these; excuse them in the LMS too:"
_NOT_DUE = "These can still hand in on time, so they get no zero yet:"
_UNOWNED = "Nobody gets a zero until you have said whose this work is, or left it out:"
_ABSENT = "No one row of the gradebook matches these, so enter their marks by hand:"
_UNSEEN = "The gradebook shows work from these that is not among the submissions given:"
_WAITING = "The LMS may hold an earlier mark for these, who are now under review:"
_WITHDRAWN = "The LMS may hold a mark for these, who now have no work that counts; clear it there:"
_CLEARED = "These now have no work that counts, so the upload clears their marks:"
_TO_CLEAR = "The LMS may hold a mark for these, who now have no work that counts; sync clears it:"


class UploadOptions(NamedTuple):
    """Whether missing work gets a zero, and whether other people's marks are replaced."""

    zero_missing: bool = False
    overwrite: bool = False


class UploadPlan:
    """Who gets which mark in the LMS. The files themselves are made only when asked for."""

    def __init__(
        self,
        folder: AssignmentFolder,
        roster: Roster,
        results: ClassResults,
        target: GradebookTarget | None,
        options: UploadOptions,
    ) -> None:
        self._folder = folder
        self._target = target
        self._graded = [each for each in results.outcomes if each.status == "graded"]
        self._rows: dict[str, GradebookRow] = {}
        self._scores: list[tuple[Outcome, float]] = []
        # Students whose mark in the LMS stays as it is.
        self._kept: set[str] = set()
        self._comment_lines: dict[str, list[str]] = {}
        # Students with no work that counts, for whom a mark of ours is to be cleared.
        self._cleared: list[str] = []
        self._own = OwnMarks(folder.database, folder.settings.files)
        self._rulings = MarkRulings(folder.settings.files)
        # By student: each mark that we would replace and that may be a teacher's, settled or not.
        self._doubts: dict[str, MarkInDoubt] = {}
        self.notes: list[str] = []
        # The ids of those who get 0 for no submission, in every file.
        self.zeros: set[str] = set()
        if options.zero_missing:
            self.zeros = _missing(results)
            self._note_those_with_time(results.outcomes)
            if self.zeros and (unowned := [e.source for e in results.reviews if e.anyones]):
                self.zeros = set()
                self.notes.append(f"{_UNOWNED} {named(unowned)}.")
        if target:
            self._link(target, roster, results.outcomes)
            self._require_this_assignment(target, results.outcomes)
            self._learn(target)
            self.zeros -= {s for s, row in self._rows.items() if _expects_no_zero(target, row)}
            self._decide(target, results, options)
        elif SYNC_ADDRESS.get(folder.database, ""):
            self._note_outdated(results.outcomes)
            self.notes.append(_to_post(folder))
        elif systems := _systems_used(self._graded):
            table = lms_named(max(systems)).gradebook_name
            self.notes.append(f"For a file of marks to upload, give the {table} as --gradebook.")

    @property
    def students(self) -> set[str]:
        """The ids of those whose marks go into the file."""
        return {outcome.student.person.id for outcome, _ in self._scores}

    @property
    def linked(self) -> set[str]:
        """The ids of those who have a row in the gradebook."""
        return set(self._rows)

    @property
    def marks_in_doubt(self) -> MarksInDoubt | None:
        target = self._target
        if not (target and self._doubts):
            return None
        return MarksInDoubt(target.reference, target.remembered.source, target.points, self._doubts)

    def postings(self) -> list[Posting]:
        """The same marks and feedback as the files would hold, for a connection to post."""
        points = self._target.points if self._target else 0.0
        self._comment_lines = _COMMENT_LINES.all(self._folder.database)
        postings = []
        for outcome, score in self._scores:
            student = outcome.student.person.id
            lines, written = (
                self._comment(outcome, score, points),
                self._comment_lines.get(student, []),
            )
            page = self._feedback_file("feedback.html", outcome) if lines else b""
            postings.append(Posting(student, self._rows[student].key, score, lines, page, written))
            self._comment_lines[student] = list(dict.fromkeys((*written, *lines)))
        for student in self._cleared:
            line, written = self._withdrawn_line(), self._comment_lines.get(student, [])
            document = Document(self._folder.title, [], [Paragraph((line,))])
            page = html_page(self._folder.templates, document).encode()
            postings.append(Posting(student, self._rows[student].key, None, [line], page, written))
            self._comment_lines[student] = list(dict.fromkeys((*written, line)))
        return postings

    def _withdrawn_line(self) -> str:
        return self._folder.exercise_texts[0].text("lms.withdrawn")

    def files(self) -> Iterator[UploadFile]:
        """The files in the order of uploading: feedback that goes first can block the marks."""
        target = self._target
        if target and (self._scores or self._cleared):
            self._comment_lines = _COMMENT_LINES.all(self._folder.database)
            marks = [self._mark(target, outcome, score) for outcome, score in self._scores]
            blanks = [MarkToUpload(self._rows[student], "", "") for student in self._cleared]
            upload = target.gradebook.upload_file(target.column, marks + blanks)
            column = f'"{target.column.title}", out of {target.points:g}'
            yield upload._replace(where=f"{upload.where} ({len(marks)} marks for {column})")
        # Feedback with our score in it would contradict a mark that was kept.
        graded = [each for each in self._graded if each.student.person.id not in self._kept]
        systems = _systems_used(graded) | ({target.gradebook.system} if target else set())
        for lms in SYSTEMS:
            if lms.name in systems:
                yield from self._feedback(lms, graded)

    def save(self) -> None:
        """Record what the files hold as ours, which has to be done before they can be uploaded."""
        self._own.save()
        if doubts := self.marks_in_doubt:
            MARKS_IN_DOUBT.save(self._folder.database, {"": doubts})
        else:
            MARKS_IN_DOUBT.remove(self._folder.database, "")
        _COMMENT_LINES.save(self._folder.database, self._comment_lines)

    def _note_those_with_time(self, outcomes: list[Outcome]) -> None:
        missing = (each for each in outcomes if each.status == "no_submission" and not each.excused)
        if names := [who(each.student) for each in missing if each.still_has_time]:
            self.notes.append(f"{_NOT_DUE} {named(names)}.")

    def _link(self, target: GradebookTarget, roster: Roster, outcomes: list[Outcome]) -> None:
        rows, system = target.gradebook.rows, target.gradebook.system
        linked = list(zip(roster.link([row.account.person for row in rows]), rows, strict=True))
        self._rows = {student.person.id: row for student, row in linked if student}
        # Under blind marking, and for namesakes, only their work says which row is whose.
        free = {row.key: row for student, row in linked if row.key and not student}
        for outcome in outcomes:
            for sent in outcome.submissions:
                student = outcome.student.person.id
                if student not in self._rows and sent.system == system and sent.account in free:
                    self._rows[student] = free.pop(sent.account)

    def _require_this_assignment(self, target: GradebookTarget, outcomes: list[Outcome]) -> None:
        book = target.gradebook
        work = [
            (sent, self._rows.get(outcome.student.person.id))
            for outcome in outcomes
            for sent in outcome.submissions
            if sent.account and sent.system == book.system
        ]
        if book.is_for_another_assignment(work):
            raise InstructorError(
                f"{target.remembered.source}: this {lms_named(book.system).gradebook_name} and the "
                f"submissions ({work[0][0].source}) are from different assignments, since they "
                "number the students differently; download both from the same one"
            )
        # With no such work to tell which of two is the right one, the instructor has to.
        table = None if work else target.previous
        if table and (previous := as_gradebook(table)) and book.numbers_otherwise(previous):
            earlier = gradebook_reference(table)
            raise InstructorError(
                f"{target.remembered.source}: this and the earlier {table.source} are "
                "from different assignments, since they number the students differently; if this "
                f"is the right one, first run `grader withdraw {self._folder.path} {earlier}`"
            )

    def _learn(self, target: GradebookTarget) -> None:
        """See which of our marks the LMS has taken. Only a new download can show that."""
        if not target.is_new:
            return
        book, column = target.gradebook, target.column
        marks = {s: book.existing_mark(row, column) for s, row in self._rows.items()}
        comments = CommentSigns(
            {s: cell_at(row.cells, column.comments) for s, row in self._rows.items()},
            # Elsewhere an import can take the marks and be told to pass over the comments.
            _COMMENT_LINES.all(self._folder.database) if book.skips_rows else {},
            lambda score: self._score_note("feedback.score", score, target.points),
        )
        if book.is_live:
            self._own.learn_live(marks, comments)
        elif column.at is not None:
            self._own.learn(target.reference, column.header, marks, comments)

    def _sighting(self, target: GradebookTarget, student: str, mark: str) -> Sighting:
        if target.gradebook.is_live:
            return self._own.held_now(student, mark)
        return self._own.sighting(student, target.reference, target.column.header, mark)

    def _why_kept(self, target: GradebookTarget, outcome: Outcome, seen: Sighting) -> str:
        """Why our score may not take the place of the mark that was seen, or ""."""
        student = outcome.student.person.id
        if seen.whose == "ours" or as_points(seen.mark) == outcome.scaled(target.points):
            return ""
        if seen.whose == "theirs":
            return _KEPT
        # A mark that was cleared was for the earlier work, and Moodle clears it for a new attempt.
        if not seen.mark and seen.work not in ("", _work(outcome)):
            return ""
        ruling = self._rulings.on(student, seen.question)
        if target.gradebook.is_live:
            # A sync shows each change before it posts, so it needs no question.
            return _KEPT if ruling == "keep" else ""
        self._doubts[student] = MarkInDoubt(seen.mark, seen.question)
        return {"keep": _KEPT, "replace": "", None: _ASKED}[ruling]

    def _note_outdated(self, outcomes: list[Outcome]) -> None:
        """Tell of marks that were posted and no longer stand, in a run that posts nothing."""
        posted = [each for each in outcomes if any(self._own.of(each.student.person.id))]
        for note, status in ((_WAITING, "needs_review"), (_TO_CLEAR, "no_submission")):
            if names := [who(each.student) for each in posted if each.status == status]:
                self.notes.append(f"{note} {named(names)}.")

    def _why_no_mark(self, target: GradebookTarget, outcome: Outcome, zero: bool) -> str | None:
        """What to say of a student who gets no mark, or ""; None if they get one."""
        book, row = target.gradebook, self._rows.get(outcome.student.person.id)
        excused = row and book.account(row, target.column).excused
        if outcome.uncounted:
            return "" if excused else _UNCOUNTED
        if outcome.status != "no_submission":
            return None
        if row and book.shows_work(row, target.column):
            return _UNSEEN
        if zero and excused:
            return _EXCUSED
        return None if outcome.student.person.id in self.zeros else ""

    def _take_back(self, target: GradebookTarget, outcome: Outcome, in_doubt: bool) -> str:
        """Clear our mark for work that no longer counts, or else return what to say of it."""
        student, book = outcome.student.person.id, target.gradebook
        row, ours = self._rows.get(student), self._own.of(student)
        # A zero for missing work is not undone by a run that gives none.
        ours = ours if outcome.uncounted else [each for each in ours if each]
        can_clear = book.is_live or (book.blank_clears and not is_outdated(target.remembered))
        if not (row and can_clear):
            return _WITHDRAWN if ours else ""
        held = book.existing_mark(row, target.column)
        seen = self._sighting(target, student, held)
        ruling = self._rulings.on(student, seen.question) if seen.whose == "unknown" else None
        # With no mark there, one may have been cleared already, and its feedback left.
        theirs = held and (as_points(held) not in ours or ruling == "keep")
        if not ours or theirs or book.account(row, target.column).excused:
            return ""
        unsure = seen.mark and seen.whose != "ours" and ruling != "replace"
        if in_doubt or unsure or book.refusal(row, target.column):
            return _WITHDRAWN if held else ""
        self._cleared.append(student)
        return _CLEARED if held and not book.is_live else ""

    def _decide(
        self, target: GradebookTarget, results: ClassResults, options: UploadOptions
    ) -> None:
        book, column = target.gradebook, target.column
        in_doubt = {student for each in results.reviews for student in each.students}
        left_out: dict[str, list[str]] = defaultdict(list)
        marks: list[MarkToFile] = []
        for outcome in results.outcomes:
            student, name = outcome.student.person.id, who(outcome.student)
            row, ours = self._rows.get(student), self._own.of(student)
            if outcome.status == "dropped":
                continue
            if outcome.status == "needs_review" and not outcome.uncounted:
                if ours:
                    left_out[_WAITING].append(name)
                continue
            if (why := self._why_no_mark(target, outcome, options.zero_missing)) is not None:
                for each in filter(
                    None, (why, self._take_back(target, outcome, student in in_doubt))
                ):
                    left_out[each].append(name)
                continue
            if row is None:
                left_out[_ABSENT].append(name)
                continue
            held = book.existing_mark(row, column)
            seen = self._sighting(target, student, held)
            reason = book.refusal(row, column) or (
                "" if options.overwrite else self._why_kept(target, outcome, seen)
            )
            if reason:
                self._kept.add(student)
                left_out[reason].append(f"{name}: {seen.mark}" if seen.mark else name)
            else:
                marks.append(
                    MarkToFile(student, outcome.scaled(target.points), held, _work(outcome))
                )
                self._scores.append((outcome, marks[-1].score))
        if is_outdated(target.remembered):
            self._scores, self._doubts = [], {}
            left_out.pop(_ASKED, None)
            self.notes.append(_give_a_fresh_one(target))
        elif book.is_live:
            self._own.add_posted(marks)
        else:
            if book.stale_advice and any(map(self._own.is_behind, marks)):
                self.notes.append(book.stale_advice)
            self._own.add_file(marks, together=not book.skips_rows)
        self.notes += target.notes
        self.notes += [f"{reason} {named(names)}." for reason, names in left_out.items()]
        if self._scores:
            self.notes += book.advice
            self.notes += filter(None, [book.why_no_comments(column)])

    def _mark(self, target: GradebookTarget, outcome: Outcome, score: float) -> MarkToUpload:
        student, book = outcome.student.person.id, target.gradebook
        row, comment = self._rows[student], ""
        if book.takes_comments and not book.why_no_comments(target.column):
            lines = self._comment(outcome, score, target.points)
            written = self._comment_lines.get(student, [])
            old = cell_at(row.cells, target.column.comments)
            comment = merged_comment(old, lines, written, self._line_openings())
            self._comment_lines[student] = list(dict.fromkeys((*written, *lines)))
        text = f"{score:.2f}".rstrip("0").rstrip(".").replace(".", book.decimal_mark)
        return MarkToUpload(row, text, comment)

    def _comment(self, outcome: Outcome, score: float, points: float) -> list[str]:
        """The lines of a comment. It stands beside the LMS's mark, so it opens with that one."""
        if outcome.status != "graded":
            return []
        if points != outcome.out_of:
            note = self._score_note("lms.on_the_sheet", outcome.score or 0.0, outcome.out_of)
            outcome = replace(outcome, score=score, out_of=points, notes=(note, *outcome.notes))
        return outcome_lines(self._folder.exercise_texts, outcome)

    def _score_note(self, entry: str, score: float, out_of: float) -> str:
        text = self._folder.exercise_texts[0]
        short = text.numerals.short
        return text.text(entry, score=short(score, 5), out_of=short(out_of, 5))

    def _line_openings(self) -> list[str]:
        """How each line of a comment of ours starts, with the score's first."""
        texts = self._folder.exercise_texts
        entries = ("feedback.score", "lms.on_the_sheet", "grading.late", "grading.set_score")
        openings = [texts[0].wording.entries[entry].partition("{")[0] for entry in entries]
        openings += (
            text.text(
                "grading.answer",
                number=text.question_number(stage),
                stage=text.title(stage),
                typed="",
            )
            for text in texts
            for stage in text.exercise.ask
        )
        return [each.strip() for each in openings]

    def _feedback(self, lms: Lms, graded: list[Outcome]) -> Iterator[UploadFile]:
        rows = self._rows if self._target and self._target.gradebook.system == lms.name else {}
        files, unreached = [], []
        for outcome in graded:
            person = outcome.student.person
            sent = [each for each in outcome.submissions if each.system == lms.name]
            if name := lms.feedback_file_name(FeedbackRecipient(person, sent, rows.get(person.id))):
                files.append((name, outcome))
            else:
                unreached.append(who(outcome.student))
        if unreached and lms.undelivered_feedback:
            self.notes.append(lms.undelivered_feedback.format(names=named(unreached)))
        if files and lms.feedback_zip:
            content = zip_bytes((name, self._feedback_file(name, each)) for name, each in files)
            yield UploadFile(lms.feedback_zip.name, content, lms.feedback_zip.where)

    def _feedback_file(self, name: str, outcome: Outcome) -> bytes:
        """A student's feedback, as the kind of file that its name calls for."""
        folder, target = self._folder, self._target
        if target and target.points != outcome.out_of:
            score = outcome.scaled(target.points)
            note = self._score_note("lms.in_the_gradebook", score, target.points)
            outcome = replace(outcome, notes=(note, *outcome.notes))
        if name.lower().endswith((".html", ".htm")):
            page = outcome_document(folder.templates, folder.exercise_texts, folder.title, outcome)
            return html_page(folder.templates, page).encode()
        lines = outcome_lines(folder.exercise_texts, outcome)
        if name.lower().endswith(".csv"):
            return csv_bytes([line] for line in lines)
        return "\n\n".join(lines).encode("utf-8-sig")


def _missing(results: ClassResults) -> set[str]:
    """The ids of those from whom work is due, and from whom none can have come."""
    in_doubt = {student for each in results.reviews for student in each.students}
    return {
        each.student.person.id
        for each in results.outcomes
        if each.status == "no_submission" and not (each.excused or each.still_has_time)
    } - in_doubt


def _expects_no_zero(target: GradebookTarget, row: GradebookRow) -> bool:
    book, column = target.gradebook, target.column
    return book.shows_work(row, column) or book.account(row, column).excused


def _to_post(folder: AssignmentFolder) -> str:
    """The note for a folder that is synced, after a run that posts nothing."""
    waiting = waiting_scores(folder.database)
    stuck = f"Marks that the LMS has not taken: {len(waiting)}. " if waiting else ""
    return f"{stuck}`grader sync {folder.path}` posts any marks that the LMS does not have."


def _give_a_fresh_one(target: GradebookTarget) -> str:
    system = target.gradebook.system
    return (
        f"No file of marks is made, since {target.remembered.source} is over {HOURS_FRESH} hours "
        f"old and marks may have changed in {system}. Download a fresh one, and give that."
    )


def _work(outcome: Outcome) -> str:
    """Tells the work that a mark is for from any that the student hands in later."""
    return fingerprint([(each.answers, each.checksum) for each in outcome.submissions])[:10]


def _systems_used(outcomes: list[Outcome]) -> set[str]:
    return {sent.system for each in outcomes for sent in each.submissions if sent.account}
