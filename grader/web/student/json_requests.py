"""Whether a request comes from `grader submit`, or from a browser."""

from flask import request


def wants_json() -> bool:
    return request.is_json or request.accept_mimetypes.best == "application/json"
