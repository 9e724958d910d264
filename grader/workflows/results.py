"""Writing the results folder. Each file is replaced whole, and none from an earlier run stays."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from grader.authoring.assignment import Assignment
from grader.files.atomic import write_file
from grader.files.spreadsheets import Cell, csv_bytes, xlsx_bytes
from grader.lms import paper
from grader.lms.shapes import Upload
from grader.lms.systems import SYSTEMS
from grader.rendering.graded import outcome_document, slips_page
from grader.rendering.kit import Kit
from grader.rendering.pages import html_page
from grader.rendering.report import report_page
from grader.rendering.report_tables import report_csvs
from grader.store.outcomes import ClassResults, Outcome
from grader.workflows.folder import RESULTS, TEMPLATES, Folder
from grader.workflows.parallel import Progress, in_batches
from grader.workflows.publishing import in_print_order

GRADES, WORKBOOK, SLIPS, REPORT = "grades.csv", "grades.xlsx", "slips.html", "report.html"
FEEDBACK = "feedback"
# A larger class gets the workbook and the slips only if it works on paper.
_ALWAYS_PRINTABLE = 500


def clear_uploads(folder: Folder, keep: Sequence[Upload]) -> None:
    """Remove upload files that no longer hold the marks, before anything else can go wrong."""
    current = {upload.name: upload.content for upload in keep}
    for name in (name for system in SYSTEMS for name in system.uploads):
        path = folder.path / RESULTS / name
        if path.exists() and path.read_bytes() != current.get(name):
            path.unlink()


def write_results(
    folder: Folder,
    results: ClassResults,
    uploads: Sequence[Upload],
    zero_missing: bool,
    processes: int,
    progress: Progress,
) -> None:
    out, outcomes = folder.path / RESULTS, results.outcomes
    (out / FEEDBACK).mkdir(parents=True, exist_ok=True)
    with_page = [each for each in outcomes if each.submissions or each.status == "graded"]
    current = {f"{each.student.stem}.html" for each in with_page}
    ours = {f"{each.student.stem}.html" for each in outcomes}
    for path in (*out.iterdir(), *(out / FEEDBACK).iterdir()):
        stale = path.parent != out and path.name in ours and path.name not in current
        if stale or (path.name.startswith(".") and path.suffix == ".partial"):
            path.unlink(missing_ok=True)
    rows = list(_grade_rows(folder, results, zero_missing))
    write_file(out / GRADES, csv_bytes(rows))
    on_paper = any(sent.system == paper.NAME for each in outcomes for sent in each.submissions)
    if on_paper or len(outcomes) <= _ALWAYS_PRINTABLE:
        write_file(out / WORKBOOK, xlsx_bytes(rows, "Grades", frozen=2))
        by_id = {each.student.person.id: each for each in outcomes}
        in_order = [by_id[s.person.id] for s in in_print_order([o.student for o in outcomes])]
        write_file(out / SLIPS, slips_page(folder.kit, folder.voices, folder.title, in_order))
    else:
        for name in (WORKBOOK, SLIPS):
            (out / name).unlink(missing_ok=True)
    del rows
    writer = partial(_page_writer, folder.path, folder.assignment, folder.title)
    list(in_batches(writer, with_page, processes, 300, partial(progress, "Writing feedback")))
    write_file(out / REPORT, report_page(folder.kit, folder.voices, folder.title, results))
    for name, table in report_csvs(folder.voices, results).items():
        write_file(out / name, csv_bytes(table))
    for upload in uploads:
        write_file(out / upload.name, upload.content)


def _grade_rows(folder: Folder, results: ClassResults, zero_missing: bool) -> Iterator[list[Cell]]:
    labels = [voice.label(stage) for voice in folder.voices for stage in voice.exercise.ask]
    yield [
        "id",
        "name",
        "section",
        "code",
        "status",
        "score",
        "out_of",
        "percent",
        *labels,
        "notes",
    ]
    in_doubt = {student for each in results.reviews for student in each.students}
    for outcome in results.outcomes:
        person, score = outcome.student.person, outcome.score
        if zero_missing and outcome.status == "no_submission" and person.id not in in_doubt:
            score = 0.0
        percent = None if score is None else round(100 * score / outcome.out_of, 2)
        points: list[Cell] = [
            marks.weights.get(stage, 1.0) * mark.credit
            for marks in outcome.marks
            for stage, mark in marks.stages.items()
        ]
        yield [
            *(person.id, person.name, person.section, outcome.student.code, outcome.status),
            *(score, outcome.out_of, percent, *(points or [None] * len(labels))),
            " ".join(outcome.notes),
        ]


def _page_writer(path: Path, assignment: Assignment, title: str) -> Callable[[Outcome], None]:
    kit = Kit(path / TEMPLATES)
    voices = kit.voices(assignment)

    def write(outcome: Outcome) -> None:
        page = html_page(kit, outcome_document(kit, voices, title, outcome))
        write_file(path / RESULTS / FEEDBACK / f"{outcome.student.stem}.html", page)

    return write
