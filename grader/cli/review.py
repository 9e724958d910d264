"""`grader review`."""

from collections import Counter
from pathlib import Path

import click

from grader.cli.grade import harmless, how_to_settle, review_lines
from grader.cli.options import folder_argument, json_option
from grader.cli.output import print_json
from grader.grading.marked_class import marked_class
from grader.grading.review.lms_marks import review_list
from grader.rendering.json_entries import review_entry


@click.command()
@folder_argument
@json_option
def review(folder: Path, as_json: bool) -> None:
    """List the review items, and the score that each action would give."""
    with marked_class(folder) as marked:
        reviews = list(map(marked.work.with_effects, review_list(marked)))
    if as_json:
        print_json({"needs_review": list(map(review_entry, reviews))})
        return
    if not reviews:
        click.echo("Nothing needs review.")
        return
    for each in reviews:
        click.echo("\n".join(map(harmless, review_lines(each))) + "\n")
    click.echo(how_to_settle(folder))
    kind, count = Counter(each.kind for each in reviews).most_common(1)[0]
    if count > 1:
        click.echo(f"A kind stands for all its items: grader settle {folder} {kind} ACTION")
