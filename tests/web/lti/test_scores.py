"""Marks on their way to the gradebook, with a failure at each step."""

import re
import time
from datetime import UTC, datetime, timedelta

import pytest
from werkzeug.wrappers import Response

from grader.folder import open_folder
from grader.grading.class_marks import mark_class
from grader.store.outbox import waiting_scores
from grader.web.lti import platforms, scores
from tests.servers import right_answers
from tests.web.lti.conftest import ADA, SAM, TESS, action_of, on_both, on_canvas
from tests.web.lti.platforms import AGS, CORE, DEEP, SUBMISSION, User

WRONG = {"r": "0.01"}


def waiting(lti):
    with open_folder(lti.path / "hw") as folder:
        return waiting_scores(folder.database)


def a_moment_later(lti):
    for cell in lti.lms.cells.values():
        cell.modified -= timedelta(seconds=2)
    lti.sender.send_round()


@on_both
def test_each_final_mark_goes_out_once(lti):
    first, sams = lti.hand_in(ADA, **WRONG), lti.hand_in(SAM)
    for _ in range(2):
        lti.sender.send_round()
        lti.restart()
    assert (lti.lms.share(ADA), lti.lms.share(SAM)) == (first, sams) and first < sams
    assert len(lti.lms.scores) == 2 and lti.lms.count("token") == 1
    better = lti.hand_in(ADA)
    a_moment_later(lti)
    assert lti.lms.share(ADA) == better and len(lti.lms.scores) == 3
    assert "2 in the gradebook" in lti.course_page()


@pytest.mark.parametrize("ruling", ["excused", "dropped"])
def test_missing_work_and_work_that_does_not_count_get_no_score(lti, ruling):
    lti.launch(SAM)
    lti.hand_in(ADA)
    lti.set(f"students.s1.{ruling} = true")
    lti.sender.send_round()
    assert lti.lms.count("scores") == 0 and waiting(lti) == [] and not lti.sender.faults


def test_a_mark_under_review_stays_here_and_a_new_rule_lowers_none_unasked(lti):
    sent = lti.hand_in(ADA)
    lti.sender.send_round()
    lti.hand_in(SAM)
    lti.lms.fail("scores", Response(status=503))
    lti.sender.send_round()
    assert len(waiting(lti)) == 1
    late = "due = 2020-01-01 00:00:00Z", "late = { per_day = 0.1, most = 0.2 }"
    lti.set(*late)
    a_moment_later(lti)
    with open_folder(lti.path / "hw") as folder:
        assert [each.kind for each in mark_class(folder).reviews] == ["lowered"] * 2
    assert (lti.lms.share(ADA), lti.lms.share(SAM), waiting(lti)) == (sent, None, [])
    assert "until you settle it: <bdi>Ada Abara (s1)" in lti.course_page()
    lti.set(*late, "lower_uploaded_marks = true")
    a_moment_later(lti)
    assert lti.lms.share(ADA) == lti.lms.share(SAM) == pytest.approx(sent - 0.2, abs=1e-3)


@on_both
@pytest.mark.parametrize("failure", [None, "results", "scores"])
def test_our_mark_is_cleared_once_its_work_does_not_count_and_a_persons_stays(lti, failure):
    sent = lti.hand_in(ADA)
    lti.hand_in(SAM)
    lti.sender.send_round()
    lti.lms.enter(SAM, 3)
    lti.set("students.s1.excused = true", "students.s2.excused = true")
    if failure:
        lti.lms.fail(failure, Response(status=503))
        a_moment_later(lti)
        assert "To clear" in lti.course_page()
    for _ in range(2):
        a_moment_later(lti)
    assert (lti.lms.cells["7-1", ADA.id].score, lti.lms.share(SAM)) == (None, 0.15)
    assert len(lti.lms.scores) == 3 and "0 in the gradebook" in lti.course_page()
    lti.set("# Nobody is excused after all.")
    a_moment_later(lti)
    assert (lti.lms.share(ADA), lti.lms.share(SAM)) == (sent, 0.15)


def test_nothing_goes_while_the_settings_cannot_be_read(lti):
    lti.hand_in(ADA)
    for settings in ("due = soon", ""):
        lti.set(settings)
        lti.sender.send_round()
        assert "No marks can be sent" in lti.course_page() and lti.lms.scores == []


