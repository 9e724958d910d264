"""The review items that the policy raises: clear marks on which a person should decide."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from math import isclose

from grader.folder import SETTINGS, AssignmentFolder
from grader.grading.attempts import Attempt
from grader.grading.policy import Policy
from grader.grading.review.items import about, accept, count, item, set_score, who
from grader.grading.rulings import UNDECIDED
from grader.marking.results import StageMark
from grader.parsing.labels import QuestionKey
from grader.store.outcomes import Action, Review
from grader.store.records import Student
from grader.store.submissions import fingerprint

_NOT_YET_JUDGED = ("unreadable", "unmarked")


def on_handing_in(
    folder: AssignmentFolder,
    policy: Policy,
    student: Student,
    attempts: Sequence[Attempt],
    attempt: Attempt,
) -> Iterator[Review]:
    """What is amiss with how or when the attempt that counts was handed in."""
    if attempt.draft:
        reason = "this is a draft, which they did not submit."
        submitted = [each for each in attempts if not (each.draft or each.replaced)][-1:]
        others = (count(each, "to count their other attempt") for each in submitted)
        yield about("draft", attempt, student, reason, accept(attempt), *others)
    if attempt.decision.counts or attempt.blank:
        return
    solved = policy.came_after_solution(student, attempt)
    if solved or policy.came_after_release(student, attempt):
        earlier = [
            each
            for each in attempts
            if not each.replaced
            and not policy.came_after_solution(student, each)
            and not policy.came_after_release(student, each)
        ]
        if not any(each.answers == attempt.answers for each in earlier):
            event = "their feedback held the right answers" if solved else "the release"
            other = count(earlier[-1], "to count the attempt before it") if earlier else None
            actions = accept(attempt, "to count this one"), other or set_score(student)
            yield about("after_answers", attempt, student, f"this came after {event}.", *actions)
    yield from _changed_choices(folder, policy, student, attempts, attempt)


def _changed_choices(
    folder: AssignmentFolder,
    policy: Policy,
    student: Student,
    attempts: Sequence[Attempt],
    attempt: Attempt,
) -> Iterator[Review]:
    def labelled(letters: Mapping[QuestionKey, str]) -> dict[str, str]:
        texts = folder.exercise_texts
        return {texts[at].label(stage): letter for (at, stage), letter in letters.items()}

    keys = ("submissions", attempt.reference, "answers")
    # With no time and no LMS behind it, this may be the instructor's own corrected copy.
    if attempt.changed_choices and attempt.time is None and not attempt.last.account:
        new = labelled(attempt.changed_choices)
        reason = f"this changes the choice for {', '.join(new)}, after its verdict was shown."
        keep = accept(attempt, "to keep the first choice")
        take = Action("if it is your correction", keys, new)
        yield about("changed_choice", attempt, student, reason, keep, take)
    elif last := labelled(policy.tried_in_turn(student, attempts, attempt)):
        reason = (
            f"this is their best attempt, but a later one chooses otherwise for {', '.join(last)}, "
            "so they may have tried the options in turn."
        )
        keep = accept(attempt, "to keep the best of their choices")
        take = Action("to go by their last choice", keys, last)
        yield about("changed_choice", attempt, student, reason, keep, take, detail="later")


def unknown_lateness(policy: Policy, student: Student, attempt: Attempt) -> Review:
    keys = ("students", student.person.id, "days_late")
    actions = [Action("to say how many days late", keys, "NUMBER", asks="number")]
    reason = "it may have been late, and the download does not say by how much."
    if policy.terms(student).due and attempt.time and not attempt.guessed:
        zone = policy.settings.time_zone
        purpose, key = "to give the zone of all such times", ("download_time_zone",)
        actions.insert(0, Action(purpose, key, zone or "ZONE", asks=None if zone else "zone"))
        reason = f"its time, {attempt.time}, has no zone, so it may have been late."
    return about("unknown_lateness", attempt, student, reason, *actions)


def _silencing(policy: Policy, student: Student, attempts: Sequence[Attempt]) -> list[Action]:
    """The rulings that would pass over later work, each as the action that withdraws it."""
    terms = policy.terms(student)
    key = student.person.id
    settings: list[tuple[tuple[str, ...], object]] = [
        (("students", key, "score"), terms.score),
        (("students", key, "days_late"), terms.days_late),
    ]
    ruled = [each for each in attempts if each.decision.counts][-1:]
    settings += [(("submissions", each.reference, "counts"), True) for each in ruled]
    return [
        Action("to go by the new work", keys, value, remove=True)
        for keys, value in settings
        if value is not None
    ]


def ruling_times(
    policy: Policy, student: Student, attempts: Sequence[Attempt]
) -> dict[str, datetime]:
    """When each of those was made. One not seen before dates from just before the latest work."""
    known = policy.history(student).rulings
    before_now = policy.now - timedelta(microseconds=1)
    # With no earlier work for it to be about, it was made for whatever has now come.
    earlier_work = any(policy.arrived(each) <= before_now for each in attempts)
    first_seen = before_now if earlier_work else policy.now
    names = map(_name, _silencing(policy, student, attempts))
    return {name: known.get(name, first_seen) for name in names}


def changed_total(policy: Policy, student: Student) -> Iterator[Review]:
    """A score of 4.5 was a share of the total, which new weights or a dropped question change."""
    terms = policy.terms(student)
    if not terms.score:
        return
    now, first_set = policy.out_of, dict(policy.facts.set_scores.get(student.person.id, ()))
    was = policy.exceptions(student).out_of or first_set.get(terms.score, now)
    if isclose(was, now):
        return
    own, scaled = ("students", student.person.id), min(round(terms.score * now / was, 4), now)
    reason = (
        f"{who(student)}: you set a score of {terms.score:g} out of {was:g}, and the assignment "
        f"is now out of {now:g}."
    )
    actions = (
        Action("to keep its share of the total", (*own, "score"), scaled),
        Action("to keep the number", (*own, "out_of"), now),
    )
    subject = f"{student.person.id} {terms.score} {was} {now}"
    yield item("changed_total", subject, SETTINGS, reason, actions, [student])


def changed_due(policy: Policy, student: Student, attempt: Attempt) -> Iterator[Review]:
    """Two days late was counted from a due date, and an extension should not leave it standing."""
    terms = policy.terms(student)
    due, days = terms.due, terms.days_late
    if not (due and days and policy.settings.late.per_day):
        return
    first_set = dict(policy.facts.set_days.get(student.person.id, ()))
    was = policy.exceptions(student).days_from or first_set.get(days, due)
    was = was.astimezone(due.tzinfo) if was.tzinfo else was.replace(tzinfo=due.tzinfo)
    if was == due:
        return
    own = ("students", student.person.id)
    yield about(
        "changed_due",
        attempt,
        student,
        f"you set their days late to {days} when the work was due at {was:%Y-%m-%d %H:%M}, and it "
        f"is now due at {due:%Y-%m-%d %H:%M}.",
        Action("to say how many days late", (*own, "days_late"), "NUMBER", asks="number"),
        Action("to keep the number", (*own, "days_from"), due),
        detail=f"{days} {was} {due}",
    )


def in_parts(
    folder: AssignmentFolder, student: Student, counted: Attempt, others: Sequence[Attempt]
) -> Iterator[Review]:
    """Attempts that share no question may be one piece of work. The `others` have been marked."""
    found: dict[QuestionKey, StageMark] = {}
    sources = []
    for other in reversed(others) if counted.answered else ():
        theirs = other.answered
        may_earn = any(mark.credit or mark.verdict in _NOT_YET_JUDGED for mark in theirs.values())
        if may_earn and theirs.keys().isdisjoint([*counted.answered, *found]):
            found |= theirs
            sources.append(other.source)
    if found:
        texts = folder.exercise_texts
        rest = {texts[at].label(stage): mark.typed for (at, stage), mark in found.items()}
        reason = (
            f"this leaves out {', '.join(rest)}, which they handed in separately "
            f"({'; '.join(sources)})."
        )
        join = Action("to mark them together", ("submissions", counted.reference, "answers"), rest)
        yield about("in_parts", counted, student, reason, join, accept(counted))


def _name(ruling: Action) -> str:
    table, key, setting = ruling.keys
    return f"{setting} {key if table == 'submissions' else ruling.value}"


def after_rulings(
    policy: Policy, student: Student, attempts: Sequence[Attempt], counted: Attempt | None
) -> Iterator[Review]:
    """A ruling on one attempt does not silence later ones."""
    rulings = _silencing(policy, student, attempts)
    times = ruling_times(policy, student, attempts) if rulings else {}
    for ruling in rulings:
        later = [
            each
            for each in attempts
            if policy.arrived(each) > times[_name(ruling)] and not (each.replaced or each.blank)
        ]
        if not later or later[-1].decision.accept or later[-1].decision.counts:
            continue
        attempt = later[-1]
        if ruling.keys[-1] == "days_late":
            by_the_clock = policy.days_late_by_the_clock(student, attempt)
            if attempt is not counted or by_the_clock == ruling.value:
                continue
        reason = f"this came after your decision on earlier work ({ruling.keys[-1]})."
        actions = accept(attempt, "to keep your decision"), ruling
        yield about("after_ruling", attempt, student, reason, *actions, detail=ruling.keys[-1])


def rulings_fingerprint(policy: Policy, student: Student, attempts: Sequence[Attempt]) -> str:
    """Changes with whatever the instructor decides about this student's own work."""
    terms = policy.terms(student)
    decided = [(e.reference, e.decision) for e in attempts if e.decision != UNDECIDED]
    marks = policy.exceptions(student).marks
    return fingerprint(terms.score, terms.days_late, decided, marks)


