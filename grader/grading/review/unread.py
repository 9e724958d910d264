"""The review items for whatever in an attempt could not be read."""

from collections import defaultdict
from collections.abc import Iterator

from grader.folder import AssignmentFolder
from grader.grading.answers import all_agree, gives_the_key, possible_answers
from grader.grading.attempts import Attempt
from grader.grading.review import items as review
from grader.grading.review.items import about, quoted
from grader.parsing.labels import Labels, QuestionKey
from grader.rendering.exercise_text import ExerciseText
from grader.store.outcomes import Action, Review
from grader.store.records import Student

_WHY_UNPLACED = {
    "unknown": "is not labelled as any question",
    "not_asked": "does not show the slope and the intercept plainly",
    "ambiguous": "has a label that could mean the slope or the intercept",
    "which_problem": "does not say which problem it answers",
}


def unread_reviews(
    attempt: Attempt, student: Student, folder: AssignmentFolder, labels: Labels
) -> Iterator[Review]:
    """An answer that was not understood is never a silent zero."""
    whole = len(attempt.parts) == 1 and not attempt.parts[0].submission.trouble
    if whole and all(marks.score == marks.out_of > 0 for marks in attempt.marks):
        return
    lacking = [
        (exercise_text, stage, mark.typed, mark.unreadable)
        for exercise_text, marks in zip(folder.exercise_texts, attempt.marks, strict=True)
        for stage, mark in marks.stages.items()
        if mark.verdict in ("missing", "unreadable") and marks.weights.get(stage, 1.0)
        # A question with no column is a doubt about the whole table.
        if exercise_text.label(stage) not in attempt.without_column
    ]
    if len(attempt.parts) > 1:
        yield from _disagreements(attempt, student, folder, labels)
    troubled = [part for part in attempt.parts if part.submission.trouble]
    missing = [exercise_text.label(stage) for exercise_text, stage, _, why in lacking if not why]
    # The instructor has read the work, once each blank has been typed in or confirmed as one.
    typed_in = attempt.decision.answers
    if typed_in and all(label in typed_in for label in missing):
        missing, troubled = [], [part for part in troubled if part.submission.answers]
    if not attempt.answers:
        if attempt.without_column and not missing:
            return
        if not troubled and (unplaced := [*_unplaced(attempt, student, missing, labels, folder)]):
            yield from unplaced
            return
        cause = troubled[0].submission.trouble if troubled else "no answers were found in it"
        zero = review.accept(attempt, "to give it 0")
        actions = [review.set_score(student), zero]
        actions += [review.type_in(attempt, missing)] if missing else []
        yield about("no_answers", attempt, student, f"{cause}.", *actions)
        return
    for part in troubled:
        reason = f"{review.who(student)}: {part.submission.trouble}."
        named = part.reference, part.submission.source
        if lacking or part.submission.answers:
            actions = [review.accept(attempt), review.set_score(student)]
            actions += [review.type_in(attempt, missing)] if missing else []
            yield review.item("unreadable_file", *named, reason, actions, [student], part.reference)
        elif not folder.settings.working_attached:
            reason += " Their other files answer every question, and those marks stand."
            always = Action("to pass over all such files", ("working_attached",))
            actions = [review.ignore(part), always]
            yield review.item("unreadable_file", *named, reason, actions, [], part.reference)
    for exercise_text, stage, typed, why in lacking:
        if why:
            yield _unreadable(attempt, student, exercise_text, stage, typed, why)
    if missing and attempt.answers.unplaced:
        yield from _unplaced(attempt, student, missing, labels, folder)
    if attempt.answers.unplaced:
        yield from _loosely_labelled(attempt, student, labels, folder)