@on_both
@pytest.mark.parametrize("sent_before", [False, True])
def test_a_persons_mark_is_kept_until_the_instructor_says_to_replace_it(lti, sent_before):
    if sent_before:
        lti.hand_in(ADA, **WRONG)
        lti.sender.send_round()
    lti.lms.enter(ADA, 3, "See me")
    ours = lti.hand_in(ADA)
    lti.sender.send_round()
    lti.about_scores("retry")
    lti.sender.send_round()
    assert lti.lms.share(ADA) == 0.15 and "Someone has entered a mark" in lti.course_page()
    assert "1 mark stuck" in lti.instructor.get("/staff/lms/").text
    # The yes is to the mark that was shown, and not to one that is entered afterwards.
    lti.about_scores("replace", student="s1")
    lti.lms.enter(ADA, 4, "See me")
    lti.sender.send_round()
    assert lti.lms.share(ADA) == 0.2
    lti.about_scores("replace", student="s1")
    lti.sender.send_round()
    assert lti.lms.share(ADA) == ours and lti.lms.cells["7-1", ADA.id].comment == "See me"


def test_a_persons_small_change_to_our_mark_is_kept_too(lti):
    first = lti.hand_in(ADA, **WRONG)
    lti.sender.send_round()
    lti.lms.enter(ADA, first * 20 + 0.05)
    lti.hand_in(ADA)
    lti.sender.send_round()
    assert len(lti.lms.scores) == 1


def test_a_comment_that_moodle_does_not_show_is_not_erased(lti):
    lti.lms.enter(ADA, None, "Has a doctor's note")
    lti.hand_in(ADA)
    lti.sender.send_round()
    assert lti.lms.scores == [] and "left a comment" in lti.course_page()


def test_a_locked_mark_is_not_called_sent(lti):
    lti.lms.enter(ADA, 3, locked=True)
    lti.hand_in(ADA)
    lti.sender.send_round()
    lti.about_scores("replace", student="s1")
    lti.sender.send_round()
    assert "locked or overridden" in lti.course_page() and len(waiting(lti)) == 1


@on_both
@pytest.mark.parametrize(
    ("step", "skip"), [("token", 0), ("results", 0), ("scores", 0), ("results", 1)]
)
def test_a_score_waits_through_any_failure_and_is_taken_once(lti, step, skip, monkeypatch):
    share = lti.hand_in(ADA)
    faults = [Response(status=503), Response(status=429), Response("<p>"), "dropped", "lost"]
    for fault in faults + ["cut", "trickling"] * (step == "token" or skip):
        # Each round starts from an empty gradebook, and with no token.
        lti.lms.cells.clear()
        lti.lms.scores.clear()
        lti.restart()
        lti.lms.fail(step, fault, skip=skip)
        with monkeypatch.context() as patch:
            patch.setattr(platforms, "SECONDS_FOR_A_REPLY", 1 if fault == "trickling" else 20)
            lti.sender.send_round()
        (stuck,) = waiting(lti)
        assert stuck.error.startswith(lti.lms.host) and "1 stuck" in lti.course_page(), fault
    a_moment_later(lti)
    assert (lti.lms.share(ADA), len(lti.lms.scores), waiting(lti)) == (share, 1, [])


def test_a_score_whose_reply_was_lost_is_not_taken_for_a_persons(lti):
    lti.hand_in(ADA, **WRONG)
    lti.lms.fail("scores", "lost")
    lti.sender.send_round()
    better = lti.hand_in(ADA)
    a_moment_later(lti)
    assert lti.lms.share(ADA) == better


@on_both
def test_a_score_that_is_refused_as_too_early_goes_again(lti):
    lti.hand_in(ADA, **WRONG)
    lti.sender.send_round()
    better, cell = lti.hand_in(ADA), lti.lms.cells["7-1", ADA.id]
    cell.modified = datetime.now(UTC) + timedelta(minutes=1)
    lti.sender.send_round()
    assert lti.lms.share(ADA) < better and "it refused" in waiting(lti)[0].error
    cell.modified -= timedelta(minutes=2)
    lti.sender.send_round()
    assert lti.lms.share(ADA) == better


@on_both
def test_one_refused_student_holds_up_nobody(lti):
    lti.hand_in(ADA)
    share = lti.hand_in(SAM)
    lti.lms.members.remove(ADA)
    lti.sender.send_round()
    assert lti.lms.share(SAM) == share and "may not be a student" in lti.course_page()


