"""Where one assignment stands, what to do next, and its class report."""

from flask import Response, render_template, url_for

from grader.grading.deciding.release import released_at
from grader.grading.review.lms_marks import review_list, with_lms_marks
from grader.rendering.report.page import report_page
from grader.rendering.report.statistics import ClassStatistics
from grader.store.outcomes import Outcome
from grader.web.access import STAFF, allow
from grader.web.staff.deciding import present_class
from grader.web.staff.home import due_in_words, phase_of
from grader.web.staff.pages import assignment_blueprint, open_assignment, sandboxed
from grader.web.staff.text import score

blueprint = assignment_blueprint("overview")

_MOST_MISTAKES = 5


@blueprint.get("/")
@allow(*STAFF)
def index() -> str:
    with present_class() as marked:
        results, texts = marked.results, marked.folder.exercise_texts
        figures, reviews = ClassStatistics(texts, results.outcomes), review_list(marked)
    with open_assignment() as folder:
        phase, released = phase_of(folder), released_at(folder.database)
    return render_template(
        "overview.html",
        phase=phase,
        released=released,
        due=due_in_words(folder),
        figures=figures,
        reviews=len(reviews),
        mistakes=figures.mistakes[:_MOST_MISTAKES],
        out_of=score(figures.out_of),
        bands=[(score(low), count) for low, count in figures.scores.bands(figures.out_of)],
    )


@blueprint.get("/report")
@allow(*STAFF)
def report() -> Response:
    with present_class() as marked:
        folder, doubts = marked.folder, marked.policy.facts.marks_in_doubt
        results = with_lms_marks(marked.results_with_effects, doubts, folder.settings)
    page = report_page(folder.templates, folder.exercise_texts, folder.title, results, _work_url)
    return sandboxed(page)


def _work_url(outcome: Outcome) -> str:
    return url_for("students.show", student_id=outcome.student.stem)
