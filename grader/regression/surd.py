"""Exact square roots, so that marking can decide edges without importing sympy."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from math import gcd, isqrt, sqrt

_LARGEST_FACTOR_TRIED = 1000
_DIGITS = 10**60


@dataclass(frozen=True, slots=True)
class Surd:
    """An irrational `coefficient·√radicand`. Every key is rational or has this form."""

    coefficient: Fraction
    radicand: int

    def __mul__(self, other: Exact | int) -> Exact:
        if not isinstance(other, Surd):
            return Surd(self.coefficient * other, self.radicand) if other else Fraction(0)
        shared = gcd(self.radicand, other.radicand)
        rest = (self.radicand // shared) * (other.radicand // shared)
        return _simplified(self.coefficient * other.coefficient * shared, rest)

    __rmul__ = __mul__

    def __truediv__(self, other: Exact | int) -> Exact:
        return self * (Fraction(1) / other)

    def __rtruediv__(self, other: Fraction | int) -> Exact:
        return Surd(1 / (self.coefficient * self.radicand), self.radicand) * other

    def __pow__(self, power: int) -> Exact:
        if power != 2:
            raise ValueError("a surd can only be squared")
        return self.coefficient**2 * self.radicand

    def __neg__(self) -> Surd:
        return Surd(-self.coefficient, self.radicand)

    def __float__(self) -> float:
        return float(self.coefficient) * sqrt(self.radicand)


Exact = Fraction | Surd


def exact_sqrt(value: Fraction | int) -> Exact:
    """√value. Raises ValueError below zero."""
    return _simplified(Fraction(1, value.denominator), value.numerator * value.denominator)


def as_fraction(value: Exact) -> Fraction:
    """The value itself, or a surd to 60 digits. Being irrational, a surd is never on an edge."""
    if isinstance(value, Surd):
        return value.coefficient * Fraction(isqrt(value.radicand * _DIGITS**2), _DIGITS)
    return value


def _simplified(coefficient: Fraction, radicand: int) -> Exact:
    root = isqrt(radicand)
    if root * root == radicand:
        return coefficient * root
    outside = 1
    for factor in range(2, min(root, _LARGEST_FACTOR_TRIED) + 1):
        square = factor * factor
        if square > radicand:
            break
        while radicand % square == 0:
            radicand //= square
            outside *= factor
    return Surd(coefficient * outside, radicand)
