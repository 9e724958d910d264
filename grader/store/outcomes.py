"""What grading a class comes to. Grade files, feedback and the report are all made from this."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from grader.authoring.settings import FeedbackLevel
from grader.authoring.settings_files import setting_line
from grader.marking.results import ProblemMarks
from grader.store.records import Student, Submission

Status = Literal["graded", "no_submission", "needs_review", "dropped"]
_STANDINGS: dict[str, str] = {
    "graded": "Graded",
    "no_submission": "Nothing handed in",
    "needs_review": "Under review",
    "dropped": "Dropped",
}
# Why a student is not yet given right answers.
Withheld = Literal["not_due", "link_open", "shared_data"]
ReviewKind = Literal[
    "other_assignment",
    "missing_column",
    "unread_status",
    "no_times",
    "unmatched",
    "other_code",
    "unknown_code",
    "fits_classmate",
    "no_answers",
    "unreadable_file",
    "unreadable_answer",
    "unplaced_answer",
    "shifted_row",
    "files_disagree",
    "other_attempt",
    "in_parts",
    "draft",
    "unknown_lateness",
    "after_answers",
    "after_ruling",
    "changed_choice",
    "lowered",
    "changed_total",
    "changed_due",
    "written_answer",
    "lms_marks",
]

# As the last of an action's keys: the student whom the instructor is to name.
NAMED_STUDENT = "ID"

KIND_TITLES: dict[str, str] = {
    "unmatched": "Work with no sure owner",
    "other_code": "Another sheet's code",
    "unknown_code": "An unknown sheet code",
    "fits_classmate": "Answers that fit another sheet",
    "no_answers": "No answers could be read",
    "unreadable_file": "An unreadable file",
    "unreadable_answer": "An unreadable answer",
    "unplaced_answer": "An answer with no sure label",
    "shifted_row": "Answers under the wrong headers",
    "files_disagree": "Files that disagree",
    "other_attempt": "Another attempt scored more",
    "in_parts": "Work that may have come in parts",
    "draft": "Work that may be a draft",
    "unknown_lateness": "Work that may be late",
    "after_answers": "Work after the answers were out",
    "after_ruling": "Work after a decision",
    "changed_choice": "A changed choice",
    "lowered": "An uploaded mark would fall",
    "changed_total": "A score from before the total changed",
    "changed_due": "Days late from before the due date changed",
    "written_answer": "A written answer to mark",
    "lms_marks": "Marks that a teacher may have changed",
    "other_assignment": "A file that may be another assignment's",
    "missing_column": "A table that lacks a question",
    "unread_status": "Statuses that could not be read",
    "no_times": "A file that does not say what was late",
}
# An action goes by the setting that it changes, but for these.
_ACTION_NAMES = {
    "counts": "count",
    "answers": "answer",
    "download_time_zone": "zone",
    "lowered_to": "lower",
    "out_of": "keep",
    "days_from": "keep",
    "lower_uploaded_marks": "lower-all",
    "working_attached": "ignore-all",
    "withdrawn": "withdraw",
    "accept_columns": "accept",
    "accept_times": "accept",
    "keep_marks": "keep",
    "replace_marks": "replace",
}


class Outcome(Struct, frozen=True, kw_only=True, gc=False):
    """One student's grade. `score` is after any penalty or override; under review, provisional."""

    student: Student
    status: Status
    score: float | None
    out_of: float
    # One for each problem, from the attempt that counts; none if nothing was marked.
    marks: tuple[ProblemMarks, ...] = ()
    # Where the attempt that counts came from.
    source: str = ""
    # For the student: why the score is not just the sum of the marks.
    notes: tuple[str, ...] = ()
    # How much the student may be shown now. The solution waits until the mark is final.
    level: FeedbackLevel = "hint"
    # Why that is less than the settings ask for, although the mark is final.
    withheld: Withheld | None = None
    # The files or the row of the attempt that counts.
    submissions: tuple[Submission, ...] = ()
    # Whether no work is expected of them, by the LMS or the instructor: there is then no zero.
    excused: bool = False
    # Whether the instructor has excused them. Any score is then for the student alone.
    uncounted: bool = False
    # Whether their own due date is still to come: there is then no zero either.
    still_has_time: bool = False

    def scaled(self, points: float) -> float:
        """The score out of a gradebook's points, to two decimals, with a half rounded up."""
        return min(round((self.score or 0.0) / self.out_of * points + 1e-9, 2), points)

    @property
    def standing(self) -> str:
        """The status in words, for the instructor."""
        excused = self.uncounted or (self.excused and self.status == "no_submission")
        return "Excused" if excused else _STANDINGS[self.status]


