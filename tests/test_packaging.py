"""An installed copy has its templates and exercises, and runs away from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


def from_a_wheel(scratch):
    # Built from a copy, since a build leaves files beside its source.
    shutil.copytree(ROOT, scratch / "copy", ignore=shutil.ignore_patterns(".*", "tests", "build"))
    subprocess.run([*PIP, "wheel", *OFFLINE, "-w", scratch, scratch / "copy"], check=True)
    return next(scratch.glob("*.whl"))


def from_a_git_url(scratch):
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("this copy is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [from_a_wheel, from_a_git_url])
def test_the_demo_runs_from_an_installed_copy(source, tmp_path):
    site = tmp_path / "site"
    subprocess.run([*PIP, "install", *OFFLINE, "--target", site, source(tmp_path)], check=True)
    script = (
        "import grader.cli, grader.exercises, grader.templates, sys\n"
        "for package in grader, grader.exercises, grader.templates:\n"
        "    assert package.__file__.startswith(sys.argv[1]), package.__file__\n"
        "grader.cli.cli(['demo'])"
    )
    environment = os.environ | {"PYTHONPATH": str(site), "PYTHONUTF8": "1"}
    subprocess.run([sys.executable, "-c", script, site], cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "grader-demo/results/report.html").is_file()
