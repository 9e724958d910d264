"""The rules of an assignment, which every interface asks and none decides for itself.

Whether handing in is open, which attempt counts, which choices are fixed, and who may see right
answers. All of them rest on due dates, which are in `lateness`.
"""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from itertools import chain
from typing import Literal

from grader.authoring.settings import FeedbackLevel
from grader.grading.attempts import Attempt
from grader.grading.fixed_choices import FixedChoices
from grader.grading.lateness import Lateness
from grader.parsing.labels import QuestionKey
from grader.store.history import FeedbackShown
from grader.store.outcomes import Withheld
from grader.store.records import Student

Closure = Literal["released", "solution_seen", "past_due", "no_attempts"]


class Policy(Lateness):
    """The rules as they stand at the moment `now`."""

    # Handing in.

    def attempts_left(self, student: Student) -> int | None:
        allowed = self.terms(student).attempts
        used = self.facts.link_attempts.get(student.person.id, 0)
        return None if allowed is None else max(0, allowed - used)

    def closed(self, student: Student) -> Closure | None:
        """Why their link takes no more. Late work is taken only where it has a penalty."""
        if self.solution_is_open(student):
            return "solution_seen"
        if self._released(student):
            return "released"
        if self.is_late(student, self.now) and not self.settings.late.per_day:
            return "past_due"
        return "no_attempts" if self.attempts_left(student) == 0 else None

    def expects_more(self, student: Student) -> bool:
        """Whether their link is open, or their due date is still to come."""
        if self._released(student) or self.exceptions(student).excused:
            return False
        return self.still_has_time(student) or self._link_is_open(student)

    def still_has_time(self, student: Student) -> bool:
        """Whether they have a due date that is still to come, so that no work is missing yet."""
        if self._released(student) or self.terms(student).due is None:
            return False
        return not self.is_late(student, self.now)

    def solution_is_open(self, student: Student) -> bool:
        """Whether they have pressed the button for it, and have not been let back in since."""
        return self._in_force(self.facts.solution_opened.get(student.person.id), student)

    def _released(self, student: Student) -> bool:
        return self._in_force(self.facts.released, student)

    def _in_force(self, closed: datetime | None, student: Student) -> bool:
        reopened = self.facts.reopened.get(student.person.id)
        return closed is not None and (reopened is None or reopened < closed)

    def _link_is_open(self, student: Student) -> bool:
        return student.person.id in self.facts.linked and self.closed(student) is None

    # Which attempt counts.

    def contenders(self, attempts: Sequence[Attempt]) -> list[Attempt]:
        """The attempts that may count: one, unless the best is to be kept."""
        ruled = [each for each in attempts if each.decision.counts]
        standing = [each for each in attempts if not each.replaced]
        by_setting = {"last": standing[-1:], "first": standing[:1], "best": standing}
        return ruled[-1:] or by_setting[self.settings.keep]

    def counting(
        self, student: Student, attempts: Sequence[Attempt], score: Callable[[Attempt], float]
    ) -> Attempt | None:
        """Of equals, the latest that need not wait for the instructor."""
        contenders = self.contenders(attempts)
        if len(contenders) < 2:
            return next(iter(contenders), None)
        return max(
            reversed(contenders),
            key=lambda each: (score(each), not self.came_after_solution(student, each)),
        )

    def unfair_to_prefer(
        self, student: Student, attempt: Attempt, higher: Attempt
    ) -> Literal["emptier", "late", "order_unknown"] | None:
        """Why the attempt that counts should perhaps give way to one that scores more."""
        if higher.replaced:
            corrected = higher.arrived < attempt.arrived
            return "emptier" if corrected and attempt.leaves_out_any_of(higher) else None
        if self.settings.keep == "last" and attempt.leaves_out_any_of(higher):
            return "emptier"
        if self.settings.keep == "last" and self.seems_late(student, attempt):
            return "late"
        # The server's clock cannot be set beside a file that has no time.
        apart = higher.direct != attempt.direct and higher.clock() != attempt.clock()
        return "order_unknown" if apart else None

    def keeps_bare_score(
        self, student: Student, attempt: Attempt, earlier: float, score: float, emptier: bool
    ) -> bool:
        """Whether an `earlier` score, whose answers are lost, counts in place of the attempt's."""
        if self.terms(student).score is not None:
            return False
        unfair = emptier or self.seems_late(student, attempt)
        keep = self.settings.keep
        return keep == "first" or (score < earlier and (keep == "best" or unfair))

    def fixed_choices(self, student: Student, attempts: Sequence[Attempt]) -> FixedChoices:
        """The choices whose verdicts this student has been shown."""
        return FixedChoices(self._schemes, attempts, self.history(student).feedback)

    def tried_in_turn(
        self, student: Student, attempts: Sequence[Attempt], counted: Attempt
    ) -> dict[QuestionKey, str]:
        """The choices for which the best attempt has credit, and the letters given for them last.

        No verdict need be seen between attempts for the best of several guesses to be kept.
        """
        contenders = self.contenders(attempts)
        later = contenders[contenders.index(counted) + 1 :] if counted in contenders else []
        if not later:
            return {}
        changed = self.fixed_choices(student, attempts).taken_back(counted, later)
        return {q: last for q, last in changed.items() if _points(counted, q)}

    def came_after_solution(self, student: Student, attempt: Attempt) -> bool:
        """Whether it was handed in by someone who had been given the right answers."""
        given = [each.time for each in self.history(student).feedback if each.solution]
        return bool(given) and self.handed_in_by(attempt) > min(given)

    def came_after_release(self, student: Student, attempt: Attempt) -> bool:
        """Only a certain time says so, since a download may be graded after the release."""
        time, released = self._certain_time(attempt), self.facts.released
        if not (time and released and self._released(student)):
            return False
        return min(time, self.arrived(attempt)) > released

    def with_feedback(self, student: Student, shown: FeedbackShown) -> tuple[FeedbackShown, ...]:
        """Their feedback so far, and this too if it tells them anything new."""
        earlier = self.history(student).feedback
        marked = {reference for each in earlier for reference in each.marked}
        solved = any(each.solution for each in earlier)
        new = not marked.issuperset(shown.marked) or (shown.solution and not solved)
        return (*earlier, shown) if new else earlier

    # Who may see right answers.

    def level(self, solution: bool) -> FeedbackLevel:
        """What the settings let a student be told, with right answers or without."""
        level = self.settings.feedback
        return "hint" if level == "solution" and not solution else level

    def withheld(
        self,
        student: Student,
        has_work: Callable[[Student], bool],
        *,
        sheet: Student | None = None,
        on_request: bool = False,
    ) -> Withheld | None:
        """Why right answers must wait, if they must. `has_work` says who has handed in.

        `sheet` is the one that their work is marked on, whose answers are the ones to be shown.
        A late student may have them `on_request`, since asking ends their handing in.
        """
        due, past_due = self.terms(student).due, self.is_late(student, self.now)
        if not self._released(student):
            if due and not past_due:
                return "not_due"
            if self._link_is_open(student) and not (on_request and past_due):
                return "link_open"
        others = self._sharing_data(student, sheet or student)
        return "shared_data" if any(self._still_working(e, has_work) for e in others) else None

    def may_open_solution(self, student: Student, has_work: Callable[[Student], bool]) -> bool:
        """Whether their link offers the button that shows it."""
        if self.settings.feedback != "solution" or self.solution_is_open(student):
            return False
        return self.withheld(student, has_work, on_request=True) is None

    def _still_working(self, student: Student, has_work: Callable[[Student], bool]) -> bool:
        done = self._released(student) or self.is_late(student, self.now)
        if done or self.exceptions(student).excused or self.has_dropped(student):
            return False
        return not has_work(student) or self._link_is_open(student)

    def _sharing_data(self, student: Student, sheet: Student) -> Iterator[Student]:
        """Everyone else whom the right answers for this sheet would serve."""
        served = self._roster.with_data_of(sheet)
        # Any version's code is taken, so one version's answers would serve the whole class.
        if self._takes_any_version(sheet):
            served = chain(filter(self._takes_any_version, self._roster.students), served)
        return (each for each in served if each.person.id != student.person.id)

    def _takes_any_version(self, student: Student) -> bool:
        return bool(student.version) and not self._versions.on_a_make_up(student)

    def may_show_at(self, student: Student, time: datetime) -> bool:
        """Whether right answers can be let out then, for an LMS that does so on a date.

        Not where data are shared, since such an LMS does not tell us of classmates' extensions.
        """
        due = self.terms(student).due
        alone = next(self._sharing_data(student, student), None) is None
        return alone and (due is None or due <= time)


def _points(attempt: Attempt, question: QuestionKey) -> float:
    marks = attempt.marks[question.problem]
    return marks.stages[question.stage].credit * marks.weights.get(question.stage, 1.0)
