"""Whether a class's numbers end in a check digit, which would fit only the real id of a family.

The usual rules add up the other digits, weighted or doubled as Luhn's are, modulo 10 or 11. Each
makes the last digit a linear function of the rest, so no list of institutions' rules is needed.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from hashlib import sha256

_ENDS_IN_A_NUMBER = re.compile(r"[^0-9]*([0-9]{6,18})")
_SAMPLE = 40
# Each number beyond those that fix the rule fits it by chance once in five times at most.
_CONFIRMATIONS = 6
# Numbers that go up in fives or tens follow a rule too.
_FEWEST_ENDINGS = 5


def lengths_with_a_check_digit(ids: Iterable[str]) -> tuple[int, ...]:
    """The lengths at which the ids that end in a long number have one."""
    by_length: defaultdict[int, list[str]] = defaultdict(list)
    for found in filter(None, map(_ENDS_IN_A_NUMBER.fullmatch, ids)):
        by_length[len(found[0])].append(found[1])
    return tuple(sorted(length for length, numbers in by_length.items() if _have_one(numbers)))


def _have_one(numbers: Sequence[str]) -> bool:
    stems, endings = {each[:-1] for each in numbers}, {each[-1] for each in numbers}
    if len(stems) < len(set(numbers)) or len(endings) < _FEWEST_ENDINGS:
        return False
    # The same ones nearly every week, whoever joins or leaves.
    sample = sorted(numbers, key=lambda each: sha256(each.encode()).digest())[:_SAMPLE]
    # A remainder of 10 or 11 is written as 0 or 1, which no linear rule would give.
    modulo_11 = [each for each in sample if each[-1] not in "01"]
    return _last_follows(sample, 5, doubled=True) or _last_follows(modulo_11, 11, doubled=False)


def _last_follows(numbers: Sequence[str], prime: int, *, doubled: bool) -> bool:
    """Whether one linear rule gives every last digit, with enough numbers over to confirm it."""
    if len(numbers) <= _CONFIRMATIONS:
        return False
    from sympy import GF
    from sympy.polys.matrices import DomainMatrix

    width, rows = max(map(len, numbers)), []
    for number in numbers:
        *digits, last = map(int, number.zfill(width))
        # Doubling a digit from 5 up carries 1, which Luhn's rule adds in.
        carries = [digit // 5 for digit in digits] if doubled else []
        rows.append([1, *digits, *carries, last])
    _, pivots = DomainMatrix.from_list(rows, GF(prime)).rref()
    return len(rows[0]) - 1 not in pivots and len(rows) - len(pivots) >= _CONFIRMATIONS
