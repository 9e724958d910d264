"""Students' own files, for staff to read. Nothing in one can run in their browser."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from flask import Response, abort, current_app, send_file

from grader.errors import DataError
from grader.files.pictures import MOST_PAGES, count_pictures, picture
from grader.folder import DATABASE
from grader.store.database import open_database
from grader.store.records import Submission
from grader.store.submissions import Stored
from grader.store.submitted_files import Original, original_file
from grader.web.access import STAFF, allow
from grader.web.staff.pages import assignment_blueprint, assignment_path

blueprint = assignment_blueprint("originals", "/originals")

_NOTHING_RUNS = "default-src 'none'; frame-ancestors 'none'; sandbox"
_MOST_FILES_SHOWN = 10


class ShownFile(NamedTuple):
    """A submission as a page shows it. `pages` is 0 for a file that can only be downloaded."""

    digest: str
    submission: Submission
    kept: bool
    pages: int
    more_pages: int


def shown_files(parts: Sequence[Stored]) -> list[ShownFile]:
    counts: dict[tuple[Path, str], int] = current_app.extensions.setdefault("page counts", {})
    shown = []
    for place, part in enumerate(parts):
        original, key = _original(part.digest), (assignment_path(), part.digest)
        if original and key not in counts and place < _MOST_FILES_SHOWN:
            counts[key] = count_pictures(original.content)
        pages = counts.get(key, 0)
        more = max(0, pages - MOST_PAGES)
        shown.append(ShownFile(part.digest, part.submission, bool(original), pages - more, more))
    return shown


@blueprint.get("/<digest>")
@allow(*STAFF)
def download(digest: str) -> Response:
    original = _original(digest) or abort(404)
    name = "".join(filter(str.isprintable, PurePosixPath(original.name).name)) or "submission"
    response = send_file(
        BytesIO(original.content), "application/octet-stream", True, name, conditional=False
    )
    response.headers.update({"Content-Security-Policy": _NOTHING_RUNS, "Cache-Control": "no-store"})
    return response


@blueprint.get("/<digest>/<int:page>")
@allow(*STAFF)
def image(digest: str, page: int) -> Response:
    original = _original(digest) or abort(404)
    try:
        content, media_type = picture(original.content, page)
    except DataError:
        abort(404)
    return Response(
        content, mimetype=media_type, headers={"Content-Security-Policy": _NOTHING_RUNS}
    )


def _original(digest: str) -> Original | None:
    with open_database(assignment_path() / DATABASE) as database:
        return original_file(database, digest)
