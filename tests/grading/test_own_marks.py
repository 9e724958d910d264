"""Whose marks are whose, through random terms of regrades, uploads and a teacher's changes."""

import random
import sqlite3

import pytest

from grader.grading.returning.own_marks import MarkToFile, OwnMarks
from grader.grading.returning.upload_signs import CommentSigns
from grader.store.database import Database


def term(seed, uploads, meddles):
    """At each download, each student's cell: whether a teacher left it so, and the verdict."""
    chance, connection = random.Random(seed), sqlite3.connect(":memory:")
    connection.execute("CREATE TABLE notes (kind, key, value)")
    own = OwnMarks(Database(connection), {})
    connection.close()
    lms = dict.fromkeys("abcdef"[: chance.randint(1, 6)], "")
    scores, taken, teachers = {}, {student: [] for student in lms}, set()
    for download in map(str, range(6)):
        own.learn(download, "", lms, CommentSigns(dict.fromkeys(lms, ""), {}, str))
        seen = {student: own.sighting(student, download, "", lms[student]) for student in lms}
        yield from ((student in teachers, seen[student].whose) for student in lms)
        for _ in range(chance.randint(1, 3)):
            scores |= {student: chance.randint(1, 5) for student in lms if chance.random() < 0.4}
            ours = [student for student in scores if seen[student].whose == "ours"]
            own.add_file([MarkToFile(s, scores[s], seen[s].mark, "") for s in ours], together=True)
        if chance.random() < uploads:
            for student in ours:
                lms[student] = str(scores[student])
                taken[student].append(lms[student])
        for student in ours:
            earlier = [mark for mark in taken[student] if mark != str(scores[student])]
            if earlier and chance.random() < meddles:
                lms[student] = chance.choice(earlier)
                teachers.add(student)


def verdicts(uploads, meddles):
    return {each for seed in range(300) for each in term(seed, uploads, meddles)}


def test_nothing_is_asked_where_each_last_file_goes_in():
    assert verdicts(uploads=1, meddles=0) == {(False, "ours")}


def test_a_file_that_never_went_in_does_not_make_our_mark_a_teachers():
    assert verdicts(uploads=0.5, meddles=0) == {(False, "ours"), (False, "unknown")}


@pytest.mark.parametrize("uploads", [0.5, 1])
def test_a_return_to_an_earlier_mark_never_passes_for_ours(uploads):
    found = verdicts(uploads, meddles=0.3)
    assert {whose for by_teacher, whose in found if by_teacher} == {"theirs", "unknown"}
