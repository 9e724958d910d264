"""The review items for an attempt that may have been worked on somebody else's sheet."""

from collections.abc import Iterator

from grader.folder import AssignmentFolder
from grader.grading.attempts import Attempt
from grader.grading.review.items import about, accept, on_sheet, quoted, set_score, who
from grader.grading.sheet_marks import mark_sheet
from grader.store.outcomes import Action, Review
from grader.store.records import Student
from grader.store.roster import Roster


def wrong_sheet_reviews(
    folder: AssignmentFolder, roster: Roster, student: Student, attempt: Attempt
) -> list[Review]:
    if attempt.decision.sheet or attempt.marked is None:
        return []
    reviews = list(_fits(folder, student, attempt))
    score, out_of = attempt.marked.score, sum(each.out_of for each in attempt.marks)
    versions = folder.versions
    if not versions.is_open_to(student, attempt.sheet.code, attempt.arrived):
        reason = (
            f"the sheet code given, {attempt.sheet.code}, is that of version "
            f"{attempt.sheet.version}, but they have been dealt the make-up, {student.code}."
        )
        actions = accept(attempt), on_sheet(attempt, student)
        return [about("other_code", attempt, student, reason, *actions)]
    for part in attempt.parts:
        code = part.submission.code
        owner: Student | None = student
        if code and not versions.with_code(code):
            owner = roster.with_code(code) or folder.spare_with_code(code)
        if owner is not None and owner is not student:
            theirs = mark_sheet(folder.schemes, owner.problems, attempt.answers).score
            reason = (
                f"the sheet code given, {owner.code}, is that of {_whose(owner)}. It scores "
                f"{score:g} of {out_of:g} on their own sheet, {student.code}, and {theirs:g} on "
                f"{owner.code}."
            )
            choices = [accept(attempt, "to use their own sheet"), on_sheet(attempt, owner)]
            if not owner.spare:
                keys, theirs_id = ("submissions", part.reference, "student"), owner.person.id
                choices.append(Action(f"if it is the work of {theirs_id}", keys, theirs_id))
            return [about("other_code", attempt, student, reason, *choices)]
        if owner is None and not reviews and 2 * score < out_of and not attempt.file_accepted:
            reason = (
                f"the sheet code given, {quoted(code)}, is not in this assignment, and few "
                "answers are right. It may be the work for another sheet."
            )
            return [
                about("unknown_code", attempt, student, reason, accept(attempt), set_score(student))
            ]
    return reviews


def _fits(folder: AssignmentFolder, student: Student, attempt: Attempt) -> Iterator[Review]:
    for at, fit in attempt.marked.fits.items() if attempt.marked else ():
        labels = ", ".join(map(folder.exercise_texts[at].label, fit.stages))
        other = fit.classmate
        reason = (
            f"the answers for {labels} do not fit their own data, but do fit the data of "
            f"{_whose(other)}, sheet {other.code}. Sheets may have been mixed up."
        )
        actions = accept(attempt), on_sheet(attempt, fit.classmate)
        yield about("fits_classmate", attempt, student, reason, *actions, detail=str(at))


def _whose(sheet: Student) -> str:
    if sheet.spare:
        return f"nobody (the handout opens it for the mistyped id {sheet.person.id})"
    return f"version {sheet.version}" if sheet.version else who(sheet)
