"""Giving each person on a roster a sheet, and changing nobody who already has one."""

from collections.abc import Callable, Sequence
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


def enrol(
    people: Sequence[Person],
    issued: Sequence[Student],
    generators: Sequence[Generator],
    seed: str,
    processes: int,
    progress: Progress,
) -> Enrolment:
    joiners, updated = _match(people, issued)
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
    return Enrolment(new, updated)


def _drawer(generators: Sequence[Generator]) -> Callable[[str], list[Problem]]:
    return lambda seed: [each.draw(f"{seed}/{at}") for at, each in enumerate(generators)]


def _match(
    people: Sequence[Person], issued: Sequence[Student]
) -> tuple[list[Person], list[Student]]:
    """Those with no sheet yet, and the students whose details have changed."""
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
    return joiners, updated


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
