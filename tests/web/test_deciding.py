"""The staff's pages for reviewing, marking and deciding."""

import json
import zlib
from pathlib import Path
from threading import Thread

import pytest
import typst
from bs4 import BeautifulSoup
from werkzeug.serving import make_server

from grader.grading import sheet_marks
from grader.web import jobs
from tests.courses import (
    INES,
    NOOR,
    OLGA,
    TAN1,
    TAN2,
    WEI,
    Course,
    snapshot,
    write_files,
    write_table,
)
from tests.web.staff import app_for, signed_in

HW = "/staff/assignments/hw"
WRITTEN = Path(__file__).parent.parent / "authoring/own/interpretation.toml"
SCRIPT = "<script>alert(1)</script>"
SCAN = "#set page(width: 8cm, height: 5cm)\n#circle(fill: red)\n#pagebreak()\n#square()"


@pytest.fixture
def course(grader):
    course = Course(grader)
    files = {
        "i_mora.txt": course.text(INES, slope=f"1 or 2 {SCRIPT}"),
        "osorok.txt": course.text(OLGA, r="3 or 4"),
        "wzhao.txt": course.text(WEI, intercept="999"),
        "ktan1.pdf": typst.compile(SCAN.encode()),
        "ktan2.png": f'<svg xmlns="http://www.w3.org/2000/svg">{SCRIPT}</svg>',
        "scan.txt": "slope = 1",
    }
    course.grade(write_files("in", files))
    course.app = app_for(Path("hw").resolve())
    return course


@pytest.fixture
def written(grader):
    course = Course(grader, sources=[WRITTEN])
    rows = [(each.login, "", "", f"It rises. {SCRIPT}") for each in (INES, WEI, NOOR)]
    course.grade(write_table("in.csv", [("student", "slope", "intercept", "why"), *rows]))
    course.app = app_for(Path("hw").resolve())
    return course


def item_of(course, member):
    reviews = course.grade("--dry-run").reviews
    return next(f"{HW}/review/items/{e['id']}" for e in reviews if e["students"] == [member.login])


def soup(reply):
    assert reply.status_code == 200
    assert SCRIPT not in reply.text
    return BeautifulSoup(reply.text, "html.parser")


def press(client, page, words, **typed):
    """Send the form of the button that has these words, as a browser would."""
    button = next(each for each in page("button") if words in each.get_text())
    form, fields = button.find_parent("form"), {}
    for box in form("input"):
        if box["type"] != "checkbox" or box.has_attr("checked"):
            fields.setdefault(box["name"], []).append(box.get("value", ""))
    if button.has_attr("name"):
        fields[button["name"]] = button["value"]
    return soup(client.post(form["action"], data=fields | typed, follow_redirects=True))


def scores(course):
    return course.grade("--dry-run").scores


@pytest.mark.parametrize("role", ["instructor", "assistant"])
def test_a_button_does_what_it_says_and_can_be_undone(course, role):
    client = signed_in(course.app, role, "Sam")
    after = press(client, soup(client.get(item_of(course, INES))), "Give it no credit: 4 of 5")
    assert scores(course)[INES] == 4
    assert "written before the latest change" in after.text
    assert "Sam" in soup(client.get(f"{HW}/history/")).main.text
    press(client, after, "Undo")
    assert scores(course)[INES] == "?"


def test_like_items_are_settled_together(course):
    client = signed_in(course.app)
    press(client, soup(client.get(f"{HW}/review/kinds/unreadable_answer")), "for each one ticked")
    assert (scores(course)[INES], scores(course)[OLGA]) == (4, 4)


def test_a_doubt_about_a_whole_file_is_the_instructors_to_settle(course):
    rows = [("student", "mean_x"), (NOOR.login, course.answers(NOOR)["mean_x"])]
    course.grade(write_table("partial.csv", rows))
    url = item_of(course, NOOR)
    assert "Only the instructor" in signed_in(course.app, "assistant").get(url).text
    client = signed_in(course.app)
    press(client, soup(client.get(url)), "Give no credit")
    assert scores(course)[NOOR] == 1


def test_the_live_report_links_to_work_and_states_effects(course):
    page = soup(signed_in(course.app).get(f"{HW}/report"))
    assert page.find("a", href=f"{HW}/students/wzhao")
    assert "Give it no credit: 4 of 5" in page.text


def test_the_second_person_to_settle_an_item_is_told(course):
    one, other = signed_in(course.app), signed_in(course.app, "assistant")
    pages = [soup(each.get(item_of(course, INES))) for each in (one, other)]
    press(one, pages[0], "Say what was meant", **{"answer:slope": course.answers(INES)["slope"]})
    assert "may have been settled" in press(other, pages[1], "no credit").text
    assert scores(course)[INES] == 5


