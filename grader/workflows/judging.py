"""One student's outcome: which attempt counts, what it scores, and whether that is final."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec.structs import replace

from grader.authoring.deadlines import due_for
from grader.authoring.settings import Exceptions, FeedbackLevel
from grader.authoring.settings_files import assignment_points
from grader.marking.labels import Labels
from grader.marking.sheet import mark_work, total
from grader.rendering.graded import late_note
from grader.store.outcomes import Outcome, Review, Status
from grader.store.records import Student
from grader.workflows.attempts import Attempt
from grader.workflows.doubts import doubts
from grader.workflows.folder import Folder
from grader.workflows.lateness import after_penalty, days_after, days_late, seems_late
from grader.workflows.provenance import Provenance
from grader.workflows.review import Way, about, accept


class _Terms(NamedTuple):
    """A student, and what the settings allow them."""

    student: Student
    own: Exceptions
    due: datetime | None


class Judge:
    def __init__(self, folder: Folder, provenance: Provenance, labels: Labels) -> None:
        self._folder = folder
        self._settings = folder.settings
        self._provenance = provenance
        self._labels = labels
        self._now = datetime.now(UTC)
        self._out_of = assignment_points(folder.assignment, folder.settings)

    def contenders(self, attempts: list[Attempt]) -> list[Attempt]:
        """The attempts that may count: one, unless the best is to be kept."""
        if len(attempts) < 2:
            return attempts
        ruled = [each for each in attempts if each.decision.counts]
        standing = [each for each in attempts if not each.replaced]
        by_setting = {"last": standing[-1:], "first": standing[:1], "best": standing}
        return ruled[-1:] or by_setting[self._settings.keep]

    def outcome(
        self, student: Student, own: Exceptions, attempts: list[Attempt], held: bool
    ) -> tuple[Outcome, list[Review]]:
        """A student is `held` while work that may be theirs is under review."""
        terms = _Terms(student, own, due_for(self._settings, own, student.person.section))
        attempt: Attempt | None = None
        reviews: list[Review] = []
        if contenders := self.contenders(attempts):
            attempt = contenders[0]
            if len(contenders) > 1:
                attempt = max(reversed(contenders), key=lambda each: self._score(each, terms))
            reviews = self._reviews(attempt, attempts, terms)
        answered = attempt is not None and any(attempt.answers)
        held = held or (bool(reviews) and any(each.students for each in reviews))
        score, notes = None, ""
        if own.score is not None:
            score, notes = own.score, self._folder.kit.wording.text("grading.set_score")
            reviews, held = [], False
        elif attempt and (answered or not (held or attempt.blank)):
            score = self._score(attempt, terms)
            if score != (marks := total(attempt.marks)):
                days = self._days(attempt, terms) or 0
                notes = late_note(self._folder.voices[0], days, marks, score)
        status: Status = "needs_review" if held else "no_submission" if score is None else "graded"
        if attempt and attempt.sheet is not student:
            student = replace(student, problems=attempt.sheet.problems, code=attempt.sheet.code)
        handed_in = attempt if status != "no_submission" else None
        outcome = Outcome(
            student=student,
            status=status,
            score=score,
            out_of=self._out_of,
            marks=attempt.marks if attempt and answered else (),
            source=handed_in.source if handed_in else "",
            notes=(notes,) if notes else (),
            level=self._level(status, terms.due),
            submissions=tuple([part.submission for part in handed_in.parts]) if handed_in else (),
        )
        return outcome, reviews

    def _level(self, status: Status, due: datetime | None) -> FeedbackLevel:
        """No solution for someone who could still hand it in as their own."""
        level = self._settings.feedback
        in_time = due is not None and not days_after(self._now, due, self._settings)
        return "hint" if level == "solution" and (status != "graded" or in_time) else level

    def _days(self, attempt: Attempt, terms: _Terms) -> int | None:
        given = terms.own.days_late
        return days_late(attempt, terms.due, self._settings) if given is None else given

    def _score(self, attempt: Attempt, terms: _Terms) -> float:
        if not attempt.marks:
            attempt.marks = mark_work(self._folder.schemes, attempt.work)
        score = total(attempt.marks)
        if not self._settings.late.per_day:
            return score
        return after_penalty(score, self._out_of, self._days(attempt, terms) or 0, self._settings)

    def _reviews(self, attempt: Attempt, attempts: list[Attempt], terms: _Terms) -> list[Review]:
        student = terms.student
        found = self._provenance.check(student, attempt)
        if not attempt.blank:
            found += doubts(attempt, student, self._folder, self._labels)
        if len(attempts) > 1 and not attempt.decision.counts:
            found += self._on_the_choice(attempt, attempts, terms)
        if attempt.draft:
            reason = "this is a draft, which they did not submit."
            found.append(about(attempt, student, reason, accept(attempt)))
        if attempt.decision.accept:
            found = []
        if self._settings.late.per_day and self._days(attempt, terms) is None:
            found.append(self._on_the_time(attempt, terms))
        return found

    def _on_the_time(self, attempt: Attempt, terms: _Terms) -> Review:
        keys = ("students", terms.student.person.id, "days_late")
        ways = [Way("to say how many days late", keys, None)]
        reason = "it may have been late, and the download does not say by how much."
        if terms.due and attempt.time and not attempt.guessed:
            zone = self._settings.time_zone or "ZONE"
            ways.insert(0, Way("to give the zone of all such times", ("download_time_zone",), zone))
            reason = f"its time, {attempt.time}, has no zone, so it may have been late."
        return about(attempt, terms.student, reason, *ways)

    def _on_the_choice(
        self, attempt: Attempt, attempts: list[Attempt], terms: _Terms
    ) -> Iterator[Review]:
        """Whether another attempt has a claim to count in place of this one."""
        score = self._score(attempt, terms)
        others = [each for each in attempts if each is not attempt and score < self._out_of]
        for other in sorted(others, key=lambda each: (-self._score(each, terms), -each.arrived)):
            if why := self._claim(other, attempt, terms):
                reason = (
                    f"this attempt {why}. It scores {score:g} of {self._out_of:g}, and "
                    f"{other.source} scored {self._score(other, terms):g}"
                    f"{' before the file was changed' if other.replaced else ''}."
                )
                counts = Way("to count that one", ("submissions", other.reference, "counts"))
                ways = counts, accept(attempt, "to count this one")
                yield about(attempt, terms.student, reason, *ways)
                return

    def _claim(self, other: Attempt, attempt: Attempt, terms: _Terms) -> str | None:
        """What is amiss with the attempt that counts, beside the other."""
        keep, score = self._settings.keep, self._score(attempt, terms)
        higher = self._score(other, terms) > score
        emptier = "leaves out answers that an earlier one gave"
        if other.replaced:
            lowered = higher and other.arrived < attempt.arrived
            return emptier if lowered and attempt.leaves_out_any_of(other) else None
        if keep == "best":
            unsure = (e.students for e in doubts(other, terms.student, self._folder, self._labels))
            unread = not other.blank and any(unsure) and other.at_most() > score
            return "may not be their best, since another could not all be read" if unread else None
        if higher and keep == "last" and attempt.leaves_out_any_of(other):
            return emptier
        if higher and keep == "last" and seems_late(attempt, terms.due, self._settings):
            return "is late"
        # The server's clock cannot be set beside a file that has no time.
        apart = bool(other.origin) != bool(attempt.origin) and other.clock() != attempt.clock()
        return f"may not be their {keep}" if higher and apart else None
