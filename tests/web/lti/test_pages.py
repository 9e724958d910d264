"""The pages, in a browser as wide as a phone."""

from dataclasses import replace
from urllib.parse import urlsplit

from tests.web.lti.conftest import ADA, SAM, TESS
from tests.web.lti.platforms import User
from tests.web.lti.test_launches import administrators_form, invitation


def test_every_page_is_accessible(lti, page, assert_accessible):
    lti.allow(staff_role="assistant")
    lti.lms.enter(ADA, 3)
    lti.hand_in(ADA)
    lti.sender.send_round()
    client, asked = (
        lti.app.test_client(use_cookies=False),
        {"iss": lti.lms.issuer, "login_hint": "1"},
    )
    replies = [
        lti.launch(replace(SAM, fixed_id="unknown")),
        lti.launch(User("20", "Nia <b>Novak</b>", "nnovak")),
        lti.match(ADA, "s3"),
        lti.launch(TESS),
        lti.launch(TESS, choosing=True),
        lti.launch(TESS, context="8"),
        client.post("/lti/login", data=asked, follow_redirects=True),
        client.get(invitation(lti), query_string=administrators_form(lti)),
        lti.instructor.get("/staff/lms/"),
        lti.instructor.get(lti.course_url()),
    ]

    def serve(route):
        path = urlsplit(route.request.url).path
        with replies[int(path[1:])] if path[1:].isdigit() else client.get(path) as reply:
            route.fulfill(body=reply.data, content_type=reply.content_type)

    page.route("**/*", serve)
    for number in range(len(replies)):
        page.goto(f"http://localhost/{number}")
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.locator("main b").count() == 0
        assert_accessible(page)