def test_a_pdf_is_shown_as_pictures_and_typed_in(course):
    client = signed_in(course.app, "assistant")
    page = soup(client.get(item_of(course, TAN1)))
    first, _ = (client.get(each["src"]) for each in page.main("img"))
    assert first.mimetype == "image/png"
    pixels = zlib.decompress(first.data[first.data.index(b"IDAT") + 4 :])
    assert b"\xff\x41\x36" * 50 in pixels  # the red circle
    press(client, page, "Mark these", **{f"answer:{k}": v for k, v in course.answers(TAN1).items()})
    assert scores(course)[TAN1] == 5


def test_a_file_that_could_run_is_only_ever_a_download(course):
    client = signed_in(course.app)
    page = soup(client.get(item_of(course, TAN2)))
    assert not page.main("img")
    url = next(each["href"] for each in page("a") if "Download" in each.text)
    assert client.get(f"{url}/1").status_code == 404
    reply = client.get(url)
    assert reply.mimetype == "application/octet-stream"
    assert reply.headers["Content-Disposition"].startswith("attachment")
    assert reply.headers["X-Content-Type-Options"] == "nosniff"
    assert reply.headers["Content-Security-Policy"].endswith("sandbox")


def test_a_large_photo_is_kept_and_typed_by_its_content(course):
    photo = b"\xff\xd8\xff\xe0" + bytes(range(256)) * 4000
    course.grade(write_files("more", {"nhadid.gif": photo}))
    client = signed_in(course.app)
    reply = client.get(soup(client.get(item_of(course, NOOR))).main.img["src"])
    assert (reply.mimetype, reply.data) == ("image/jpeg", photo)


def test_the_class_is_searched_and_sorted(course):
    client = signed_in(course.app)

    def names(query):
        return [
            each.text for each in soup(client.get(f"{HW}/students/?{query}")).select("tbody th")
        ]

    assert names("q=ines+davila") == [INES.name]
    assert names("q=004504") == names("status=Graded") == [WEI.name]
    assert names("sort=-score&q=example.edu")[-1] in (NOOR.name, TAN1.name)
    assert names("sort=id") == names("sort=-id")[::-1]


def test_looking_at_work_records_nothing(course):
    client, urls = signed_in(course.app), [item_of(course, INES), item_of(course, TAN1)]
    before = snapshot()
    for url in (*urls, f"{HW}/students/wzhao", f"{HW}/students/wzhao/feedback"):
        soup(client.get(url))
    assert snapshot() == before


def test_a_students_page_makes_every_decision(course):
    client, url = signed_in(course.app), f"{HW}/students/wzhao"
    page = press(client, soup(client.get(url)), "Save question 5", points="0.25", comment=SCRIPT)
    assert scores(course)[WEI] == 4.25
    page = press(client, page, "Save the comment", comment="See me.")
    assert "See me." in client.get(f"{url}/feedback").text
    page = press(client, page, "Save the extension", day="2999-02-03")
    page = press(client, page, "Save the attempts", attempts="4")
    assert "due Sun 3 Feb 2999, 23:59" in page.text and "1 of 4" in page.text
    assert "out of 5" in press(client, page, "Save the score", score="7").find(role="alert").text
    course.run("release", "hw")
    page = press(client, soup(client.get(url)), "Reopen")
    assert "Reopen for them" not in page.text
    assert "Stop excusing" in press(client, page, "Excuse them").text


def test_who_was_late_can_be_said_on_their_page_or_by_command(course):
    course.set("due = 2999-01-01 12:00:00Z", "late.per_day = 0.1")
    client = signed_in(course.app)
    page = soup(client.get(f"{HW}/students/wzhao"))
    page = press(client, page, "Save the days late", days_late="2")
    assert scores(course)[WEI] == 3
    assert press(client, page, "Save the days late", days_late="1.5").find(role="alert")
    for days, score in (("1", 3.5), ("none", 4)):
        course.run("decide", "late", "hw", WEI.login, days)
        assert scores(course)[WEI] == score


def test_a_mark_is_refused_if_the_answer_has_changed_meanwhile(course):
    client = signed_in(course.app)
    page = soup(client.get(f"{HW}/students/wzhao"))
    assert "has changed" in press(client, page, "Save question 5", points="1", answer="998").text
    assert scores(course)[WEI] == 4


def test_an_assistant_cannot_reach_a_rule_through_a_review_item_or_an_undo(course):
    course.run("decide", "rule", "hw", "attempts", 3)
    work = {"nhadid.txt": course.text(NOOR), "nhadid.jpg": b"\xff\xd8\xff\xe0\0"}
    (item,) = [
        e
        for e in course.grade(write_files("more", work)).reviews
        if not e["students"] and e["kind"] == "unreadable_file"
    ]
    client, before = signed_in(course.app, "assistant"), snapshot()
    before.pop(Path("hw/course.db"))
    assert "Only the instructor" in client.get(f"{HW}/review/items/{item['id']}").text
    assert "Excuse" not in client.get(f"{HW}/students/nhadid").text
    assert client.submit(f"{HW}/review/", item=item["id"], action="ignore-all").status_code == 403
    assert client.submit(f"{HW}/history/1/undo").status_code == 403
    assert before.items() <= snapshot().items()


