"""What a gradebook shows of whether an upload file went in: its comments, and classmates' marks."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from grader.lms.comments import has_lines
from grader.store.lms_marks import Filed


class CommentSigns(NamedTuple):
    """A gradebook's comments, by student."""

    comments: Mapping[str, str]
    # Every line that we have written, in order, where a mark never goes in without its comment.
    written: Mapping[str, Sequence[str]]
    score_line: Callable[[float], str]

    def state(self, student: str, scores: Sequence[float]) -> bool:
        """Whether the student's comment gives any of these as the score."""
        comment = self.comments[student]
        return bool(comment) and any(self.score_line(each) in comment for each in scores)

    def never_took(self, student: str, score: float) -> bool:
        """Whether it has none of the lines that we first wrote with this score, or since.

        The score's own line is not enough: a teacher who changes a mark may well mend that too.
        """
        lines, first = self.written.get(student, ()), self.score_line(score)
        new = lines[lines.index(first) :] if first in lines else ()
        return len(new) > 1 and not any(has_lines(self.comments[student], [e]) for e in new)


class Tally(NamedTuple):
    """Of the students who speak for some files: how many have the new mark, and how many do not."""

    taken: int
    behind: int

    @property
    def went_in(self) -> bool:
        """One new mark may be a teacher's own. No count shows the opposite: all may be put back."""
        return self.taken > max(1, self.behind)


class ClassSigns:
    """Which students' marks have become the ones that we filed, and which have not."""

    def __init__(self) -> None:
        self._taken: Counter[frozenset[str]] = Counter()
        self._behind: Counter[frozenset[str]] = Counter()
        self._tallies: dict[frozenset[str], Tally] = {}

    def add(self, taken: Sequence[Filed], not_taken: Sequence[Filed]) -> None:
        """Count one student."""
        for counter, filed in ((self._taken, taken), (self._behind, not_taken)):
            if filed:
                counter[_files(filed)] += 1

    def of(self, filed: Sequence[Filed]) -> Tally:
        """A new mark that another file held too, or an old one left out of any, says nothing."""
        files = _files(filed)
        if files not in self._tallies:
            self._tallies[files] = Tally(
                sum(count for theirs, count in self._taken.items() if theirs <= files),
                sum(count for theirs, count in self._behind.items() if files and files <= theirs),
            )
        return self._tallies[files]


def _files(filed: Sequence[Filed]) -> frozenset[str]:
    return frozenset(file for each in filed for file in each.files)
