"""Giving each person on a roster a sheet, and changing nobody who already has one."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from functools import partial
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from grader.errors import InstructorError
from grader.generation.generator import Generator
from grader.issuing.distinct_sheets import Draw, admit_all
from grader.issuing.sheet_seeds import SheetSeed, seeds_for_newcomers
from grader.issuing.spares import plan_spares
from grader.issuing.student_files import STUDENTS_PER_PROCESS
from grader.issuing.versions import deal
from grader.parallel import Progress, Team
from grader.regression.problem import Problem
from grader.store.identity import NameRegistry, fold, given_name, same_name, share_a_word
from grader.store.records import Person, Student
from grader.store.roster import Roster
from grader.store.versions import Version

# Ids as short as this are most likely the numbers of the rows.
_ROW_NUMBER = re.compile(r"[0-9]{1,3}")


class Enrolment(NamedTuple):
    """What a roster changes: new students, and those of whom it says something new."""

    new: list[Student]
    updated: list[Student]
    notes: list[str]
    # The spare sheets that the handout now needs, and those that have gone to newcomers.
    new_spares: list[Student]
    taken_spares: list[Student]


def enrol(
    people: Sequence[Person],
    issued: Sequence[Student],
    generators: Sequence[Generator],
    seed: str,
    team: Team,
    progress: Progress,
    namesakes: bool = False,
    versions: Sequence[Version] = (),
    spares: Sequence[Student] = (),
) -> Enrolment:
    """Draw or deal a sheet for each newcomer. With `namesakes`, ids alone say who is who."""
    joiners, updated, absent = _match(people, Roster(issued), namesakes)
    if not namesakes:
        _require_strangers(joiners, absent)
    notes = [
        f"{joiner.name_and_id} is new, and has the name of {student.person.id}; each has a sheet"
        for joiner, student in _sharing_names(joiners, issued)
    ]
    if absent and people:
        notes.append(f"students who are not on this roster keep their sheets: {len(absent)}")
    known = {student.person.id: student.person for student in (*issued, *updated)}
    everyone = [*known.values(), *joiners]
    wanted, inherited = plan_spares(everyone, joiners, spares)
    sheetless = [person for person in joiners if person not in inherited]
    seeded = seeds_for_newcomers([*sheetless, *wanted], everyone, len(issued) + len(spares), seed)
    if not versions:
        made = _drawn(seeded, set(wanted), [*issued, *spares], generators, team, progress)
    elif wanted:
        # Students have equal shares of the versions, so the handout's order would pick them out.
        lots = Random(f"{seed}/{sorted(person.id for person in everyone)}")
        made = deal(_shuffled(sheetless, lots), issued, versions)
        made += deal(_shuffled(wanted, lots), spares, versions)
    else:
        made = deal([each.person for each in seeded], issued, versions)
    sheets = {sheet.person: sheet for sheet in made}
    names = NameRegistry([*issued, *(sheets[person] for person in sheetless)])
    for person, spare in inherited.items():
        stem = names.stem(person.id, spare.code)
        sheets[person] = replace(spare, person=person, stem=stem, spare=False)
    new_spares = [replace(sheets[person], stem="", spare=True) for person in wanted]
    new = [sheets[person] for person in joiners]
    return Enrolment(new, updated, notes, new_spares, list(inherited.values()))


def _shuffled(people: Sequence[Person], lots: Random) -> list[Person]:
    return lots.sample(sorted(people, key=lambda person: person.id), len(people))


def _drawn(
    seeded: Sequence[SheetSeed],
    false_ids: Container[Person],
    issued: Sequence[Student],
    generators: Sequence[Generator],
    team: Team,
    progress: Progress,
) -> list[Student]:
    """Each newcomer and false id, with a sheet unlike any classmate's."""
    if not seeded:
        return []
    seeds = [each.seed for each in seeded]
    tick = partial(progress, "Drawing data")
    drawn = list(team.share(partial(_drawer, generators), seeds, STUDENTS_PER_PROCESS, tick))
    by_exercise = []
    for at, generator in enumerate(generators):
        draws = [
            Draw(problems[at], f"{own_seed}/{at}", person in false_ids)
            for (person, own_seed), problems in zip(seeded, drawn, strict=True)
        ]
        theirs = [each.problems[at] for each in issued if not each.spare]
        spare = [each.problems[at] for each in issued if each.spare]
        by_exercise.append(admit_all(generator, draws, theirs, spare))
    names, new = NameRegistry(issued), []
    for place, (person, own_seed) in enumerate(seeded):
        admitted = tuple(problems[place] for problems in by_exercise)
        code = names.code(own_seed, admitted)
        new.append(Student(person, code, admitted, names.stem(person.id, code)))
    return new


def _drawer(generators: Sequence[Generator]) -> Callable[[str], list[Problem]]:
    return lambda seed: [each.draw(f"{seed}/{at}") for at, each in enumerate(generators)]


