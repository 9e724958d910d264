"""`export DIR gradescope`: the zip, unpacked and run as Gradescope's layout prescribes."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from grader.grading.autograder import run
from grader.store.database import open_database
from grader.store.notes import Notes
from grader.store.records import Submission
from grader.store.submissions import Stored, save_submissions

ROSTER = """id,name,email
s1,王芳,fang1@example.com
s2,王芳,fang2@example.com
aabara,Ada Abara,
s4,Sam Lee,sam@example.com
"""
DUE = "2027-01-03T23:00:00.000000-08:00"
EARLY, LATE = "2027-01-02T10:24:00.123456-08:00", "2027-01-05T09:00:00.000000-08:00"
FANG = {"id": 5, "name": "王芳", "email": "Fang1@Example.com"}


class Course:
    """An assignment on Gradescope, which remembers one account's uploads as Gradescope does."""

    def __init__(self, grader, settings="", who=("--roster", "roster.csv"), source="study-hours"):
        Path("roster.csv").write_text(ROSTER, encoding="utf-8")
        grader("generate", source, *who, "--seed", 1, "--out", "hw")
        Path("hw/assignment.toml").write_text(settings, encoding="utf-8")
        self.sheets = json.loads(grader("key", "hw", "--json").stdout)["students"]
        self.said = grader("export", "hw", "gradescope")
        self.root, self.previous = Path("autograder").resolve(), []
        with ZipFile("hw/exports/gradescope.zip") as archive:
            archive.extractall(self.root / "source")

    def key(self, sheet=0):
        return {s: a["value"] for s, a in self.sheets[sheet]["problems"][0]["answers"].items()}

    def answers(self, sheet=0, **changes):
        typed = {"code": self.sheets[sheet]["code"]} | self.key(sheet) | changes
        return "".join(f"{label} = {text}\n" for label, text in typed.items() if text != "")

    def upload(self, files, users=(FANG,), at=EARLY, runner=run):
        shutil.rmtree(self.root / "submission", ignore_errors=True)
        (self.root / "submission").mkdir()
        for name, data in files.items() if isinstance(files, dict) else [("a.txt", files.encode())]:
            (self.root / "submission" / name).write_bytes(data)
        metadata = {
            "created_at": at,
            "assignment": {"total_points": "5.0", "due_date": DUE, "late_due_date": None},
            "users": users,
            "previous_submissions": self.previous,
        }
        (self.root / "submission_metadata.json").write_text(json.dumps(metadata), encoding="utf-8")
        runner(self.root)
        results = json.loads((self.root / "results/results.json").read_bytes())
        assert "failed" not in results["output"]
        self.previous = [each | {"results": {}} for each in self.previous]
        self.previous.append({"submission_time": at, "score": results["score"], "results": results})
        return results

    def first_upload(self, *arguments, **options):
        self.previous = []
        return self.upload(*arguments, **options)


@pytest.fixture
def course(grader):
    return Course(grader)


def visible(results):
    tests = (test for test in results["tests"] if test["visibility"] == "visible")
    return "\n".join([results["output"], *(test.get("output", "") for test in tests)])


@pytest.mark.skipif(sys.platform == "win32", reason="Gradescope's scripts are for bash")
def test_the_script_marks_with_the_package_in_the_zip(course):
    with ZipFile("hw/exports/gradescope.zip") as archive:
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
    (wheel,) = (course.root / "source").glob("*.whl")
    # As setup.sh installs it, but with this Python's copies of the libraries.
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-index", "--target"]
    subprocess.run([*pip, "installed", wheel], check=True, capture_output=True)
    shutil.copy(course.root / "source/run_autograder", course.root)
    environment = os.environ | {
        "AUTOGRADER_ROOT": str(course.root),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(Path("installed").resolve()),
    }
    verdicts = Path("installed/grader/templates/wording/en/feedback.toml")
    verdicts.write_bytes(verdicts.read_bytes().replace(b'"Correct"', b'"From the wheel"'))

    def script(root):
        subprocess.run(["bash", "run_autograder"], cwd=root, env=environment, check=True)

    results = course.upload(course.answers(), runner=script)
    assert results["score"] == 5
    assert results["tests"][0]["output"] == "From the wheel."


