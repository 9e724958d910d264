"""Giving each person on a roster a sheet, and changing nobody who already has one."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from grader.errors import InstructorError
from grader.generation.distinct import Distinct
from grader.generation.generator import Generator
from grader.regression.problem import Problem
from grader.store.identity import Names, fold
from grader.store.records import Person, Student
from grader.workflows.parallel import Progress, in_batches


class Enrolment(NamedTuple):
    """`updated` are students with a sheet, of whom the roster now says something new."""

    new: list[Student]
    updated: list[Student]
    notes: list[str]


def enrol(
    people: Sequence[Person],
    issued: Sequence[Student],
    generators: Sequence[Generator],
    seed: str,
    processes: int,
    progress: Progress,
    namesakes: bool = False,
) -> Enrolment:
    """With `namesakes`, a newcomer who has the name of an absent student is another person."""
    joiners, updated, absent = _match(people, issued)
    if not namesakes:
        _require_strangers(joiners, absent)
    notes = [
        f"{_described(joiner)} is new, and has the name of {student.person.id}; each has a sheet"
        for joiner, student in _sharing_names(joiners, issued)
    ]
    if absent:
        notes.append(f"students who are not on this roster keep their sheets: {len(absent)}")
    distinct = [
        Distinct(generator, (student.problems[at] for student in issued) if joiners else ())
        for at, generator in enumerate(generators)
    ]
    names = Names(issued)
    seeds = [f"{seed}/{fold(person.id)}" for person in joiners]
    tick = partial(progress, "Drawing data")
    drawn = in_batches(partial(_drawer, generators), seeds, processes, 250, tick)
    new = []
    for person, own_seed, problems in zip(joiners, seeds, drawn, strict=True):
        admitted = (distinct[at].admit(p, f"{own_seed}/{at}") for at, p in enumerate(problems))
        code = names.code(own_seed)
        new.append(Student(person, code, tuple(admitted), names.stem(person.id, code)))
    return Enrolment(new, updated, notes)


def _drawer(generators: Sequence[Generator]) -> Callable[[str], list[Problem]]:
    return lambda seed: [each.draw(f"{seed}/{at}") for at, each in enumerate(generators)]


def _match(
    people: Sequence[Person], issued: Sequence[Student]
) -> tuple[list[Person], list[Student], list[Student]]:
    """Those with no sheet yet, the students whose details have changed, and those not listed."""
    owners: dict[str, list[Student]] = {}
    for holder in issued:
        for identifier in set(map(fold, holder.person.ids)):
            owners.setdefault(identifier, []).append(holder)
    joiners: list[Person] = []
    updated: list[Student] = []
    claimed: dict[str, Person] = {}
    for person in people:
        student = _owner(person, owners)
        key = fold(student.person.id if student else person.id)
        if (first := claimed.setdefault(key, person)) is not person:
            raise InstructorError(
                f"{_described(first)} and {_described(person)} on the roster share an id, "
                "so they would share a sheet; give each their own"
            )
        if student is None:
            joiners.append(person)
        elif (merged := _merged(student.person, person)) != student.person:
            updated.append(replace(student, person=merged))
    return joiners, updated, [each for each in issued if fold(each.person.id) not in claimed]


def _require_strangers(joiners: Sequence[Person], absent: Sequence[Student]) -> None:
    """A name that leaves under one id and comes back under another is most likely one person."""
    if found := list(_sharing_names(joiners, absent)):
        joiner, student = found[0]
        more = f" The same goes for {len(found) - 1} more." if len(found) > 1 else ""
        raise InstructorError(
            f"{_described(joiner)} on the roster shares no id with {_described(student.person)}, "
            f"who has a sheet already.{more} If they are one person, put {student.person.id} on "
            "their row, as the id or the login; if they are two, run this again with --namesakes"
        )


def _sharing_names(
    joiners: Sequence[Person], students: Sequence[Student]
) -> Iterator[tuple[Person, Student]]:
    if joiners and students:
        named = {_name_key(student.person): student for student in students}
        for joiner in joiners:
            if (key := _name_key(joiner)) and key in named:
                yield joiner, named[key]


def _name_key(person: Person) -> tuple[str, ...]:
    """The same for "Zoë Abara" and "ABARA, Zoe"."""
    letters = unicodedata.normalize("NFKD", fold(person.name))
    return tuple(sorted(re.findall(r"[^\s,.-]+", re.sub("[\u0300-\u036f]", "", letters))))


def _owner(person: Person, owners: dict[str, list[Student]]) -> Student | None:
    """The student who has one of this person's ids. An id that several have says nothing."""
    holders = [owners.get(fold(identifier), []) for identifier in person.ids]
    for student in holders[0]:
        if fold(student.person.id) == fold(person.id):
            return student
    found = {each[0].person.id: each[0] for each in holders if len(each) == 1}
    if len(found) > 1:
        raise InstructorError(
            f"{_described(person)} on the roster has the ids of two students who already have "
            f"sheets: {' and '.join(found)}"
        )
    return next(iter(found.values()), None)


def _merged(stored: Person, listed: Person) -> Person:
    email = listed.email or stored.email
    others = (each for each in (*stored.ids, *listed.ids) if each not in (stored.id, email))
    name, section = listed.name or stored.name, listed.section or stored.section
    return Person(stored.id, name, email, tuple(dict.fromkeys(others)), section)


def _described(person: Person) -> str:
    return f"{person.name} ({person.id})" if person.name else person.id