def _match(
    people: Sequence[Person], issued: Roster, namesakes: bool
) -> tuple[list[Person], list[Student], list[Student]]:
    """Those with no sheet yet, the students whose details have changed, and those not listed."""
    owners = [_owner(person, issued) for person in people]
    listed = {student.person.id for student in owners if student}
    joiners: list[Person] = []
    returning: list[tuple[Person, Student]] = []
    claimed: dict[str, Person] = {}
    for person, owner in zip(people, owners, strict=True):
        student = owner or _owner_of_altered_id(person, issued, listed)
        key = fold(student.person.id if student else person.id)
        if (first := claimed.setdefault(key, person)) is not person:
            raise InstructorError(
                f"{first.name_and_id} and {person.name_and_id} on the roster share an id, "
                "so they would share a sheet; give each their own"
            )
        if student is None:
            joiners.append(person)
        else:
            returning.append((person, student))
    _require_same_people(returning, people, issued, namesakes)
    updated = [
        replace(student, person=merged)
        for person, student in returning
        if (merged := _merged(student.person, person)) != student.person
    ]
    absent = [each for each in issued.students if fold(each.person.id) not in claimed]
    return joiners, updated, absent


def _require_same_people(
    returning: Sequence[tuple[Person, Student]],
    people: Sequence[Person],
    issued: Roster,
    namesakes: bool,
) -> None:
    """Refuse a roster whose ids now mean other people, who would get their sheets and marks."""
    for person, student in () if namesakes else returning:
        for other in issued.with_name(person.name):
            # Namesakes who have changed places differ only in their other ids.
            if other is not student and issued.exact_holders(person.email) == [other]:
                raise InstructorError(
                    f"{person.name_and_id} on the roster has the address of "
                    f"{other.person.name_and_id}, who has a sheet already. Give each student the "
                    "id that they had; if the addresses were wrong, run this again with --namesakes"
                )
    renamed = [
        (person, student)
        for person, student in returning
        if person.name and student.person.name
        if not same_name(person.name, student.person.name)
        # A second id that agrees shows that it is the same person.
        if sum(student in issued.exact_holders(each) for each in person.ids) < 2
    ]
    if not renamed or namesakes:
        return
    still_named = {s.person.id for person in people for s in issued.with_name(person.name)}
    for person, student in renamed:
        before = student.person
        moved = before.id in still_named or issued.belies(person.name, student)
        other_address = person.email and before.email and fold(person.email) != fold(before.email)
        widespread = len(renamed) > max(1, len(returning) / 2)
        stranger = not share_a_word(person.name, before.name) and (other_address or widespread)
        # In a list that is sorted by name, the next row often has the same surname.
        next_row = _ROW_NUMBER.fullmatch(person.id) and (
            given_name(person.name) != given_name(before.name)
        )
        if moved or stranger or next_row:
            raise InstructorError(
                f"{person.name_and_id} on the roster has the id of {before.name_and_id}, who has "
                "a sheet already. Give each student the id that they had, and newcomers new ones; "
                "if only the name has changed, run this again with --namesakes"
            )


def _require_strangers(joiners: Sequence[Person], absent: Sequence[Student]) -> None:
    """A name that leaves under one id and comes back under another is most likely one person."""
    if found := list(_sharing_names(joiners, absent)):
        joiner, student = found[0]
        more = f" The same goes for {len(found) - 1} more." if len(found) > 1 else ""
        raise InstructorError(
            f"{joiner.name_and_id} on the roster shares no id with {student.person.name_and_id}, "
            f"who has a sheet already.{more} If they are one person, put {student.person.id} on "
            "their row, as the id or the login; if they are two, run this again with --namesakes"
        )


def _sharing_names(
    joiners: Sequence[Person], students: Sequence[Student]
) -> Iterator[tuple[Person, Student]]:
    roster = Roster(students)
    for joiner in joiners:
        if named := roster.with_name(joiner.name):
            yield joiner, named[-1]


def _owner(person: Person, issued: Roster) -> Student | None:
    """The student who has one of this person's ids. An id that several have says nothing."""
    holders = [issued.exact_holders(identifier) for identifier in person.ids]
    for student in holders[0]:
        if fold(student.person.id) == fold(person.id):
            return student
    found = {each[0].person.id: each[0] for each in holders if len(each) == 1}
    if len(found) > 1:
        raise InstructorError(
            f"{person.name_and_id} on the roster has the ids of two students who already have "
            f"sheets: {' and '.join(found)}"
        )
    return next(iter(found.values()), None)


def _owner_of_altered_id(person: Person, issued: Roster, listed: set[str]) -> Student | None:
    """The student, not otherwise listed, whose id this is after a spreadsheet has been at it."""
    found = [each for each in issued.holders(person.id) if each.person.id not in listed]
    if len(found) != 1:
        return None
    name = found[0].person.name
    return found[0] if not (name and person.name) or same_name(person.name, name) else None


def _merged(stored: Person, listed: Person) -> Person:
    email = listed.email or stored.email
    others = (each for each in (*stored.ids, *listed.ids) if each not in (stored.id, email))
    name, section = listed.name or stored.name, listed.section or stored.section
    return Person(stored.id, name, email, tuple(dict.fromkeys(others)), section)
