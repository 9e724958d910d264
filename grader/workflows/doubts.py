"""What in one attempt keeps its marks from being final."""

from collections.abc import Iterator

from grader.marking.labels import Labels
from grader.marking.problem import read_answer
from grader.marking.reading import Unreadable
from grader.regression.stages import CHOICE_STAGES
from grader.rendering.voice import Voice
from grader.store.outcomes import Review
from grader.store.records import Student
from grader.workflows import review
from grader.workflows.attempts import Attempt
from grader.workflows.folder import Folder
from grader.workflows.review import Way, about, quoted
from grader.workflows.strays import could_be_an_answer, is_aside

_WHY_STRAY = {
    "unknown": "is not labelled as any question",
    "not_asked": "does not show the slope and the intercept plainly",
    "ambiguous": "has a label that could mean the slope or the intercept",
    "which_problem": "does not say which problem it answers",
}


def doubts(attempt: Attempt, student: Student, folder: Folder, labels: Labels) -> Iterator[Review]:
    """An answer that was not understood is never a silent zero."""
    whole = len(attempt.parts) == 1 and not attempt.parts[0].submission.trouble
    if whole and all(marks.score == marks.out_of > 0 for marks in attempt.marks):
        return
    lacking = [
        (voice, stage, mark.typed, mark.unreadable)
        for voice, marks in zip(folder.voices, attempt.marks, strict=True)
        for stage, mark in marks.stages.items()
        if mark.verdict in ("missing", "unreadable")
    ]
    if len(attempt.parts) > 1:
        yield from _disagreements(attempt, student, folder, labels)
    troubled = [part for part in attempt.parts if part.submission.trouble]
    missing = [voice.label(stage) for voice, stage, _, why in lacking if not why]
    if not any(attempt.answers):
        if not troubled and (unplaced := [*_strays(attempt, student, missing, labels)]):
            yield from unplaced
            return
        cause = troubled[0].submission.trouble if troubled else "no answers were found in it"
        zero = review.accept(attempt, "to give it 0")
        yield about(attempt, student, f"{cause}.", review.set_score(student), zero)
        return
    for part in troubled:
        reason = f"{review.who(student)}: {part.submission.trouble}."
        if lacking or part.submission.answers:
            ways = [review.accept(attempt), review.set_score(student)]
            yield review.item(part.submission.source, reason, ways, [student])
        elif not folder.settings.working_attached:
            reason += " Their other files answer every question, and those marks stand."
            always = Way("to pass over all such files", ("working_attached",))
            yield review.item(part.submission.source, reason, [review.ignore(part), always], [])
    for voice, stage, typed, why in lacking:
        if why:
            yield _unreadable(attempt, student, voice, stage, typed, why)
    if missing and attempt.strays:
        yield from _strays(attempt, student, missing, labels)


def _unreadable(
    attempt: Attempt, student: Student, voice: Voice, stage: str, typed: str, why: str
) -> Review:
    label = voice.label(stage)
    reason = f"the answer for {label}, {quoted(typed)}, is unreadable. "
    # After the cause comes advice, which is for the student.
    reason += voice.text(f"unreadable.{why}").partition(". ")[0].removesuffix(".") + "."
    ways = review.answer(attempt, label), review.accept(attempt, "to give it no credit")
    return about(attempt, student, reason, *ways)


def _strays(
    attempt: Attempt, student: Student, missing: list[str], labels: Labels
) -> Iterator[Review]:
    last = attempt.parts[-1].submission
    if not last.bundle:
        # An empty cell under a question's own header is a blank, whatever else the row holds.
        headed = labels.places(tuple(label for label, _ in last.answers))
        missing = [label for label in missing if labels.places((label,))[0] not in headed]
    in_words = any(label.rpartition(".")[2] in CHOICE_STAGES for label in missing)
    strays = [
        stray
        for stray in attempt.strays
        if could_be_an_answer(stray) or (stray.label and in_words and not is_aside(stray))
    ]
    if missing and strays:
        label, text, why = max(strays, key=could_be_an_answer)
        more = f" (other such lines: {len(strays) - 1})" if len(strays) > 1 else ""
        line = f"{label}{' = ' if label[-1:] not in '<>' else ' '}{text}".lstrip()
        reason = (
            f"{quoted(line)} {_WHY_STRAY[why]} and is not "
            f"marked{more}, and there is no answer for {', '.join(missing)}."
        )
        keys = ("submissions", attempt.reference, "answers")
        meant = Way("to say what was meant", keys, dict.fromkeys(missing, "ANSWER"))
        yield about(attempt, student, reason, meant, review.accept(attempt))


def _disagreements(
    attempt: Attempt, student: Student, folder: Folder, labels: Labels
) -> Iterator[Review]:
    files = [(part, labels.place(part.submission.answers).answers) for part in attempt.parts]
    differing = []
    for at, (voice, scheme) in enumerate(zip(folder.voices, folder.schemes, strict=True)):
        for stage in scheme.ask:
            texts = {answers[at][stage] for _, answers in files if stage in answers[at]}
            readings = [read_answer(stage, text, scheme) for text in texts if len(texts) > 1]
            values = {
                text.casefold() if isinstance(read, Unreadable | dict) else read[0].value
                for text, read in zip(texts, readings, strict=False)
            }
            if len(values) > 1:
                differing.append(
                    f"{voice.label(stage)} ({' or '.join(map(quoted, sorted(texts)))})"
                )
    if differing:
        ways = [
            Way(f"to use {part.submission.source}", ("submissions", part.reference, "counts"))
            for part, answers in files
            if any(answers)
        ]
        reason = f"two files disagree on {', '.join(differing)}."
        yield about(attempt, student, reason, *ways)