def test_the_zip_holds_no_submissions_links_or_seed(grader):
    grader("generate", "study-hours", "--students", 2, "--seed", "secret seed", "--out", "hw")
    with open_database(Path("hw/assignment.db")) as database:
        Notes("link", str).save(database, {"s0001": "secret link"})
        save_submissions(database, [(Stored("d", Submission(source="secret work")), b"secret")])
    Path("hw/assignment.toml").write_text("submissions.secret.ignore = true", encoding="utf-8")
    assert "no name or e-mail" in grader("export", "hw", "gradescope").stderr
    with ZipFile("hw/exports/gradescope.zip") as archive:
        assert len(archive.namelist()) == 5
        for name in ("assignment.db", "assignment.toml"):
            assert b"secret" not in archive.read(f"assignment/{name}")


def test_hints_now_and_the_solution_after_the_due_date(course):
    key = course.key()
    results = course.upload(course.answers(intercept=key["mean_y"]))
    assert results["score"] == sum(test["score"] for test in results["tests"]) == 4
    assert [test.get("status") for test in results["tests"]] == [*["passed"] * 4, "failed", None]
    assert "Your score: 4 out of 5" in results["output"]
    assert "Mistake." in results["tests"][4]["output"]
    right, solution = f" {round(key['intercept'], 3):g} points", results["tests"][-1]
    assert right not in visible(results)
    assert right in solution["output"]
    assert solution["visibility"] == "after_due_date"


def test_accounts_find_their_own_sheets(course):
    def score(user, sheet, **changes):
        return course.first_upload(course.answers(sheet, **changes), [user])["score"]

    assert score(FANG, 0, code="") == 5
    assert score(FANG | {"email": "fang2@example.com"}, 1, code="") == 5
    assert score({"name": "A. Abara", "email": "aabara@example.com"}, 2) == 5
    assert score({"name": "Lee, Sam", "email": "other@example.com"}, 3) == 5
    assert score({"name": "", "email": "other@example.com", "sid": "S4"}, 3, code="") == 5
    assert course.first_upload(course.answers(3), users=[])["score"] == 5


def test_a_classmates_code_earns_nothing(course):
    stranger = {"name": "Eve Adams", "email": "eve@example.com"}
    renamed = {"name": "Sam Lee", "email": "aabara@example.com"}
    for users, said in (
        ([FANG], "not yours"),
        ([stranger], "could not be matched"),
        ([renamed], "not yours"),
        ([FANG, stranger], "group"),
    ):
        results = course.first_upload(course.answers(3), users)
        assert (results["score"], results["tests"]) == (0, [])
        assert said in results["output"]
    miscoded = course.first_upload(course.answers(code=course.sheets[3]["code"]))
    assert miscoded["score"] == 5


def test_a_classmates_student_id_gives_an_account_no_other_sheet(course):
    elsewhere = {"name": "Ada Abara", "email": "ada@elsewhere.example"}
    for user, own in ((FANG, 0), (FANG | {"name": "Sam Lee"}, 0), (elsewhere, 2)):
        users = [user | {"sid": "s4"}]
        assert course.first_upload(course.answers(3), users)["score"] == 0
        assert course.first_upload(course.answers(own), users)["score"] == 5


@pytest.mark.parametrize("keep", ["best", "first"])
def test_making_an_earlier_upload_active_gains_nothing(grader, keep):
    course = Course(grader, f'keep = "{keep}"\nattempts = 3')
    uploads = [course.answers(r=""), course.answers(r="", slope=""), *[course.answers()] * 2]
    scores = [course.upload(each)["score"] for each in uploads]
    assert max(scores) == scores[-1] == {"best": 5, "first": 4}[keep]


def test_a_classmates_answers_do_not_follow_through(course):
    assert course.upload(course.answers(3, code=""))["score"] == 0


