"""Marking a class, or one student of it, from what has been handed in. Nothing here writes."""

import shlex
from collections.abc import Iterator, Sequence
from copy import copy
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from grader.authoring.settings_files import key_text, with_setting
from grader.folder import AssignmentFolder, open_folder
from grader.grading.attempts import Attempt, attempts_of
from grader.grading.classmates import Classmates
from grader.grading.intake.by_student import UnmatchedSubmission, assign
from grader.grading.intake.identify import Matcher, account_key
from grader.grading.lateness import LmsTerms
from grader.grading.outcomes import KnownMarks, Marker, StudentResult, fix_choices, student_result
from grader.grading.policy import Policy
from grader.grading.review import items as review
from grader.grading.review.file_doubts import FileDoubts, StudentWork
from grader.grading.sheet_marks import mark_sheet, process_marker
from grader.parallel import Progress, at_the_pace_found, no_progress
from grader.parsing.labels import QuestionKey
from grader.store.database import Database
from grader.store.history import read_facts
from grader.store.leavers import came_since
from grader.store.outcomes import Action, ClassResults, Effect, Review
from grader.store.received import ReceivedWork, StatedTime, read_received
from grader.store.records import Student
from grader.store.roster import Roster
from grader.store.submissions import Stored, joint_reference, with_answers

_ATTEMPTS_PER_PROCESS = 1000
# As many review items as `grade` and the report list.
_USUAL_EFFECTS = 50


def mark_class(folder: AssignmentFolder) -> ClassResults:
    """Mark all that the folder holds, under its present settings."""
    work = class_work(folder)
    return work.class_results(work.mark_everyone())


def class_work(folder: AssignmentFolder, known: KnownMarks | None = None) -> "ClassWork":
    """All that the folder holds, ready to be marked."""
    marker = Marker(folder, Roster.of(folder.database), known)
    received = read_received(folder.database, folder.settings.files)
    policy = read_policy(marker, folder.database, marker.roster.students, received)
    return ClassWork(marker, policy, received)


def check_settings(path: Path) -> None:
    """Raise for any setting that would stop `grade`."""
    with open_folder(path) as folder:
        Marker(folder, Roster.of(folder.database))


def read_policy(
    marker: Marker,
    database: Database,
    students: Sequence[Student],
    received: ReceivedWork | None = None,
) -> Policy:
    """The policy as of now, able to grade these `students` on the work `received`."""
    folder, now = marker.folder, datetime.now(UTC)
    stored = received.stored if received else ()
    received = received or read_received(database, folder.settings.files)
    facts = read_facts(database, students, stored, received.files, now)
    terms = _lms_terms(marker, received)
    return Policy(folder, marker.roster, marker.rulings, facts, now, terms)


def _lms_terms(marker: Marker, received: ReceivedWork) -> dict[str, LmsTerms]:
    """What gradebooks and connections have shown of dates and penalties, by student id."""
    if not any(each.extension or each.due for each in received.accounts.values()):
        return {}
    matcher, settings = Matcher(marker.roster, received.accounts), marker.folder.settings
    accounts = [(student, matcher.account_of(student)) for student in marker.roster.students]
    # Under blind marking only their work says which account is whose.
    for sent in (each.submission for each in received.stored):
        if (account := matcher.account(sent)) and (sender := matcher.match(sent).student):
            accounts.append((sender, account))
    zone = settings.download_time_zone or settings.time_zone
    terms: dict[str, LmsTerms] = {}
    for student, account in accounts:
        if account:
            known, until = terms.get(student.person.id, LmsTerms()), account.extension
            if until and until.tzinfo is None:
                until = until.replace(tzinfo=ZoneInfo(zone)) if zone else until.astimezone()
            terms[student.person.id] = LmsTerms(
                due=account.due or known.due,
                extension=max(filter(None, (until, known.extension)), default=None),
                penalised=account.penalised or known.penalised,
            )
    return terms


