"""A stand-in for Canvas's REST API, written from the source of its controllers and serialisers."""

import json
import re
from collections import defaultdict
from functools import partial
from math import ceil

from werkzeug.wrappers import Response

from tests.lms.stand_in import DUE, StandIn

# Canvas does not say how large a page may be.
PAGE_SIZE = 4
_ROUTES = {
    "course": r"GET ",
    "sections": r"GET /sections",
    "people": r"GET /users",
    "late_policy": r"GET /late_policy",
    "assignment": r"GET /assignments/34",
    "submissions": r"GET /assignments/34/submissions",
    "read": r"GET /assignments/34/submissions/(\d+)",
    "post": r"PUT /assignments/34/submissions/(\d+)",
    "ticket": r"POST /assignments/34/submissions/(\d+)/comments/files",
    "download": r"GET /files/(\d+)/download",
    "confirm": r"GET /api/v1/files/(\d+)/create_success",
}


def reply(content, status=200, **headers):
    text = json.dumps(content, default=lambda time: time.strftime("%Y-%m-%dT%H:%M:%SZ"))
    return Response(text, status, headers, mimetype="application/json")


def error(status, message, **headers):
    return reply({"errors": [{"message": message}]}, status, **headers)


class Canvas(StandIn):
    """`settings` are further fields of the assignment, and `fields` of a student's submission."""

    def __init__(self):
        super().__init__()
        self.url = f"{self.site}/courses/12/assignments/34"
        self.settings = {}
        self.fields = defaultdict(dict)
        self.threads = defaultdict(list)
        self.uploads = {}
        # By student: the late policy status, and the seconds late that go with it.
        self.statuses = {}

    def hand_in(self, member, *work, **more):
        super().hand_in(member, *work, **more)
        self.statuses.pop(member, None)

    @property
    def final_scores(self):
        """After the late policy, which takes 3 points a day."""
        return {m: self._submission(self.accounts[m], [])["score"] for m in self.scores}

    def mark_by_hand(self, member, score, comment=None):
        account = self.accounts[member]
        account.score = score
        if comment:
            self._comment(account, comment, [])

    def extend(self, member, until):
        self.accounts[member].due = until

    def answer(self, request):
        asked = f"{request.method} {request.path.removeprefix('/api/v1/courses/12')}"
        for step, pattern in _ROUTES.items():
            if found := re.fullmatch(pattern, asked):
                if request.headers.get("Authorization") != f"Bearer {self.token}":
                    challenge = {"WWW-Authenticate": 'Bearer realm="canvas-lms"'}
                    return step, partial(error, 401, "Invalid access token.", **challenge)
                return step, partial(getattr(self, f"_{step}"), request, *found.groups())
        return "", lambda: error(404, "The specified resource does not exist.")

    def answer_elsewhere(self, request):
        if request.method == "GET":
            return super().answer_elsewhere(request)

        def upload():
            number = len(self.uploads) + 1
            self.uploads[number] = request.form["filename"], request.files["file"].read()
            onward = f"{self.site}/api/v1/files/{number}/create_success?uuid=u"
            return Response(status=303, headers={"Location": onward})

        return "upload", upload

    def _paged(self, request, records):
        page, headers = int(request.args.get("page", 1)), {}
        if page * PAGE_SIZE < len(records):
            query = re.sub(r"&page=\d+", "", request.query_string.decode())
            headers["link"] = f'<{self.site}{request.path}?{query}&page={page + 1}>; rel="next"'
        return reply(records[(page - 1) * PAGE_SIZE : page * PAGE_SIZE], **headers)

    def _course(self, request):
        return reply({"id": 12, "name": "Statistics 1"})

    def _sections(self, request):
        return self._paged(request, [{"id": 1, "name": "A"}, {"id": 2, "name": "B"}])

    def _people(self, request):
        users = [
            {
                "id": account.id,
                "name": member.name,
                "sis_user_id": member.number,
                "login_id": member.login,
                "email": member.email,
                "enrollments": [{"course_section_id": " AB".index(member.section)}],
            }
            for member, account in self.accounts.items()
        ]
        if request.args.getlist("enrollment_type[]") != ["student"]:
            users.append({"id": 7, "name": "A Teacher", "login_id": "teacher"})
        return self._paged(request, users)

    def _late_policy(self, request):
        if not self.late_policy:
            return error(404, "The specified resource does not exist.")
        policy = {"late_submission_deduction_enabled": True, "late_submission_deduction": 30.0}
        return reply({"late_policy": {"id": "1", **policy}})

    def _assignment(self, request):
        found = {"id": 34, "name": "Homework 1", "points_possible": 10.0, "due_at": DUE}
        return reply(found | {"grading_type": "points", "published": True} | self.settings)

    def _submissions(self, request):
        include = request.args.getlist("include[]")
        records = [self._submission(each, include) for each in self.accounts.values()]
        test_student = {"user_id": 999, "submitted_at": DUE, "body": "slope = 1"}
        return self._paged(request, [*records, test_student])

    def _submission(self, account, include):
        versions = [self._version(each) for each in account.work] or [{"submitted_at": None}]
        marked, status = account.score is not None, self.statuses.get(account.member)
        timed = account.work and account.due
        seconds = max(0, (account.work[-1].time - account.due).total_seconds()) if timed else 0
        seconds = status[1] if status and status[0] == "late" else seconds
        late = seconds and (not status or status[0] == "late")
        deduction = 3.0 * ceil(seconds / 86400)
        deducted = min(deduction, account.score) if marked and late and self.late_policy else None
        found = versions[-1] | {
            "user_id": account.id,
            "entered_score": account.score,
            "score": account.score - deducted if deducted else account.score,
            "points_deducted": deducted,
            "grader_id": 7 if marked else None,
            "excused": None,
            "late_policy_status": status and status[0],
            "seconds_late": seconds,
            "cached_due_date": account.due,
        }
        if "submission_history" in include:
            found["submission_history"] = versions
        if "submission_comments" in include:
            found["submission_comments"] = self.threads[account.id]
        return found | self.fields[account.member]

    def _version(self, work):
        kind = "online_upload" if work.files else "online_text_entry"
        version = {"submitted_at": work.time, "submission_type": kind, "body": work.text or None}
        for name, content in work.files.items():
            number = self.keep(content)
            url = f"{self.site}/files/{number}/download?download_frd=1&verifier=secret"
            attachment = {"id": number, "display_name": name, "size": len(content), "url": url}
            version.setdefault("attachments", []).append(attachment)
        return version

    def _download(self, request, number):
        return self.to_file_host(number)

    def _read(self, request, user):
        return reply(self._submission(self.numbered(user), request.args.getlist("include[]")))

    def _ticket(self, request, user):
        fields = {"filename": request.form["name"], "content_type": "text/html"}
        return reply({"upload_url": f"{self.elsewhere.site}/upload", "upload_params": fields})

    def _confirm(self, request, number):
        return reply({"id": int(number), "display_name": self.uploads[int(number)][0]})

    def _post(self, request, user):
        account, form = self.numbered(user), request.form
        account.writes += 1
        if "submission[posted_grade]" in form:
            grade = form["submission[posted_grade]"]
            account.score = float(grade) if grade else None
            self.fields[account.member].clear()
        if status := form.get("submission[late_policy_status]"):
            seconds = int(form.get("submission[seconds_late_override]", 0))
            self.statuses[account.member] = status, seconds
        if "comment[text_comment]" in form:
            numbers = [int(each) for each in form.getlist("comment[file_ids][]")]
            # By now the mark has been saved.
            if not set(numbers) <= set(self.uploads):
                return error(401, "user not authorized to perform that action")
            self._comment(account, form["comment[text_comment]"], numbers)
        return reply(self._submission(account, ["submission_comments"]))

    def _comment(self, account, text, numbers):
        files = [{"id": each, "display_name": self.uploads[each][0]} for each in numbers]
        thread = self.threads[account.id]
        thread.append({"id": len(thread) + 1, "comment": text})
        thread[-1] |= {"attachments": files} if files else {}
        account.comments.append(text)
        account.pages |= dict(self.uploads[each] for each in numbers)
