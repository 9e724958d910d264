"""Asking a sheet's questions one by one, with every answer saved as it is given."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from grader.cli.console import Console, drafts_folder
from grader.cli.output import warn
from grader.errors import StudentError
from grader.files.answers import read_answers, take_identity
from grader.files.documents import PICTURE
from grader.parsing.labels import SheetAnswers, UnplacedAnswer
from grader.rendering.document import Heading
from grader.rendering.formats.terminal import printable
from grader.store.identity import as_code
from grader.store.public import PublicSheet
from grader.student.drafts import LocalRecord, draft_of
from grader.student.homework import Answers, Asked, Homework
from grader.student.sheet_files import NeedsId, UnknownId, open_sheet, refuse_sheet

id_option = click.option("--id", "student_id", metavar="ID", help="Your id, for the class handout.")
_COMMANDS = ("skip", "back", "clear", "show", "done", "quit")


class Interview:
    """Asks a sheet's questions in turn. Each `command` remembers its own place to carry on from."""

    def __init__(
        self, console: Console, homework: Homework, asked: Sequence[Asked], command: str
    ) -> None:
        self.draft = draft_of(drafts_folder(), homework)
        self._console = console
        self._homework = homework
        self._asked = asked
        self._command = command
        self._shown: int | None = None
        self._saved = True

    @property
    def answers(self) -> Answers:
        kept = self.draft.value.answers
        return {q.label: kept[q.label] for _, q in self._asked if kept.get(q.label)}

    def save(self, stopped: str | None = None) -> None:
        """Save the draft. `stopped` is the label to carry on at, or "" for the list of answers."""
        self.draft.value.stopped.pop(self._command, None)
        if stopped is not None:
            self.draft.value.stopped[self._command] = stopped
        self._saved = keep(self._console, self.draft, quietly=not self._saved)

    @contextmanager
    def stoppable(self) -> Iterator[None]:
        """Ctrl-C, or the end of the input, leaves the answers for the next run."""
        try:
            yield
        except (KeyboardInterrupt, EOFError):
            self._console.print("\n")
            self._console.say("asking.stopped" if self._saved else "asking.stopped_unsaved")
            for label, text in () if self._saved else self.answers.items():
                self._console.print(f"{label} = {text}")
            raise click.exceptions.Exit(1) from None

    def ask_all(self) -> None:
        console, homework = self._console, self._homework
        places = [*(asked.question.label for asked in self._asked), ""]
        stopped = self.draft.value.stopped.get(self._command)
        at = places.index(stopped) if stopped in places else 0
        if homework.code:
            console.print(homework.title, bold=True)
            console.print(f"{console.text('sheet.code')}: {homework.code}")
        if at < len(self._asked):
            self._show(self._asked[at])
            console.commands(_COMMANDS, "asking")
        if at or self.answers:
            console.print()
            console.say("asking.resumed" if at else "asking.second_try")
        while at < len(self._asked):
            at = self.ask_one(at)

    def _show(self, asked: Asked) -> None:
        if self._shown != asked.problem:
            self._console.problem(self._homework, asked.problem)
            self._shown = asked.problem

    def ask_one(self, at: int) -> int:
        """Returns the place of the question to ask next."""
        console, asked = self._console, self._asked[at]
        label, answers = asked.question.label, self.draft.value.answers
        self._show(asked)
        console.question(asked)
        earlier, sent = answers.get(label), self.draft.value.handed_in.get(label)
        if sent and sent != earlier:
            console.reply(console.text("asking.handed_in", typed=sent))
        if earlier:
            console.reply(console.text("asking.earlier", typed=earlier))
        following = None
        while following is None:
            following = self._take(at, console.answer(asked) or earlier or "")
        self.save(self._asked[following].question.label if following < len(self._asked) else "")
        return following

    def _take(self, at: int, line: str) -> int | None:
        """Acts on a typed line. Returns where to go next, or None to ask again."""
        console, asked = self._console, self._asked[at]
        label, answers = asked.question.label, self.draft.value.answers
        match console.command(line) if line else "skip":
            case "quit":
                raise KeyboardInterrupt
            case "back" if at == 0:
                console.reply(console.text("asking.first"))
                return None
            case "back":
                return at - 1
            case "done":
                return len(self._asked)
            case "show":
                self._shown = None
                return at
            case "help" | "hint":
                console.commands(_COMMANDS, "asking")
                return at
            case "skip" | "clear" as command:
                if command == "clear" or label not in answers:
                    answers.pop(label, None)
                    console.reply(console.text("asking.left_blank"))
                return at + 1
        kept, said = self._homework.echo(asked, line)
        if kept is None:
            console.reply(f"{said} {console.text('asking.again')}", "yellow")
            return None
        answers[label] = kept
        console.reply(said, "cyan")
        return at + 1

    def confirm(self, prompt: str, *, deliberately: bool = False) -> None:
        """Lists the answers until they are agreed to: by Enter, or `deliberately` by a word."""
        console = self._console
        numbers = [asked.question.number for asked in self._asked]
        while True:
            list_answers(console, self._homework, self.answers)
            console.print()
            try:
                line = console.ask(console.text(prompt))
            except EOFError:
                if console.interactive:
                    raise
                console.print()
                return  # a pipe that has answered every question has said what it wants
            command = console.command(line)
            if command == "yes" or not (line or deliberately):
                return
            if command in ("quit", "no"):
                raise KeyboardInterrupt
            if command == "back" or line.rstrip(".)") in numbers:
                at = len(numbers) - 1 if command else numbers.index(line.rstrip(".)"))
                # One question is changed, unless the student goes on back from it.
                while (following := self.ask_one(at)) <= at:
                    at = following
                self.save("")
            else:
                console.reply(console.text("asking.no_such_number"), "yellow")


