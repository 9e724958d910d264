"""An instructor's own wording and templates."""

from pathlib import Path

import pytest


def generate(grader, files, status=0):
    Path("mine").mkdir()
    for name, text in files.items():
        Path("mine", name).write_text(text, encoding="utf-8")
    arguments = ("study-hours", "--students", 1, "--out", "hw", "--templates", "mine")
    return grader("generate", *arguments, status=status)


def page(kind):
    return Path("hw", kind, "s0001.html").read_text(encoding="utf-8")


def test_wording_can_be_translated_and_stays_text(grader):
    generate(grader, {"wording.toml": 'stages.r.ask = "Berechne {$r} für <b>{x}</b> {{ 1 }}"'})
    assert "für &lt;b&gt;study time&lt;/b&gt; {{ 1 }}" in page("sheets")


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ('\n[sheet]\ntabel = "Daten"', "line 3, sheet.tabel: no such entry as 'sheet.tabel'; did"),
        ('sheet.hand_in = "{cod}"', "did you mean 'code'?"),
        ('sheet.hand_in = "{$slop}"', "did you mean '$slope'?"),
    ],
)
def test_a_slip_in_the_wording_is_placed(grader, entry, message):
    assert message in generate(grader, {"wording.toml": entry}, status=1).stderr
    assert not Path("hw").exists()


def test_a_template_overrides_ours(grader):
    generate(grader, {"document.html": "<p>Ours: {{ document.title }}</p>"})
    assert page("solutions").startswith("<p>Ours: ")


@pytest.mark.parametrize("code", ["say.__self__.entries", "document.__class__.__mro__", "nothing"])
def test_a_template_runs_in_the_sandbox(grader, code):
    result = generate(grader, {"document.html": f"\n{{{{ {code} }}}}"}, status=1)
    assert "document.html, line 2" in result.stderr
    assert not Path("hw").exists()