def lowered(
    policy: Policy,
    student: Student,
    attempts: Sequence[Attempt],
    attempt: Attempt,
    score: float,
    out_of: float,
) -> Iterator[Review]:
    """A changed rule never silently lowers a mark that has been uploaded."""
    uploaded = policy.history(student).uploaded
    if uploaded is None or policy.settings.lower_uploaded_marks:
        return
    # An LMS holds a share of its own points, so new weights can lower a score that has risen.
    before = round(uploaded.score * out_of / (uploaded.out_of or out_of), 9)
    if score > before - 1e-6:
        return
    # To agree to one fall is not to agree to the next, though it comes to the same number.
    fall = fingerprint(uploaded.time, uploaded.score, float(out_of))[:6]
    if policy.exceptions(student).lowered_to.get(fall) == round(score, 4):
        return
    new_work = any(policy.first_held(part) > uploaded.time for part in attempt.parts)
    new_ruling = uploaded.rulings not in (None, rulings_fingerprint(policy, student, attempts))
    if new_work or new_ruling:
        return
    own = ("students", student.person.id)
    yield about(
        "lowered",
        attempt,
        student,
        f"the rules now give {score:g} of {out_of:g}, and the mark uploaded was {before:g}.",
        Action("to lower it", (*own, "lowered_to", fall), round(score, 4)),
        Action("to keep the uploaded mark", (*own, "score"), min(before, out_of)),
        Action("to lower all such marks, now and from now on", ("lower_uploaded_marks",)),
        detail=f"{fall} {round(score, 4)}",
    )
