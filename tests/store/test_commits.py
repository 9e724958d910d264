from functools import partial

import pytest

from grader.authoring.assignment import Assignment
from grader.store.commits import SharedCommits
from grader.store.database import create_database, open_database
from grader.store.notes import Notes

NOTES = Notes("test", int)


def test_a_failed_commit_writes_nothing_and_the_next_goes_through(tmp_path):
    with create_database(tmp_path / "a.db", Assignment(title="", exercises=()), "1"):
        commits = SharedCommits(partial(open_database, tmp_path / "a.db"))

    def fail(database):
        NOTES.save(database, {"lost": 1})
        raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        commits.run(fail)
    commits.run(lambda database: NOTES.save(database, {"kept": 2}))
    assert commits.run(NOTES.all) == {"kept": 2}
