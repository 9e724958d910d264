"""`grader key`."""

from pathlib import Path
from typing import Any

import click

from grader.cli.options import folder_argument, json_option
from grader.cli.output import print_json_list
from grader.issuing.keys import class_key


@click.command()
@folder_argument
@json_option
def key(folder: Path, as_json: bool) -> None:
    """Show each student's sheet code, data and exact answers."""
    entries = class_key(folder)
    if as_json:
        print_json_list("students", entries)
        return
    for student in entries:
        lines = ["  ".join(filter(None, (student["id"], student["name"], student["code"])))]
        for problem in student["problems"]:
            lines.append(f"  {problem['exercise']}")
            lines += (f"    {v}: {' '.join(map(str, problem[v]))}" for v in "xy")
            lines += (f"    {name}: {value}" for name, value in problem.get("given", {}).items())
            lines += (f"    {stage} = {_shown(a)}" for stage, a in problem["answers"].items())
        click.echo("\n".join(lines) + "\n")


def _shown(answer: dict[str, Any]) -> str:
    exact, value = answer["exact"], answer["value"]
    if "rubric" in answer:
        return "; ".join(f"{line} ({points:g})" for line, points in answer["rubric"].items())
    if isinstance(value, str):
        return f"{exact}  {answer.get('text', '')}".rstrip()
    if "." in exact and value % 1:
        return f"{value:.7g}"  # a p-value and its like have no exact form, only forty digits
    return str(exact) if value % 1 == 0 else f"{exact} ≈ {value:.7g}"
