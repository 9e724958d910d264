"""Telling our marks in an LMS from a teacher's, who may have typed a number that was once ours.

Nobody tells us whether a file was uploaded, so the LMS may hold any number that we have written.
Once it is seen to have taken one, the earlier ones are no longer ours. Each download is judged
once, when it is new, and where it could be read both ways the mark's owner is unknown.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from grader.authoring.settings import FileRuling
from grader.grading.returning.upload_signs import ClassSigns, CommentSigns, Tally
from grader.lms.gradebook import as_points
from grader.store.database import Database
from grader.store.history import WRITTEN
from grader.store.lms_marks import LAST_QUESTION, TRAILS, Filed, MarkTrail, Sighting, Whose
from grader.store.submissions import fingerprint

_NO_TRAIL = MarkTrail()


class MarkToFile(NamedTuple):
    """A score for the LMS, the mark that it is to replace, and the work that it is for."""

    student: str
    score: float
    held: str
    work: str


class OwnMarks:
    """For each student, the numbers of ours that the LMS may hold, the earliest first."""

    def __init__(self, database: Database, rulings: Mapping[str, FileRuling]) -> None:
        self._database = database
        self._numbers = WRITTEN.all(database)
        self._trails = TRAILS.all(database)
        self._withdrawn = {reference for reference, each in rulings.items() if each.withdrawn}
        self._last_question = LAST_QUESTION.get(database, "") or 0
        self._changed: set[str] = set()

    def of(self, student: str) -> list[float]:
        return self._numbers.get(student, [])

    def save(self) -> None:
        WRITTEN.save(self._database, {each: self.of(each) for each in self._changed})
        TRAILS.save(self._database, {each: self._trail(each) for each in self._changed})
        LAST_QUESTION.save(self._database, {"": self._last_question})

    # Whose a mark is.

    def sighting(self, student: str, gradebook: str, column: str, mark: str) -> Sighting:
        """What was made of this cell, unless a later download shows a teacher's hand."""
        seen = self._seen(student, column)
        if seen and seen[-1].whose != "ours":
            return seen[-1]
        own = (each for each in seen if each.gradebook == gradebook)
        return next(own, None) or self.held_now(student, mark)

    def held_now(self, student: str, mark: str) -> Sighting:
        """A cell that no download was judged for goes by its number, or by a doubt about that."""
        for last in self._trail(student).seen[-1:]:
            if (
                last.whose == "unknown"
                and _same(last.mark, mark)
                and self._may_be_ours(student, mark)
            ):
                return last
        return Sighting("", "", mark, "ours" if self._may_be_ours(student, mark) else "theirs")

    def is_behind(self, mark: MarkToFile) -> bool:
        """Whether the gradebook lacks the last number that we have filed, and this one too."""
        held, ours = as_points(mark.held), self.of(mark.student)
        return held != mark.score and bool(ours) and (not mark.held or held in ours[:-1])

    def _may_be_ours(self, student: str, mark: str) -> bool:
        return not mark or as_points(mark) in self.of(student)

    # Learning from the LMS. `marks` are its cells, by student.

    def learn(
        self, gradebook: str, column: str, marks: Mapping[str, str], comments: CommentSigns
    ) -> None:
        """Judge a download that has not been seen before."""
        before = {s: seen[-1] for s in marks if (seen := self._seen(s, column))}
        classmates, question = self._class_signs(marks, before), self._last_question + 1
        # Of marks from a sync or from release 0.1.0 no file is on record, so any speaks for all.
        unrecorded = {s for s in marks if self.of(s) and not (self._trail(s).filed or s in before)}
        with_ours = sum(as_points(marks[s]) in self.of(s) for s in unrecorded)
        theirs_went_in = Tally(with_ours, sum(not marks[s] for s in unrecorded)).went_in
        for student, mark in marks.items():
            trail, last = self._trail(student), before.get(student)
            if mark:
                whose = self._judge_mark(student, mark, last, classmates, comments)
            else:
                was_there = (
                    (last and last.whose != "theirs" and (last.mark or last.whose == "unknown"))
                    or classmates.of(trail.filed).went_in
                    or comments.state(student, self.of(student))
                    or (theirs_went_in and student in unrecorded)
                )
                whose = "unknown" if was_there else "ours"
            now, given = Sighting(gradebook, column, mark, whose), trail.given
            if whose != "unknown":
                given = ()
            elif last and self._same_question(student, mark, last, classmates):
                now = replace(now, question=last.question, work=last.work)
            else:
                now, given = replace(now, question=question, work=trail.work), ()
                self._last_question = question
            others = (e for e in trail.seen if (e.gradebook, e.column) != (gradebook, column))
            self._update(student, seen=(*others, now), given=given)

    def learn_live(self, marks: Mapping[str, str], comments: CommentSigns) -> None:
        """The LMS itself is read at every sync, so only which numbers are still ours is kept."""
        classmates = self._class_signs(marks, {})
        for student, mark in marks.items():
            if len(numbers := self.of(student)) < 2:
                continue
            taken = [n for n in numbers if n == as_points(mark) or comments.state(student, [n])]
            filed = [each for each in self._filed(student, numbers[-1:]) if each.together]
            if (tally := classmates.of(filed)).taken >= max(1, tally.behind):
                taken.append(numbers[-1])
            if taken:
                self._forget_before(student, taken[-1])

    def _class_signs(self, marks: Mapping[str, str], before: Mapping[str, Sighting]) -> ClassSigns:
        signs = ClassSigns()
        for student, mark in marks.items():
            filed, held = self._trail(student).filed, as_points(mark)
            moved = not (student in before and _same(before[student].mark, mark))
            at = next((at for at, each in enumerate(filed) if each.score == held), None)
            if at is not None:
                signs.add(filed[at : at + 1] if moved else (), filed[at + 1 :])
            elif self._may_be_ours(student, mark) or not moved:
                signs.add((), filed)
        return signs

    def _judge_mark(
        self,
        student: str,
        mark: str,
        last: Sighting | None,
        classmates: ClassSigns,
        comments: CommentSigns,
    ) -> Whose:
        """Whose a mark is. Any number of ours that it shows to have been replaced is forgotten."""
        numbers, held = self.of(student), as_points(mark)
        if held is None or held not in numbers:
            return "theirs"
        at = numbers.index(held)
        earlier, later = numbers[:at], numbers[at + 1 :]
        filed = self._filed(student, later)
        whole = all(each.together for each in filed)
        if comments.state(student, later) or (whole and classmates.of(filed).went_in):
            self._forget_before(student, later[0])
            return "theirs"
        unmoved = last is not None and _same(last.mark, mark)
        if last and unmoved and last.whose != "ours":
            return last.whose
        if later:
            # Either the later file never went in, or a teacher has gone back to this number.
            skipped = all(comments.never_took(student, each) for each in later)
            sure = skipped and comments.state(student, [held])
        elif last and last.whose == "theirs" and held not in self._trail(student).given:
            sure = False  # we have given nothing in place of their mark
        elif unmoved or not earlier or comments.state(student, [held]):
            sure = True
        else:
            # If its file did not go in, a teacher has come to the same number.
            tally = classmates.of(self._filed(student, [held]))
            sure = (tally.went_in or not tally.behind) and not comments.state(student, earlier)
        if sure:
            self._forget_before(student, held)
            self._update(student, filed=tuple(filed))
        return "ours" if sure else "unknown"

    def _same_question(
        self, student: str, mark: str, last: Sighting, classmates: ClassSigns
    ) -> bool:
        """It is, until there is a sign that our answer went in, or we have come to another mark."""
        given = self._trail(student).given
        went_in = classmates.of(self._filed(student, given)).taken
        return last.whose == "unknown" and _same(last.mark, mark) and len(given) < 2 and not went_in

    # What goes out.

    def add_file(self, marks: Sequence[MarkToFile], together: bool) -> None:
        """These are about to be put in one upload file."""
        file = fingerprint([(each.student, each.score) for each in marks])[:8]
        for mark in marks:
            student, score = mark.student, mark.score
            numbers, filed = self.of(student), self._trail(student).filed
            # A teacher's number stays theirs, though we have come to the same.
            if as_points(mark.held) == score and score not in numbers[:-1]:
                self._update(student, work=mark.work)
                continue
            same = next(iter(self._filed(student, [score])), Filed(score, (), together))
            files = tuple(dict.fromkeys((*same.files, file)))
            new = Filed(score, files, together and same.together)
            self._give(mark, [*(each for each in numbers if each != score), score])
            self._update(student, filed=(*(each for each in filed if each.score != score), new))

    def add_posted(self, marks: Sequence[MarkToFile]) -> None:
        """These are about to be posted one by one, after which no file tells of anything."""
        for student in [s for s, trail in self._trails.items() if trail.filed]:
            self._update(student, filed=())
        for mark in marks:
            if as_points(mark.held) != mark.score:
                self._give(mark, list(dict.fromkeys((*self.of(mark.student), mark.score))))

    def _give(self, mark: MarkToFile, numbers: list[float]) -> None:
        given = self._trail(mark.student).given
        if mark.score not in (*given, as_points(mark.held)):
            given = (*given, mark.score)
        self._numbers[mark.student] = numbers
        self._update(mark.student, given=given, work=mark.work)

    # The records.

    def _trail(self, student: str) -> MarkTrail:
        return self._trails.get(student, _NO_TRAIL)

    def _seen(self, student: str, column: str) -> list[Sighting]:
        seen = self._trail(student).seen
        return [e for e in seen if e.column == column and e.gradebook not in self._withdrawn]

    def _filed(self, student: str, scores: Sequence[float]) -> list[Filed]:
        return [each for each in self._trail(student).filed if each.score in scores]

    def _forget_before(self, student: str, score: float) -> None:
        numbers = self.of(student)
        self._numbers[student] = numbers[numbers.index(score) :]
        self._update(student, filed=tuple(self._filed(student, self.of(student))))

    def _update(self, student: str, **fields: Any) -> None:
        self._trails[student] = replace(self._trail(student), **fields)
        self._changed.add(student)


def _same(one: str, other: str) -> bool:
    """Whether two cells hold one mark, however each is written."""
    return one == other or (as_points(one) is not None and as_points(one) == as_points(other))