def test_numbered_sheets_are_found_by_code(grader):
    course = Course(grader, who=("--students", 2))
    assert course.upload(course.answers(1))["score"] == 5


def test_an_account_keeps_the_first_sheet_that_it_claims(grader):
    course = Course(grader, 'keep = "best"', ("--students", 2))
    assert course.upload(f"code = {course.sheets[1]['code']}")["score"] == 0  # claims nothing
    first = course.upload(course.answers(0, r=""))
    assert f"Sheet {course.sheets[0]['code']} is now tied" in first["output"]
    for _ in range(2):
        borrowed = course.upload(course.answers(1))
        assert (borrowed["score"], borrowed["tests"]) == (4, first["tests"])
        assert "not yours" in borrowed["output"]
    assert course.upload(course.answers(0, code=""))["score"] == 5


def test_addresses_given_later_tie_numbered_sheets_to_accounts(grader):
    course = Course(grader, who=("--students", 2))
    course.upload(course.answers(1))
    rows = f"id,email\ns0001,{FANG['email']}\ns0002,sam@example.com\n"
    Path("roster.csv").write_text(rows, encoding="utf-8")
    grader("generate", "--roster", "roster.csv", "--out", "hw")
    assert not grader("export", "hw", "gradescope").stderr
    with ZipFile("hw/exports/gradescope.zip") as archive:
        archive.extractall(course.root / "source")
    assert "not yours" in course.upload(course.answers(1))["output"]
    assert course.upload(course.answers(0))["score"] == 5
    stranger = {"name": "Eve Adams", "email": "eve@example.com"}
    assert course.first_upload(course.answers(1), [stranger])["score"] == 0


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({}, "No answers were found"),
        ({"work.pdf": b"%PDF-1.7"}, "work.pdf: this is a PDF"),
        ({"a.txt": b"<b>hello</b> there"}, "No answers were found"),
        ({f"{n}.txt": b"r = 1" for n in range(21)}, "more than 20 files"),
    ],
)
def test_an_upload_with_no_answers_says_why_and_costs_nothing(course, files, said):
    course.upload(course.answers())
    results = course.upload(files)
    assert said in results["output"]
    assert (results["score"], results["extra_data"]["used"]) == (5, 1)
    assert results["output_format"] == "text"


def test_an_unreadable_answer_is_explained_and_may_be_mended_once(grader):
    course = Course(grader, "attempts = 1")
    results = course.upload(course.answers(slope="0.9 or 0.8"))
    assert "more than one answer" in results["tests"][3]["output"]
    assert course.upload(course.answers(slope="1/0"))["score"] == 4
    results = course.upload(course.answers())
    assert results["score"] == 4
    assert "no attempts left" in results["output"]


@pytest.mark.parametrize(
    ("keep", "scores"), [("last", [4, 5, 4]), ("best", [4, 5, 5]), ("first", [4, 4, 4])]
)
def test_which_attempt_counts(grader, keep, scores):
    course = Course(grader, f'keep = "{keep}"')
    uploads = course.answers(intercept=999), course.answers(), course.answers(intercept=999)
    assert [course.upload(each)["score"] for each in uploads] == scores


def test_a_late_or_emptier_upload_does_not_lower_the_mark(course):
    course.upload(course.answers())
    assert course.upload(course.answers(r=""))["score"] == 5
    assert course.upload(course.answers(intercept=999), at=LATE)["score"] == 5


def test_late_penalties_extensions_and_overrides(grader):
    settings = """late = { per_day = 0.1 }
students.s2 = { due = 2027-01-09T00:00:00Z }
students.s4 = { score = 1.5 }"""
    course = Course(grader, settings)
    late = course.first_upload(course.answers(), at=LATE)
    assert late["score"] == sum(test["score"] for test in late["tests"]) == 4
    assert "2 days late" in late["tests"][-2]["name"]
    extended_there = FANG | {"assignment": {"due_date": "2027-01-09T00:00:00.000000-08:00"}}
    for sheet, user in ((0, extended_there), (1, FANG | {"email": "fang2@example.com"})):
        results = course.first_upload(course.answers(sheet), [user], at=LATE)
        assert (results["score"], results["tests"][-1]["visibility"]) == (5, "after_published")
    assert course.first_upload(course.answers(3), [{"email": "sam@example.com"}])["score"] == 1.5