def test_a_form_leads_nowhere_else(course):
    client = signed_in(course.app)
    form = {"csrf_token": client.csrf_token(), "back": "//elsewhere.example/"}
    assert client.post(f"{HW}/review/", data=form).location == f"{HW}/review/"


def test_an_attempt_is_marked_once_until_a_rule_changes(course, monkeypatch):
    item_of_ines = item_of(course, INES)
    client, marked, real = signed_in(course.app), [], sheet_marks.mark_problem
    client.get(f"{HW}/students/")
    monkeypatch.setattr(sheet_marks, "mark_problem", lambda *work: marked.append(1) or real(*work))
    press(client, soup(client.get(item_of_ines)), "no credit")
    assert "4 / 5" in soup(client.get(f"{HW}/students/?q=wzhao")).text
    assert not marked
    course.set("weights.slope = 3")
    assert "6 / 7" in soup(client.get(f"{HW}/students/?q=wzhao")).text
    assert marked


def test_a_long_first_marking_shows_progress_and_ends(course, monkeypatch):
    monkeypatch.setattr(jobs, "SECONDS_TO_MARK", 0)
    client = signed_in(course.app)
    replies = [client.get(f"{HW}/students/") for _ in range(7)]
    assert "<progress" in replies[0].text and "Refresh" in replies[0].headers
    assert WEI.name in replies[-1].text


@pytest.fixture
def visit(page):
    """Serves an app on loopback, and opens its pages as a signed-in instructor."""
    servers = []

    def start(app):
        servers.append(server := make_server("127.0.0.1", 0, app, threaded=True))
        Thread(target=server.serve_forever, daemon=True).start()
        root = f"http://127.0.0.1:{server.port}"
        page.goto(f"{root}/staff/sign-in/{signed_in(app).link.token}")
        return lambda url: page.goto(root + url)

    yield start
    for server in servers:
        server.shutdown()


def test_the_pages_are_accessible_on_a_phone(course, visit, page, assert_accessible):
    course.run("decide", "mark", "hw", "wzhao", "intercept", 0.5, "--comment", "Close.")
    reviews = json.loads(course.run("review", "hw", "--json").stdout)["needs_review"]
    items = {each["kind"]: f"review/items/{each['id']}" for each in reversed(reviews)}
    go_to = visit(course.app)
    pages = "review/ review/kinds/unreadable_answer students/ students/wzhao history/?decided=1"
    for url in (*pages.split(), *items.values()):
        assert go_to(f"{HW}/{url}").ok
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert_accessible(page)


def test_a_scan_is_typed_in_by_keyboard(course, visit, page):
    visit(course.app)(item_of(course, TAN1))
    page.wait_for_selector("#answer-1:focus")
    for text in course.answers(TAN1).values():
        page.keyboard.type(text)
        page.keyboard.press("Tab")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert scores(course)[TAN1] == 5


def test_written_answers_are_marked_by_keyboard(written, visit, page, assert_accessible):
    visit(written.app)(f"{HW}/written/why")
    assert_accessible(page)
    for keys in ("a", "2cSay 1 more.", ""):
        page.wait_for_selector("[name=met]:focus")
        page.keyboard.type(keys)
        with page.expect_navigation():
            page.keyboard.press("Enter")
    assert "3 of 3 marked" in page.inner_text("main")
    assert_accessible(page)
    marks = written.grade()
    assert marks.scores == {INES: 2, WEI: 1, NOOR: 0}
    assert "Say 1 more." in marks.students[WEI]["problems"][0]["stages"]["why"]["feedback"]


def test_written_answers_are_marked_by_command(written):
    written.run("decide", "mark", "hw", "i_mora", "why", "--met", "1,2")
    written.run("decide", "mark", "hw", "wzhao", "why", 1.5)
    written.run("settle", "hw", "written_answer", "points", 0.5)
    assert written.grade().scores == {INES: 2, WEI: 1.5, NOOR: 0.5}
    assert SCRIPT not in signed_in(written.app).get(f"{HW}/written/why").text


def test_the_overview_counts_no_unmarked_answer_as_wrong(written):
    def bar():
        return soup(client.get(f"{HW}/")).select(".bars dd")[1].text

    client = signed_in(written.app)
    assert bar() == "To mark"
    written.run("decide", "mark", "hw", "i_mora", "why", "--met", "1")
    assert bar() == "50%"