class Effect(Struct, frozen=True):
    """Where one student would stand after an action."""

    student: str
    status: Status
    score: float | None
    out_of: float

    def __str__(self) -> str:
        if self.score is None:
            return _STANDINGS[self.status].lower()
        waits = ", still under review" if self.status == "needs_review" else ""
        return f"{round(self.score, 2):g} of {self.out_of:g}{waits}"


class Action(Struct, frozen=True):
    """One way to settle a review item: a change to one setting in assignment.toml."""

    purpose: str
    keys: tuple[str, ...]
    value: Any = True
    # What the instructor has to supply. `value` then holds a word in capitals in its place.
    asks: Literal["number", "answer", "student", "zone"] | None = None
    # Whether the setting is to be taken out, and not put in.
    remove: bool = False
    # What `grader settle` calls it. No two actions of an item have one name.
    name: str = ""
    # Empty until it has been tried, and for an action that asks for a value.
    effects: tuple[Effect, ...] = ()

    @property
    def label(self) -> str:
        """Its purpose, as on a button."""
        words = self.purpose.removeprefix("to ").removeprefix("if ")
        return words[:1].upper() + words[1:]

    @property
    def effect(self) -> str:
        if len(self.effects) > 1:
            return "; ".join(f"{each.student}, {each}" for each in self.effects)
        return "".join(map(str, self.effects))

    @property
    def takes_a_value(self) -> bool:
        """Whether one has to be given, or a student other than the likeliest may be named."""
        return self.asks is not None or self.keys[-1] == "student"

    @property
    def line(self) -> str:
        line = setting_line(self.keys, self.value)
        return (
            line.replace(f'= "{self.value}"', f"= {self.value}") if self.asks == "number" else line
        )


def with_names(actions: Sequence[Action]) -> tuple[Action, ...]:
    """An item's actions, each named for the setting that it changes."""
    settings = (each.keys[min(2, len(each.keys) - 1)] for each in actions)
    plain = [_ACTION_NAMES.get(setting, setting.replace("_", "-")) for setting in settings]
    named = []
    for place, (action, name) in enumerate(zip(actions, plain, strict=True), 1):
        unique = name if plain.count(name) == 1 else f"{name}-{place}"
        named.append(replace(action, name="remove" if action.remove else unique))
    return tuple(named)


class Review(Struct, frozen=True, kw_only=True):
    """Something that only the instructor can settle, by taking any one of its actions."""

    # The same in every run, for as long as the item stands.
    id: str
    kind: ReviewKind
    source: str
    reason: str
    actions: tuple[Action, ...]
    # The ids of the students whose marks wait on it.
    students: tuple[str, ...] = ()
    # The attempt or the submission that it is about, where that is not just the one that counts.
    reference: str = ""
    # Whether it is work that could be from anyone who has handed nothing in.
    anyones: bool = False

    @property
    def named_actions(self) -> dict[str, Action]:
        return {action.name: action for action in self.actions}

    @property
    def instructions(self) -> list[tuple[str, str]]:
        """The actions as one sentence, less its full stop: words, each followed by a line."""
        phrases = []
        for place, action in enumerate(self.actions):
            opening = "; " if place else "Add one line to assignment.toml: "
            phrases.append((f"{opening}{action.purpose}, {'remove ' * action.remove}", action.line))
        return phrases

    @property
    def settle(self) -> str:
        """That sentence as plain text, with each line in backticks. It is for `--json`."""
        return "".join(f"{words}`{line}`" for words, line in self.instructions) + "."


class ClassResults(Struct, frozen=True):
    """An outcome for everyone on the roster, in its order."""

    outcomes: list[Outcome]
    reviews: list[Review]
    # For the instructor: what is worth knowing, and holds up no mark.
    notes: list[str] = []
    # Whether anyone can still hand in, so that these are only the results so far.
    handing_in_open: bool = False