def test_each_failure_doubles_the_pause_and_an_outage_is_asked_about_once(lti, monkeypatch):
    monkeypatch.setattr(scores, "FIRST_PAUSE", timedelta(minutes=5))
    lti.hand_in(ADA)
    lti.hand_in(SAM)
    lti.lms.fail("results", Response(status=503))
    lti.sender.send_round()
    lti.sender.send_round()
    assert lti.lms.count("results") == 1 and [each.failures for each in waiting(lti)] == [1, 1]
    stuck = waiting(lti)[0]
    pauses = [
        scores.next_try(scores.replace(stuck, failures=n)) - stuck.failed for n in (1, 2, 3, 9999)
    ]
    assert pauses == [timedelta(minutes=each) for each in (5, 10, 20, 60)]
    lti.about_scores("retry")
    lti.sender.send_round()
    assert waiting(lti) == []


@on_both
def test_an_access_token_is_renewed_when_it_is_refused_or_runs_out(lti):
    lti.hand_in(ADA)
    lti.sender.send_round()
    lti.lms.tokens.clear()
    lti.lms.token_lifetime = 1
    lti.hand_in(SAM)
    lti.sender.send_round()
    # One at first; then, as each is too short to keep, one for each of three requests.
    assert waiting(lti) == [] and lti.lms.count("token") == 4


@on_canvas
def test_two_registrations_of_one_issuer_keep_their_tokens_and_students_apart(lti):
    lti.hand_in(ADA)
    lti.lms.client_id = "client-2"
    lti.register()
    lti.allow("8")
    page = lti.launch(SAM, context="8")
    lti.app.test_client().post(page.request.path, json={"answers": [["slope", "1"]]})
    lti.sender.send_round()
    assert {client for client, _ in lti.lms.tokens.values()} == {"client-1", "client-2"}
    assert set(lti.lms.cells) == {("7-1", ADA.id), ("8-1", SAM.id)}


@on_canvas
@pytest.mark.parametrize("our_penalty", [False, True])
def test_one_side_takes_the_late_penalty(lti, our_penalty):
    if our_penalty:
        lti.set("due = 2020-01-01 00:00:00Z", "late = { per_day = 0.1, most = 0.2 }")
    share, by_then = lti.hand_in(ADA), datetime.now(UTC)
    time.sleep(0.01)
    lti.sender.send_round()
    (sent,) = lti.lms.scores
    assert lti.lms.share(ADA) == share and sent[SUBMISSION] == {"new_submission": not our_penalty}
    if our_penalty:
        assert "submission" not in sent
    else:
        assert datetime.fromisoformat(sent["submission"]["submittedAt"]) <= by_then


def test_nothing_goes_while_sending_is_paused_or_the_course_is_not_allowed(lti):
    share = lti.hand_in(ADA)
    lti.about_scores("pause")
    lti.sender.send_round()
    lti.about_scores("resume")
    lti.allow(stop="yes")
    lti.sender.send_round()
    assert lti.lms.count("token") == 0
    lti.allow()
    lti.sender.send_round()
    assert lti.lms.share(ADA) == share


def test_a_column_that_cannot_be_read_is_not_written(lti):
    lti.hand_in(ADA)
    write_only = {"scope": [f"{AGS}scope/score"], "lineitem": f"{lti.lms.site}/items/7-1"}
    for endpoint, fault in ((write_only, "both read and write"), (None, "no column")):
        lti.launch(TESS, {f"{AGS}claim/endpoint": endpoint})
        lti.sender.send_round()
        assert fault in lti.course_page() and lti.lms.scores == []


def test_a_mark_follows_its_student_to_another_account(lti):
    share, second = lti.hand_in(ADA), User("31", "Ada Abara", "ada2", ADA.email)
    lti.sender.send_round()
    lti.lms.members.append(second)
    lti.fetch_class()
    lti.match(second, "s1", work="keep")
    a_moment_later(lti)
    assert (lti.lms.share(second), lti.lms.share(ADA)) == (share, False)
    for _ in range(2):  # and back, and away again
        for account, other in ((ADA, second), (second, ADA)):
            lti.match(account, "s1", work="keep")
            a_moment_later(lti)
            assert (lti.lms.share(account), lti.lms.share(other)) == (share, False)


@on_both
@pytest.mark.parametrize("own_work", ["none", "final", "under review"])
def test_a_mark_is_taken_back_from_an_account_that_was_matched_wrongly(lti, own_work):
    wrongly, sams = lti.hand_in(ADA, **WRONG), False
    if own_work != "none":
        sams = lti.hand_in(SAM)
    lti.sender.send_round()
    if own_work == "under review":
        lti.set("students.s2.due = 2020-01-01 00:00:00Z", "late = { per_day = 0.1, most = 0.2 }")
    assert lti.lms.share(ADA) == wrongly
    lti.match(ADA, "s2", work="keep")
    a_moment_later(lti)
    assert lti.lms.share(ADA) == (sams if own_work == "final" else False)
    assert not lti.lms.share(SAM) and waiting(lti) == []
    lti.match(ADA, "s1", work="keep")
    a_moment_later(lti)
    assert lti.lms.share(ADA) == wrongly