class ClassWork:
    """What has been handed in, sorted by student and ready to be marked."""

    def __init__(self, marker: Marker, policy: Policy, received: ReceivedWork) -> None:
        self.marker = marker
        self.policy = policy
        self._received = received
        self._attempts: dict[str, list[Attempt]] = {}
        self._matcher = Matcher(marker.roster, received.accounts)
        self._doubts = FileDoubts(marker, received)
        # By student id, once the whole class has been marked.
        self._held_by_files: dict[str, Review] | None = None
        self._by_student, self._unmatched = assign(
            received, marker.roster, self._matcher, marker.rulings
        )
        facts = policy.facts
        facts.dropped = {s: left for s, left in facts.dropped.items() if not self._is_back(s, left)}

    def _is_back(self, student_id: str, left: datetime) -> bool:
        """Whether a file has brought new work of theirs since a list showed that they had left.

        It may have been handed in before that. A mark too many does less harm than one too few.
        """
        return any(
            came_since(left, stored, self.policy.first_held(stored), self._received.files)
            for _, stored in self._by_student.get(student_id, ())
        )

    def has_work(self, student: Student) -> bool:
        student_id = student.person.id
        return (
            bool(self._by_student.get(student_id)) or student_id in self.policy.facts.link_attempts
        )

    def mark_everyone(
        self, processes: int = 1, progress: Progress = no_progress
    ) -> list[StudentResult]:
        students = self.marker.roster.students
        attempts = [self.attempts(student) for student in students]
        contenders = (attempt for own in attempts for attempt in self.policy.contenders(own))
        wanted = [attempt for attempt in contenders if attempt.marked is None]
        work = [attempt.work for attempt in wanted]
        start = partial(process_marker, self.marker.folder.schemes)
        marked = at_the_pace_found(
            start, work, processes, _ATTEMPTS_PER_PROCESS, partial(progress, "Marking")
        )
        for attempt, marks in zip(wanted, marked, strict=True):
            attempt.alone = marks
        self._held_by_files = _by_student(self._file_reviews)
        return [self._if_dropped(each) for each in map(self.result, students, attempts)]

    def _if_dropped(self, result: StudentResult) -> StudentResult:
        """A student who has left the course keeps any score, which then goes nowhere."""
        if not self.has_dropped(result.outcome.student):
            return result
        outcome = replace(result.outcome, status="dropped", withheld=None)
        return result._replace(outcome=outcome, reviews=[])

    def has_dropped(self, student: Student) -> bool:
        return self.policy.has_dropped(student)

    @cached_property
    def _file_reviews(self) -> list[Review]:
        """The doubts about whole files, which take the work of the whole class to see."""
        return self._doubts.reviews(list(map(self._work_of, self._doubtable)))

    @property
    def _doubtable(self) -> Iterator[Student]:
        return filter(self._can_be_held, self.marker.roster.students)

    def _can_be_held(self, student: Student) -> bool:
        return not (self.has_dropped(student) or self.policy.exceptions(student).excused)

    def _work_of(self, student: Student) -> StudentWork:
        attempts, counted = self.attempts(student), None
        if self.policy.terms(student).score is None:
            score = partial(self.marker.score, self.policy, student)
            counted = self.policy.counting(student, attempts, score)
        untimed = bool(counted and self.policy.time_is_missing(student, counted))
        return StudentWork(student, attempts, counted, untimed)

    def _file_review_of(self, student: Student) -> Review | None:
        """The doubt that holds a student. For one student, as little as will do is marked."""
        if self._held_by_files is not None:
            return self._held_by_files.get(student.person.id)
        if not self._can_be_held(student):
            return None
        own = self._work_of(student)
        work = [own]
        if own.counted and self._doubts.rests_on_classmates(student, own.counted):
            others = (each for each in self._doubtable if each.person.id != student.person.id)
            work += (self._work_beside(own.counted, each) for each in others)
        return _by_student(self._doubts.reviews(work)).get(student.person.id)

    def _work_beside(self, attempt: Attempt, classmate: Student) -> StudentWork:
        """A classmate's attempts in the same file. Which counts matters only if it has several."""
        beside = self._doubts.in_the_file_of(attempt, self.attempts(classmate))
        counted = self._work_of(classmate).counted if len(beside) > 1 else None
        return StudentWork(classmate, beside, counted if counted in beside else None, False)

    def class_results(
        self, results: Sequence[StudentResult], most_effects: int = _USUAL_EFFECTS
    ) -> ClassResults:
        """The actions of the first so many review items are tried, to say what each would do."""
        reviews = [*self._file_reviews, *map(self._unmatched_review, self._unmatched)]
        reviews += (found for each in results for found in each.reviews)
        notes = [*self.marker.rulings.unused(), *self._untimed(results), *_dropped_note(results)]
        reviews[:most_effects] = map(self.with_effects, reviews[:most_effects])
        outcomes = [each.outcome for each in results]
        still_open = any(self.policy.expects_more(each.student) for each in outcomes)
        return ClassResults(outcomes, reviews, notes, still_open)

    def with_effects(self, item: Review) -> Review:
        """The item, with where each action that needs no value would leave its students."""
        actions = (replace(each, effects=self._effects(item, each)) for each in item.actions)
        return replace(item, actions=tuple(actions))

    def _effects(self, item: Review, action: Action) -> tuple[Effect, ...]:
        # What is done with a whole file bears on too many students to try for each.
        if action.asks or action.keys[0] == "files":
            return ()
        named = [action.value] if action.keys[-1] == "student" else []
        students = [self.marker.roster.by_id[e] for e in dict.fromkeys((*named, *item.students))]
        work = self._after(action, students, self.unmatched_parts(item.reference))
        outcomes = (work.result(student, work.attempts(student)).outcome for student in students)
        return tuple(Effect(o.student.person.id, o.status, o.score, o.out_of) for o in outcomes)

    def _after(
        self, action: Action, students: Sequence[Student], unmatched: Sequence[Stored]
    ) -> "ClassWork":
        """These students' work as it would be after an action. Nobody else's is in it."""
        ids = {student.person.id for student in students}
        theirs = [stored for each in ids for _, stored in self._by_student.get(each, ())]
        theirs += unmatched
        for each in self._unmatched:
            theirs += each.parts if any(s.person.id in ids for s in each.maybe) else ()
        places = sorted({self._places[stored.digest] for stored in theirs})
        received = self._received._replace(stored=[self._received.stored[at] for at in places])
        value = None if action.remove else action.value
        # With no solution to give or withhold, nothing is asked about classmates.
        settings = replace(with_setting(self.policy.settings, action.keys, value), feedback="hint")
        work = copy(self)
        work._stated_times = self._stated_times
        work.marker = self.marker.under(settings)
        work.policy = self.policy.under(settings, work.marker.rulings)
        by_student, work._unmatched = assign(
            received, work.marker.roster, self._matcher, work.marker.rulings
        )
        work._by_student = {
            student_id: [(places[at], stored) for at, stored in arrivals]
            for student_id, arrivals in by_student.items()
        }
        work._attempts = {}
        vars(work).pop("_possible_senders", None)
        return work

    @cached_property
    def _places(self) -> dict[str, int]:
        """By digest: each submission's place in the order of arrival."""
        return {stored.digest: at for at, stored in enumerate(self._received.stored)}

    def unmatched_parts(self, reference: str) -> list[Stored]:
        """The files of the work with this reference, if it is nobody's for sure."""
        found = (each.parts for each in self._unmatched)
        return next((parts for parts in found if joint_reference(parts) == reference), [])

    def result(self, student: Student, attempts: Sequence[Attempt]) -> StudentResult:
        """One student's grade. Others' work is marked for it only if theirs came in a file."""
        from_files = not all(attempt.direct for attempt in attempts)
        doubt = self._file_review_of(student) if from_files else None
        waits = doubt is not None or student.person.id in self._possible_senders
        result = student_result(self.marker, self.policy, student, attempts, self.has_work, waits)
        if doubt and doubt.kind == "other_assignment":
            # Whatever else is odd about the work can wait until it is known to belong here.
            result = result._replace(reviews=[])
        if (account := self._matcher.account_of(student)) and account.excused:
            return result._replace(outcome=replace(result.outcome, excused=True))
        return result

    def attempts(self, student: Student) -> list[Attempt]:
        """Earliest first, as the instructor has ruled and with fixed choices put back."""
        if student.person.id not in self._attempts:
            self._attempts[student.person.id] = self._read_attempts(student)
        return self._attempts[student.person.id]

    def _read_attempts(self, student: Student) -> list[Attempt]:
        arrivals = self._by_student.get(student.person.id)
        if not arrivals:
            return []
        outdated, order_matters = self._received.outdated, self.policy.settings.keep != "best"
        attempts = attempts_of(student, arrivals, outdated, self.marker.reader, order_matters)
        for attempt in attempts:
            self.marker.put_on_version(student, attempt)
        if self.marker.rulings:
            attempts = [self._as_ruled(student, attempt) for attempt in attempts]
        if self._received.accounts:
            self._add_what_the_lms_knows(attempts)
        attempts = [each for each in attempts if not self._misfiled(each)]
        for attempt in attempts:
            self._doubts.prepare(attempt)
        fix_choices(self.policy, student, attempts)
        return attempts

    def _add_what_the_lms_knows(self, attempts: Sequence[Attempt]) -> None:
        listed = [each for each in attempts if self._matcher.account(each.fetched or each.last)]
        if not listed:
            return
        # A worksheet speaks of the latest attempt only.
        latest = listed[-1]
        sent = latest.fetched or latest.last
        key = account_key(sent.system, sent.account)
        account = self._received.accounts[key]
        latest.late = latest.late or account.late
        latest.draft = latest.draft or account.draft
        latest.unread_status = account.unread_status
        # Each time is that of one attempt, so an old worksheet cannot date work that came since.
        read_before = -1
        for time, last_read in self._stated_times.get(key, ()):
            # It is that of the work that came with it, or else of the next to come.
            new = [each for each in listed if read_before < each.arrived <= last_read][-1:]
            dated = [*new, *(each for each in listed if each.arrived > last_read), latest][0]
            for each in listed[listed.index(dated) :]:
                if each.reference == dated.reference:
                    each.time, each.guessed = time, False
            read_before = last_read

    @cached_property
    def _stated_times(self) -> dict[str, list[StatedTime]]:
        return self._received.stated_times()

    def _as_ruled(self, student: Student, attempt: Attempt) -> Attempt:
        """Of files that disagree, the one that the instructor has said counts is taken alone."""
        rulings, reader = self.marker.rulings, self.marker.reader
        chosen = [part for part in attempt.parts if rulings.on_submission(part).counts]
        if chosen and len(with_answers(attempt.parts)) > 1:
            attempt = Attempt.of(chosen[-1:], attempt.sheet, reader, attempt.arrived, False)
            self.marker.put_on_version(student, attempt)
        decision = attempt.decision = rulings.on(attempt.reference)
        if version := self.marker.folder.versions.with_code(decision.sheet):
            self.marker.put_on_sheet(attempt, version.dealt_to(student))
        elif sheet := self.marker.sheet_with_code(decision.sheet):
            self.marker.put_on_sheet(attempt, sheet)
        if decision.answers:
            meant = rulings.answers(decision)
            attempt.answers.update(meant)
            attempt.ruled = frozenset(
                QuestionKey(at, stage) for at, own in enumerate(meant.by_problem) for stage in own
            )
        return attempt

    def _misfiled(self, attempt: Attempt) -> bool:
        """Whether it was typed on the wrong student's row, and has been moved since."""
        if not attempt.outdated or attempt.last.account:
            return False
        owner = self._present_owners.get(attempt.last.answers)
        if owner is None or owner.person is attempt.sheet.person:
            return False
        schemes = self.marker.folder.schemes
        theirs = mark_sheet(schemes, owner.problems, attempt.answers)
        return theirs.score > mark_sheet(schemes, *attempt.work).score

    @cached_property
    def _present_owners(self) -> dict[object, Student]:
        return {
            stored.submission.answers: self.marker.roster.by_id[student_id]
            for student_id, arrivals in self._by_student.items()
            for _, stored in arrivals
            if stored.submission.answers and stored.digest not in self._received.outdated
        }

    @cached_property
    def _possible_senders(self) -> set[str]:
        """The ids of those who may have sent work that is nobody's for sure."""
        return {s.person.id for each in self._unmatched for s in self._likelier(each.maybe)}

    def _likelier(self, maybe: Sequence[Student]) -> Sequence[Student]:
        """Of two namesakes, the one who has handed nothing else in is the likely sender."""
        return [student for student in maybe if not self.has_work(student)] or maybe

    def _unmatched_review(self, unmatched: UnmatchedSubmission) -> Review:
        files = [part.submission.answers for part in unmatched.parts]
        answers = self.marker.reader.read(files, None).by_problem
        fitted = next(filter(None, map(Classmates.owner, self.marker.classmates, answers)), None)
        # A version is many students', and a mistyped id opens a spare sheet or anybody's.
        from_handout = any(part.submission.id_check for part in unmatched.parts)
        if fitted and (fitted.version or fitted.spare or (from_handout and not unmatched.maybe)):
            fitted = None
        # Work that fits someone who has their own in, or has another name, may be a copy.
        free = fitted and not unmatched.maybe and not self.has_work(fitted)
        likely = fitted if free or fitted in unmatched.maybe else None
        return review.unassigned(unmatched.parts, unmatched.maybe, likely)

    def _untimed(self, results: Sequence[StudentResult]) -> Iterator[str]:
        if self.policy.settings.late.per_day:
            # A file that leaves out times that it should have is in doubt, and needs no note.
            unruled = (e for e in results if self.policy.terms(e.outcome.student).days_late is None)
            counted = (e.counted for e in unruled if e.counted and not e.counted.guessed)
            if count := sum(a.time is None and not (a.late or a.last.account) for a in counted):
                yield f"Attempts that come with no time, and so have no late penalty: {count}."


def _by_student(reviews: Sequence[Review]) -> dict[str, Review]:
    return {student: each for each in reviews for student in each.students}


def _dropped_note(results: Sequence[StudentResult]) -> Iterator[str]:
    dropped = [each.outcome.student for each in results if each.outcome.status == "dropped"]
    if dropped:
        key = shlex.quote(key_text(("students", dropped[0].person.id, "dropped")))
        yield (
            f"These have dropped the course, and are left out of the figures and the uploads: "
            f"{'; '.join(map(review.who, dropped))}. To keep one in, run "
            f"`grader decide rule DIR {key} false`."
        )