@pytest.mark.parametrize(
    ("ruling", "scores"), [("score = 2", [2, 2, 3]), ("days_late = 0", [3, 3, 4])]
)
def test_a_ruling_does_not_cover_later_uploads(grader, ruling, scores):
    course = Course(grader, f"late.per_day = 0.1\nstudents.s1.{ruling}")
    three = course.answers(slope="", intercept="")
    uploads = three, course.answers(r="", slope="", intercept=""), course.answers()
    times = LATE, LATE, "2027-01-07T09:00:00.000000-08:00"
    assert [course.upload(f, at=t)["score"] for f, t in zip(uploads, times, strict=True)] == scores


def test_earlier_results_come_back_with_nulls(course):
    course.upload(course.answers())
    results = course.previous[-1]["results"]
    results["tests"] = [
        {"number": None, "status": None, "output": None} | t for t in results["tests"]
    ]
    results["output"] = None
    assert course.upload(course.answers(r="", slope=""))["score"] == 5


def test_a_score_that_release_0_1_0_gave_still_counts(course):
    results = {"score": 5, "tests": [], "extra_data": {"used": 1, "answered": 5}}
    course.previous = [{"submission_time": EARLY, "score": "5.0", "results": results}]
    assert [course.upload(course.answers(r=r))["score"] for r in ("", "", 0.001)] == [5, 5, 4]


def test_a_fault_of_ours_still_writes_results(course):
    course.upload(course.answers())
    course.upload(course.answers())
    (course.root / "source/assignment/assignment.db").unlink()
    run(course.root)
    results = json.loads((course.root / "results/results.json").read_bytes())
    assert results["score"] == 5
    assert "no fault of yours" in results["output"]


def test_earlier_uploads_count_even_without_their_results(grader):
    course = Course(grader, "attempts = 2")
    earlier = {"submission_time": EARLY, "score": "3.0", "results": {}}
    course.previous = [earlier, earlier | {"autograder_error": True}]
    assert "attempt 2 of 2" in course.upload(course.answers())["output"]
    course.previous = [earlier, earlier]
    assert course.upload(course.answers())["score"] == 3


def test_an_upload_is_marked_against_the_version_that_it_names(grader):
    course = Course(grader, 'keep = "best"', ("--roster", "roster.csv", "--versions", 2))
    assert course.upload(course.answers(1))["score"] == 5
    assert course.upload(course.answers(0, code="", r=""))["score"] == 5
    assert course.first_upload(course.answers(0, code=""))["score"] == 5


def test_own_questions_are_marked_and_a_written_one_is_only_shown(grader):
    own = Path(__file__).parent.parent / "authoring/own"
    written = (own / "interpretation.toml").read_text(encoding="utf-8").partition("[questions")
    text = (own / "change.toml").read_text(encoding="utf-8").replace('"trend"]', '"trend", "why"]')
    Path("mine.toml").write_text(text + "".join(written[1:]), encoding="utf-8")
    course = Course(grader, source="mine.toml")
    results = course.upload(course.answers(why="It rises by 2, so b = 2."))
    assert results["score"] == 4
    assert "score" not in results["tests"][4]
    assert results["tests"][4]["output"].startswith("It rises by 2, so b = 2.")


@pytest.mark.parametrize("key", ["due", "sections.A.due", "students.s1.due"])
def test_a_penalty_from_a_date_with_no_zone_is_not_exported(grader, key):
    Path("roster.csv").write_text("id,name,section\ns1,Ada Abara,A\n", encoding="utf-8")
    grader("generate", "study-hours", "--roster", "roster.csv", "--out", "hw")
    settings = f"late.per_day = 0.1\n{key} = 2027-01-03 23:00:00\n"
    Path("hw/assignment.toml").write_text(settings, encoding="utf-8")
    assert "needs the zone" in grader("export", "hw", "gradescope", status=1).stderr
