"""What Gradescope runs for each upload: `python -m grader.grading.autograder /autograder`."""

import sys
import traceback
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.errors import DataError, StudentError
from grader.files.answers import Pairs, parse_answers, take_identity
from grader.files.atomic import write_file
from grader.files.zips import folder_members
from grader.folder import AssignmentFolder, open_folder
from grader.grading.autograding import Autograding
from grader.grading.outcomes import Marker
from grader.lms.gradescope import Metadata, Results, User, read_metadata
from grader.lms.gradescope_zip import ASSIGNMENT
from grader.rendering.wording import Wording
from grader.store.records import Student
from grader.store.roster import Roster

_MOST_FILES = 20


def run(root: Path) -> None:
    """Write results.json, whatever was uploaded. Only instructors see the traceback of a fault."""
    before = Metadata().last_results()
    try:
        metadata = read_metadata((root / "submission_metadata.json").read_bytes())
        before = metadata.last_results()
        with open_folder(root / "source" / ASSIGNMENT) as folder:
            results = _grade(folder, metadata, root / "submission")
    except Exception:
        traceback.print_exc()
        results = replace(before, output=Wording().text("gradescope.failed"))
    (root / "results").mkdir(exist_ok=True)
    write_file(root / "results" / "results.json", msgspec.json.encode(results))


def _grade(folder: AssignmentFolder, metadata: Metadata, submission: Path) -> Results:
    say = folder.templates.wording.text
    before = metadata.last_results()
    notes: list[str] = []
    try:
        files = list(map(take_identity, _read(submission, folder.templates.wording, notes)))
        code = next((file.code for file in files if file.code), "")
        if len(metadata.users) > 1:
            raise StudentError(say("gradescope.group"))
        roster = Roster.of(folder.database)
        coded, user = roster.with_code(code), next(iter(metadata.users), None)
        listed = _listed(user, roster)
        claimed = roster.with_code(before.extra_data.claimed)
        student = _sheet_of(user, listed, claimed, coded, roster)
        if student is None and folder.versions.with_code(code):
            student = _stand_in(user, roster)
        if student is None:
            raise StudentError(say("gradescope.unknown"))
        autograding = Autograding(Marker(folder, roster), metadata, student, notes)
        pairs = [pair for file in files for pair in file.pairs]
        results = autograding.results(pairs, coded, code)
        if user and not listed and not student.version:
            notes.append(say("gradescope.claimed", code=student.code))
            results = replace(results, extra_data=replace(results.extra_data, claimed=student.code))
    except StudentError as refusal:
        notes += str(refusal), say("gradescope.not_counted")
        results = before
        if before.extra_data.marked:
            notes.append(say("gradescope.earlier_stands"))
    if results.extra_data.marked:
        # Gradescope hides its own total for as long as the solution is hidden.
        short = folder.exercise_texts[0].numerals.short
        out_of = short(folder.out_of, 5)
        total = say("feedback.score", score=short(results.score, 5), out_of=out_of)
        notes.insert(0, total)
    return replace(results, output="\n\n".join(notes))


def _listed(user: User | None, roster: Roster) -> list[Student]:
    """The students on the roster who have the account's address or, failing that, its ids.

    Only the address is beyond doubt. A student id is typed in, and may be a classmate's.
    """
    if user is None:
        return []
    ids = [str(each) for each in (user.email, user.sid) if each]
    found = roster.with_ids(ids)
    if addressed := roster.exact_holders(user.email or ""):
        return [each for each in found if each in addressed] or addressed
    by_login = roster.holders(user.email) if user.email else []
    return [e for e in found if e in by_login or not roster.belies(user.name or "", e)]


def _sheet_of(
    user: User | None,
    listed: list[Student],
    claimed: Student | None,
    coded: Student | None,
    roster: Roster,
) -> Student | None:
    """Whose sheet to mark. `coded` is the student whose sheet code the upload gives.

    A code can be copied, so it decides only where the account is on no sheet, and then only if
    what the roster says of the sheet's owner bears it out. It decides once: the sheet that was
    `claimed` stays the account's. With no user, it is a trial run.
    """
    if user is None:
        return coded
    if listed:
        return listed[0] if len(listed) == 1 else coded if coded in listed else None
    if claimed:
        return claimed
    if coded and not coded.person.name and not coded.person.email:
        return coded
    return coded if coded in roster.with_name(user.name or "") else None


def _stand_in(user: User | None, roster: Roster) -> Student | None:
    """Whom to mark a version as: for a trial run, or in a class that was made with no roster."""
    unnamed = not any(each.person.name or each.person.email for each in roster.students)
    return roster.students[0] if user is None or unnamed else None


def _read(submission: Path, wording: Wording, notes: list[str]) -> list[Pairs]:
    """The pairs in each file. Each file that cannot be read gets a note."""
    files = folder_members(submission)
    if len(files) > _MOST_FILES:
        raise StudentError(wording.text("gradescope.too_many_files", most=str(_MOST_FILES)))
    read = []
    for file in files:
        try:
            read.append(parse_answers(file.read(), file.name))
        except DataError as error:
            notes.append(f"{error}.")
    return read


if __name__ == "__main__":
    run(Path(sys.argv[1]))
