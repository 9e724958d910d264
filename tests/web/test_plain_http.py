"""Secret links for plain HTTP are never given out in silence."""

import pytest

from grader.web.student.links import write_links
from tests.web.staff import app_for, signed_in
from tests.web.terms import Term

WARNING = "Without HTTPS"
ADDRESSES = pytest.mark.parametrize(
    ("url", "exposed"),
    [
        ("http://stats.example.edu", True),
        ("HTTP://localhost.example.edu/stats", True),
        ("https://stats.example.edu", False),
        ("http://localhost:8000", False),
    ],
)


@pytest.fixture
def stats(tmp_path):
    term = Term(tmp_path)
    term.add("hw1")
    return term.path


@ADDRESSES
def test_the_commands_warn(grader, stats, url, exposed):
    for command in (
        ("links", stats, "--url", url),
        ("links", stats),
        ("links", stats, "--reissue", "s1"),
        ("serve", stats, "--reissue", "s1"),
        ("serve", stats / "hw1", "--reissue", "s1", "--url", url),
        ("staff", stats, "--add", "Sam", "--url", url),
    ):
        assert (WARNING in grader(*command).stderr) == exposed, command


@ADDRESSES
def test_the_pages_warn(grader, stats, url, exposed):
    grader("links", stats, "--url", url)
    write_links(stats / "hw1", url)
    client = signed_in(app_for(stats))
    client.application.extensions["site"].url = url
    for page in ("student-links/", "team/", "assignments/hw1/hand-out/"):
        reply = client.get(f"/staff/{page}")
        assert (reply.status_code, WARNING in reply.text) == (200, exposed), page