def test_taking_a_mark_back_waits_through_a_failure_and_spares_a_persons(lti):
    lti.hand_in(ADA)
    lti.hand_in(SAM)
    lti.sender.send_round()
    lti.lms.enter(SAM, 3)
    lti.match(ADA, "s3", work="keep")
    lti.match(SAM, "s3", work="keep")
    lti.lms.fail("scores", Response(status=503))
    a_moment_later(lti)
    assert "The account of Ada Abara" in lti.course_page() and "To clear" in lti.course_page()
    lti.restart()
    a_moment_later(lti)
    assert (lti.lms.share(ADA), lti.lms.share(SAM), waiting(lti)) == (False, 0.15, [])


def test_a_student_who_leaves_keeps_their_mark(lti):
    share = lti.hand_in(ADA)
    lti.sender.send_round()
    lti.lms.members.remove(ADA)
    lti.fetch_class()
    a_moment_later(lti)
    assert (lti.lms.share(ADA), waiting(lti)) == (share, [])


@pytest.mark.parametrize("changes", [WRONG, {}])
def test_a_wrong_accounts_work_is_asked_about_and_costs_the_student_nothing(lti, changes):
    lti.set("attempts = 1")
    real = User("31", "Ada Abara", "ada2", ADA.email)
    lti.lms.members.append(real)
    others = lti.hand_in(ADA)
    lti.sender.send_round()
    lti.launch(real)
    assert "Whose work is this?" in lti.match(real, "s1").text
    assert lti.launch(real).status_code == 409
    lti.match(real, "s1", work="leave-out")
    a_moment_later(lti)
    assert not lti.lms.share(ADA) and not lti.lms.share(real)
    own = lti.hand_in(real, **changes)
    a_moment_later(lti)
    assert lti.lms.share(real) == own > 0 and (own < others) == bool(changes)


@on_canvas
def test_a_penalty_that_is_set_after_canvas_was_told_the_time_waits_for_the_instructor(lti):
    sent = lti.hand_in(ADA)
    lti.sender.send_round()
    late = "due = 2020-01-01 00:00:00Z", "late = { per_day = 0.1, most = 0.2 }"
    lti.set(*late, "lower_uploaded_marks = true")
    penalised = lti.hand_in(SAM)
    a_moment_later(lti)
    lti.about_scores("retry")
    a_moment_later(lti)
    assert (lti.lms.share(ADA), lti.lms.share(SAM)) == (sent, penalised)
    assert "could take its own as well" in lti.course_page() and "Replace it" in lti.course_page()
    lti.about_scores("replace", student="s1")
    a_moment_later(lti)
    assert lti.lms.share(ADA) == pytest.approx(sent - 0.2) and waiting(lti) == []


@on_canvas
def test_an_extension_in_canvas_puts_off_that_students_due_date(lti, grader):
    choose = action_of(lti.launch(TESS, choosing=True))
    page = lti.app.test_client().post(choose, data={"assignment": "hw"})
    message = lti.lms.from_the_tool(re.search(r'value="(ey[^"]+)"', page.text)[1], lti.lms.issuer)
    custom = message[f"{DEEP}content_items"][0]["custom"]
    assert custom["due"] == "$Canvas.assignment.dueAt.iso8601"

    def launch(user, due):
        return lti.launch(user, {f"{CORE}custom": custom | {"due": due}})

    def hand_in(user, due):
        page = launch(user, due)
        answers = right_answers(lti.path / "hw")[lti.sheet_of(page)]
        lti.app.test_client().post(page.request.path, json={"answers": [*answers.items()]})

    # With no date here, the LMS's closes nothing.
    hand_in(SAM, "2019-01-01T00:00:00Z")
    lti.set("due = 2020-01-01 00:00:00Z", "late = { per_day = 0.1, most = 0.2 }")
    launch(SAM, custom["due"])
    hand_in(ADA, "2099-01-01T00:00:00Z")
    lti.sender.send_round()
    assert (lti.lms.share(ADA), lti.lms.share(SAM)) == (1, 0.8)
    assert "Later due dates" in grader("files", lti.path / "hw").output
    launch(ADA, "2020-01-01T00:00:00Z")
    with open_folder(lti.path / "hw") as folder:
        assert [each.kind for each in mark_class(folder).reviews] == ["lowered"]
