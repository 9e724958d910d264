"""Where each LMS's LTI messages mean more, or less, than the standard says."""

from collections.abc import Mapping
from typing import Any, NamedTuple

# Where Canvas is to offer our assignments. Moodle ignores these.
DEEP_LINKING_PLACEMENTS = ["assignment_selection", "link_selection"]


class LtiDialect(NamedTuple):
    """One product's habits. The defaults assume nothing."""

    # Whether a person's ID number is beyond their own reach.
    vouches_for_id_number: bool = False
    # Where a launch, and a row of the class list, give the person's username.
    username_paths: tuple[tuple[str, ...], ...] = ()
    # Whether a result with no score may stand for a comment, which a score of ours would erase.
    hides_lone_comments: bool = False
    # Whether its class list calls a learner a teacher who cannot edit, though a launch does not.
    lists_tutors_as_learners: bool = False
    # The claim by which a score says whether it is a new submission, which could be a late one.
    submission_claim: str = ""
    # The variable that a launch fills with the student's own due date. Moodle's tools have none.
    due_variable: str = ""

    def username(self, message: Mapping[str, Any]) -> str:
        for path in self.username_paths:
            value: object = message
            for step in path:
                value = value.get(step) if isinstance(value, Mapping) else None
            if isinstance(value, str):
                return value
        return ""

    def score_claims(self, new_submission: bool) -> dict[str, Any]:
        claim = self.submission_claim
        return {claim: {"new_submission": new_submission}} if claim else {}


_DIALECTS = {
    # Unless a site locks the field, Moodle's users can edit their own ID number.
    "moodle": LtiDialect(
        username_paths=(
            ("https://purl.imsglobal.org/spec/lti/claim/ext", "user_username"),
            ("ext_user_username",),
        ),
        hides_lone_comments=True,
        lists_tutors_as_learners=True,
    ),
    "canvas": LtiDialect(
        vouches_for_id_number=True,
        submission_claim="https://canvas.instructure.com/lti/submission",
        due_variable="$Canvas.assignment.dueAt.iso8601",
    ),
}


def dialect_of(product: str) -> LtiDialect:
    """`product` is the product family code that a launch gives."""
    return _DIALECTS.get(product.lower(), LtiDialect())
