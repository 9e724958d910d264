"""The review item for a table's row whose answers have slid under the wrong headers.

A row that is a cell short may have lost one in the middle, or may only leave off its last blanks.
The cells cannot say which, but the marks can: it is in doubt if it scores more the other way.
"""

import re
from collections.abc import Iterator
from functools import cache

from grader.folder import AssignmentFolder
from grader.grading.answers import gives_the_key
from grader.grading.attempts import Attempt
from grader.grading.review.items import about, accept
from grader.grading.sheet_marks import mark_sheet
from grader.parsing.labels import Labels, QuestionKey
from grader.store.outcomes import Action, Review
from grader.store.records import Student, Submission

# A row of the right length is doubted only if so many numbers are right for a later question.
_FEWEST_MOVED = 2
_SPLIT_DECIMAL = re.compile(r"[-−]?\d+,\d+")
# As an answer, this is a blank.
_BLANK = "-"


def shifted_row_reviews(
    folder: AssignmentFolder, labels: Labels, student: Student, attempt: Attempt
) -> Iterator[Review]:
    score, out_of = sum(m.score for m in attempt.marks), sum(m.out_of for m in attempt.marks)
    if score >= out_of or attempt.decision.answers:
        return
    for sent in (part.submission for part in attempt.parts):
        if sent.bundle or sent.trouble or not sent.row:
            continue
        best, moved = score, {}
        for change in _Row(folder, labels, attempt, sent).other_readings():
            answers = labels.place(())
            answers.update(attempt.answers)
            for question, text in change.items():
                answers.put(*question, text)
            if (other := mark_sheet(folder.schemes, attempt.sheet.problems, answers).score) > best:
                best, moved = other, change
        if round(best - score, 6):
            texts = folder.exercise_texts
            meant = {texts[at].label(stage): text for (at, stage), text in moved.items()}
            listed = (f"{k} blank" if v == _BLANK else f"{k} = {v[:30]}" for k, v in meant.items())
            reason = (
                f"from {next(iter(meant))} on, the answers may be under the wrong headers, as when "
                f"a cell is lost or added. The row scores {score:g} of {out_of:g} as it stands, "
                f"and {best:g} with {', '.join(listed)}."
            )
            move = Action(
                "to move the answers", ("submissions", attempt.reference, "answers"), meant
            )
            yield about("shifted_row", attempt, student, reason, move, accept(attempt))
            return


class _Row:
    """One row's cells, each with the question that heads it, or None."""

    def __init__(
        self, folder: AssignmentFolder, labels: Labels, attempt: Attempt, sent: Submission
    ) -> None:
        self._schemes, self._attempt, self._spare = folder.schemes, attempt, sent.spare_cells
        places = labels.places(tuple(label for label, _ in sent.answers))
        cells = [
            (None if isinstance(place, str) else QuestionKey(*place), text)
            for place, (_, text) in zip(places, sent.answers, strict=True)
            # A lost cell moves the whole row. Someone who skips a question moves only the answers.
            if self._spare or not isinstance(place, str)
        ]
        self._questions = [question for question, _ in cells]
        self._texts = [text for _, text in cells]

    def other_readings(self) -> Iterator[dict[QuestionKey, str]]:
        """For each way in which it may have slid, the answers that would then be different."""
        for texts in (*self._with_a_gap(), *self._with_a_cell_less()):
            cells = zip(self._questions, self._texts, texts, strict=False)
            yield {
                question: new or _BLANK for question, old, new in cells if question and new != old
            }

    def _with_a_gap(self) -> Iterator[list[str]]:
        texts = self._texts
        end = max((at + 1 for at, text in enumerate(texts) if text), default=0)
        room = max(len(texts) - end, -self._spare)
        wrong = [at for at in range(end) if texts[at] and not self._is_right(at)] if room else []
        suits = cache(self._suits)
        for size in range(1, room + 1):
            # Marking is slow, so only the likeliest slip is tried with no number to show for it.
            needed = _FEWEST_MOVED if size > -self._spare else 1 if size > 1 else 0
            for place, start in enumerate(wrong):
                if sum(suits(at, at + size) for at in wrong[place:]) >= needed:
                    yield [*texts[:start], *[""] * size, *texts[start:]]

    def _with_a_cell_less(self) -> Iterator[list[str]]:
        """A comma too many pushes a blank off the end, which leaves no answer there to show it."""
        texts = self._texts
        for at in range(len(texts) - 1) if self._spare > 0 else ():
            joined = ",".join(filter(None, texts[at : at + 2]))
            if joined and (not texts[at] or _SPLIT_DECIMAL.fullmatch(joined)):
                yield [*texts[:at], joined, *texts[at + 2 :], ""]

    def _is_right(self, at: int) -> bool:
        question = self._questions[at]
        if question is None:
            return False
        return self._attempt.marks[question.problem].stages[question.stage].verdict == "correct"

    def _suits(self, cell: int, column: int) -> bool:
        """Whether a cell holds the number that another column asks for."""
        question = self._questions[column] if column < len(self._questions) else None
        if question is None:
            return False
        at, stage = question
        problem = self._attempt.sheet.problems[at]
        return gives_the_key(stage, self._texts[cell], problem, self._schemes[at])