def keep(console: Console, record: LocalRecord[Any], *, quietly: bool = False) -> bool:
    """A folder that cannot be written to must not stop anyone from handing in."""
    try:
        record.save()
    except OSError as error:
        if not quietly:
            warn([console.text("asking.cannot_save", reason=f"{error.filename}: {error.strerror}")])
        return False
    return True


def list_answers(console: Console, homework: Homework, answers: Answers) -> None:
    console.blocks([Heading((console.text("asking.review"),))])
    blanks = []
    for asked in homework.asked:
        question, text = asked.question, answers.get(asked.question.label)
        title = homework.exercise_texts[asked.problem].text(f"stages.{question.stage}.title")
        console.print(f"{question.number}. {title}: {text or console.text('asking.blank')}")
        if not text:
            blanks.append(question.number)
            continue
        kept, said = homework.echo(asked, text)
        if kept is None or question.options or not text.lstrip("-").replace(".", "", 1).isdigit():
            console.reply(said, "cyan" if kept else "yellow")
    if blanks:
        console.print()
        console.say("asking.blanks", numbers=", ".join(blanks))


def own_sheet(console: Console, path: Path, student_id: str | None, *, ask: bool) -> PublicSheet:
    """The sheet in a file. For the class handout, it may `ask` for the student's id."""
    typed = False
    while True:
        try:
            sheet = open_sheet(path, student_id)
        except NeedsId as need:
            if not ask or (student_id and not typed):
                raise
            console.reply(str(need) if isinstance(need, UnknownId) else need.prompt)
            try:
                student_id, typed = console.ask(console.text("asking.id")), True
            except EOFError:
                raise need from None
            if console.command(student_id) == "quit":
                raise click.Abort from None
            continue
        console.wording = Homework.of_sheet(sheet).wording
        if student_id and not sheet.student_id:
            # A wrong digit may open somebody else's sheet.
            if sheet.initials:
                console.say("asking.whose", initials=sheet.initials)
            else:
                console.say("handout.confirm_id", id=printable(student_id))
            question = console.text(
                "asking.is_it_you" if sheet.initials else "asking.is_it_your_id"
            )
            if typed and console.interactive and console.command(console.ask(question)) == "no":
                student_id = None
                continue
        return sheet


class AnswersFile:
    """A student's own file of answers."""

    def __init__(self, path: Path) -> None:
        refuse_sheet(path, "not_answers")
        self.path = path
        read = take_identity(read_answers(path))
        self.code, self.ids, self.pairs = read.code, read.ids, read.pairs

    def require_sheet(self, console: Console, code: str) -> None:
        if self.code and as_code(self.code) not in (code, None):
            values = {"file": str(self.path), "given": self.code, "code": code}
            raise StudentError(printable(console.text("unplaced.other_sheet", **values)))

    def report(self, console: Console, homework: Homework, answers: SheetAnswers) -> None:
        """Says which lines were not used, and refuses a file of which none was.

        Remarks are taken out of `answers.unplaced`, unless one could be a missing written answer.
        """
        lost = set(homework.reader.lost(answers))
        answers.unplaced = [e for e in answers.unplaced if e in lost or not _is_remark(e)]
        for each in answers.unplaced:
            reason = console.text(f"unplaced.{each.reason}")
            values = {"file": str(self.path), "line": each.line[:80], "reason": reason}
            warn([printable(console.text("unplaced.line", **values))])
        if not answers:
            raise StudentError(console.text("unplaced.nothing", file=str(self.path)))


def _is_remark(line: UnplacedAnswer) -> bool:
    """Whether it holds only words."""
    text = line.text
    return not (line.label or len(text) < 3 or text == PICTURE or any(map(str.isnumeric, text)))
