"""The answers file that a student uploads to the LMS."""

from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path
from typing import NamedTuple

from grader.files.answers import answers_text
from grader.files.atomic import write_file
from grader.parsing.answer_lines import ID_CHECK
from grader.parsing.labels import UnplacedAnswer
from grader.student.homework import Homework


class SavedFile(NamedTuple):
    """An answers file as saved. `earlier` is where the one that had its name is now kept."""

    path: Path
    earlier: Path | None


def save_hand_in(
    folder: Path,
    homework: Homework,
    answers: Mapping[str, str],
    unplaced: Iterable[UnplacedAnswer] = (),
    source: Path | None = None,
) -> SavedFile:
    """Write answers-CODE.txt and lose no other file. The student's own `source` stays put."""
    say = homework.wording.text
    comments = [homework.title, say("boxes.file_note")]
    comments += (say("submit.not_used", line=each.line) for each in unplaced)
    labels = (asked.question.label for asked in homework.asked)
    pairs = [(label, answers.get(label, "")) for label in labels]
    if homework.student_id:
        pairs.insert(0, ("student id", homework.student_id))
    if homework.id_check:
        pairs.insert(0, (ID_CHECK, homework.id_check))
    content = answers_text(comments, homework.code, pairs).encode()
    # The code came out of a file, so it must not be able to name another folder.
    stem = "answers-" + "".join(c for c in homework.code if c.isalnum() or c == "-")
    path = folder / f"{stem}.txt"
    if source and path.exists() and path.samefile(source) and path.read_bytes() != content:
        path = folder / f"{stem}-to-upload.txt"
    earlier = None
    if path.exists() and (before := path.read_bytes()) != content:
        names = (folder / f"{stem}-old-{number}.txt" for number in count(1))
        earlier = next(name for name in names if not name.exists())
        write_file(earlier, before)
    write_file(path, content)
    return SavedFile(path, earlier)
