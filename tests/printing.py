"""What the tests of `generate` and its formats share."""

import csv
from pathlib import Path

from pypdf import PdfReader

EXERCISE = """
title = "Rain and umbrellas"
story = '''{story}'''
ask = ["r", "slope", "intercept"]
x = {{ name = "rain", label = '''{label}''', unit = "mm", units = "mm" }}
y = {{ name = "sold", label = "umbrella sales" }}
data = {{ x = [1, 2, 4, 7, 11], y = [3, 8, 6, 15, 18] }}
"""
# Unassigned in Unicode, so in no font.
NO_FONT = "\u0378"


def write_exercise(story="A shop counted its sales.", label="rainfall"):
    Path("rain.toml").write_text(EXERCISE.format(story=story, label=label), encoding="utf-8")
    return "rain.toml"


def write_roster(*rows, header=("id", "name")):
    with Path("roster.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return "roster.csv"


def pdf_pages(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def contents(folder, pattern="**/*"):
    """Every file's bytes, by its place in the folder."""
    found = (path for path in Path(folder).glob(pattern) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}