def _loosely_labelled(
    attempt: Attempt, student: Student, labels: Labels, folder: AssignmentFolder
) -> Iterator[Review]:
    """A label such as "slope's upper limit" must not hide the answer on a line with no label."""
    given: dict[QuestionKey, list[str]] = defaultdict(list)
    for pairs in (part.submission.answers for part in attempt.parts):
        places = labels.places(tuple(label for label, _ in pairs))
        for (label, text), place in zip(pairs, places, strict=True):
            if text and not isinstance(place, str):
                given[QuestionKey(*place)].append(label)
    strays = possible_answers(attempt.answers.unplaced, in_words=False)
    for (at, stage), used in given.items():
        marks, problem, scheme = attempt.marks[at], attempt.sheet.problems[at], folder.schemes[at]
        if marks.stages[stage].verdict not in ("wrong", "mistake") or (at, stage) in attempt.ruled:
            continue
        right = (each for each in strays if gives_the_key(stage, each.text, problem, scheme))
        loose = scheme.weight_of(stage) and all(map(labels.only_mentions, used))
        if loose and (stray := next(right, None)):
            label = folder.exercise_texts[at].label(stage)
            reason = (
                f"{quoted(used[0])} is taken for {label}, and is wrong. But {quoted(stray.line)}, "
                "which is not marked, would be right."
            )
            actions = review.answer(attempt, label), review.accept(attempt)
            yield about("unplaced_answer", attempt, student, reason, *actions, detail=label)


def _unreadable(
    attempt: Attempt,
    student: Student,
    exercise_text: ExerciseText,
    stage: str,
    typed: str,
    why: str,
) -> Review:
    label = exercise_text.label(stage)
    reason = f"the answer for {label}, {quoted(typed)}, is unreadable. "
    # After the cause comes advice, which is for the student.
    reason += exercise_text.text(f"unreadable.{why}").partition(". ")[0].removesuffix(".") + "."
    actions = review.answer(attempt, label), review.accept(attempt, "to give it no credit")
    return about("unreadable_answer", attempt, student, reason, *actions, detail=label)


def _unplaced(
    attempt: Attempt, student: Student, missing: list[str], labels: Labels, folder: AssignmentFolder
) -> Iterator[Review]:
    last = attempt.last
    if not last.bundle:
        # An empty cell under a question's own header is a blank, whatever else the row holds.
        headed = labels.places(tuple(label for label, _ in last.answers))
        missing = [label for label in missing if labels.places((label,))[0] not in headed]
    choices = {stage for problem in attempt.sheet.problems for stage in problem.choices}
    in_words = any(label.rpartition(".")[2] in choices for label in missing)
    written = (t.label(s) for t in folder.exercise_texts for s in t.stages.of_kind("written"))
    in_prose = not set(missing).isdisjoint(written)
    lines = possible_answers(attempt.answers.unplaced, in_words, in_prose)
    if missing and lines:
        label, text, why = lines[0]
        more = f" (other such lines: {len(lines) - 1})" if len(lines) > 1 else ""
        line = f"{label}{' = ' if label[-1:] not in '<>' else ' '}{text}".lstrip()
        reason = (
            f"{quoted(line)} {_WHY_UNPLACED[why]} and is not "
            f"marked{more}, and there is no answer for {', '.join(missing)}."
        )
        keys = ("submissions", attempt.reference, "answers")
        meant = Action(
            "to say what was meant", keys, dict.fromkeys(missing, "ANSWER"), asks="answer"
        )
        yield about("unplaced_answer", attempt, student, reason, meant, review.accept(attempt))


def _disagreements(
    attempt: Attempt, student: Student, folder: AssignmentFolder, labels: Labels
) -> Iterator[Review]:
    files = [(part, labels.place(part.submission.answers).by_problem) for part in attempt.parts]
    differing = []
    for at, (exercise_text, scheme) in enumerate(
        zip(folder.exercise_texts, folder.schemes, strict=True)
    ):
        for stage in filter(scheme.weight_of, scheme.ask):
            texts = {answers[at][stage] for _, answers in files if stage in answers[at]}
            if not all_agree(stage, list(texts), scheme):
                differing.append(
                    f"{exercise_text.label(stage)} ({' or '.join(map(quoted, sorted(texts)))})"
                )
    if differing:
        actions = [
            review.count(part, f"to use {part.submission.source}")
            for part, answers in files
            if any(answers)
        ]
        reason = f"two files disagree on {', '.join(differing)}."
        yield about("files_disagree", attempt, student, reason, *actions)
