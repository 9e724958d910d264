"""`grader settle`."""

from collections.abc import Sequence
from pathlib import Path

import click

from grader.cli.decision_steps import decision_options, make
from grader.cli.options import folder_argument
from grader.errors import InstructorError
from grader.grading.deciding import settling
from grader.grading.deciding.decisions import Decider
from grader.grading.marked_class import marked_class
from grader.grading.review.lms_marks import review_list


# An answer may be negative, which would pass for an option.
@click.command(context_settings={"ignore_unknown_options": True})
@folder_argument
@click.argument("words", metavar="ITEM... ACTION [VALUE]", nargs=-1, required=True)
@decision_options
def settle(folder: Path, words: tuple[str, ...], by: Decider, no_grade: bool) -> None:
    """Settle review items by an action that `grader review` lists.

    An ITEM is an id, or a kind such as draft, which stands for all such items. Where answers to
    several questions are wanted, give each as QUESTION=ANSWER.
    """
    if options := [word for word in words if word.startswith("--")]:
        raise click.NoSuchOption(options[0])
    with marked_class(folder) as marked:
        reviews = review_list(marked)
    actions = settling.items_called(words[:1], reviews)[0].named_actions
    at = next((at for at, word in enumerate(words) if word in actions), None)
    if at is None:
        raise InstructorError(f"after the items, give one of these actions: {', '.join(actions)}")
    items, action = settling.items_called(words[:at], reviews), words[at]
    typed = _typed(words[at + 1 :], settling.questions_asked(actions[action]))
    make(folder, settling.settle(items, action, typed), by, no_grade)


def _typed(words: Sequence[str], questions: Sequence[str]) -> str | dict[str, str]:
    """One answer may hold an equals sign of its own, as an equation does."""
    pairs = [word.partition("=") for word in words]
    labelled = questions and pairs and all(equals for _, equals, _ in pairs)
    if labelled and (len(questions) > 1 or pairs[0][0].strip() in questions):
        return {label.strip(): text for label, _, text in pairs}
    return " ".join(words)
