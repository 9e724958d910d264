"""Reading a TOML file into a record, with errors that name the file, the place and the cause."""

import re
import tomllib
from collections.abc import Iterable
from decimal import Decimal
from difflib import get_close_matches
from typing import Any, TypeVar

import msgspec
import msgspec.inspect

from grader.errors import AuthorError

T = TypeVar("T")

_PLAIN_WORDS = {
    "`object`": "a table",
    "`array`": "a list",
    "`str`": "text in quotes",
    "`int`": "a whole number",
    "`float`": "a number",
    "`decimal`": "a decimal number",
    "`int | decimal`": "a number",
    "`bool`": "true or false",
    "`datetime`": "a date and time, such as 2027-01-31 23:59:00",
    "`date`": "a date with no time",
    "Object missing required field": "missing the key",
    "Invalid enum value": "no such choice as",
}


class TomlFile:
    """`source` names the file in messages."""

    def __init__(self, text: str, source: str) -> None:
        self.source = source
        self._lines = text.splitlines()
        try:
            # Decimals keep the digits of an instructor's own table as they were written.
            self.content: dict[str, Any] = tomllib.loads(text, parse_float=Decimal)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise AuthorError(f"{source}: not valid TOML: {error}") from error

    def convert(self, kind: type[T], content: Any = None, within: tuple[str, ...] = ()) -> T:
        """The file, or the `content` that stands `within` it, as a record."""
        content = self.content if content is None else content
        self._check_keys(msgspec.inspect.type_info(kind), content, within)
        try:
            return msgspec.convert(content, kind)
        except msgspec.ValidationError as error:
            cause, _, path = str(error).partition(" - at `$")
            for jargon, plain in _PLAIN_WORDS.items():
                cause = cause.replace(" | null`", "`").replace(jargon, plain)
            keys = (*within, *re.findall(r"\.(\w+)", path))
            raise self.error(keys, cause[0].lower() + cause[1:]) from error

    def error(self, keys: tuple[str, ...], cause: str) -> AuthorError:
        line = self._line_of(keys)
        place = "".join((f", line {line}" if line else "", f", {'.'.join(keys)}" if keys else ""))
        return AuthorError(f"{self.source}{place}: {cause}")

    def _line_of(self, keys: tuple[str, ...]) -> int:
        """Each key is looked for from the line of the one before it."""
        found = 0
        for key in keys:
            pattern = re.compile(rf"""[^#]*?(?<![\w-])["']?{re.escape(key)}["']?\s*[=.\]]""")
            start = max(found - 1, 0)
            lines = enumerate(self._lines[start:], start + 1)
            found = next((number for number, line in lines if pattern.match(line)), found)
        return found

    def _check_keys(self, kind: msgspec.inspect.Type, value: Any, keys: tuple[str, ...]) -> None:
        """Catch a misspelt key or choice while the right ones are still at hand to suggest."""
        match kind, value:
            case msgspec.inspect.StructType(fields=fields), dict():
                kinds = {field.encode_name: field.type for field in fields}
                for key, item in value.items():
                    if key not in kinds:
                        raise self.error((*keys, key), no_such("key", key, kinds))
                    self._check_keys(kinds[key], item, (*keys, key))
            case msgspec.inspect.DictType(value_type=inner), dict():
                for key, item in value.items():
                    self._check_keys(inner, item, (*keys, key))
            case msgspec.inspect.VarTupleType(item_type=inner), list():
                for item in value:
                    self._check_keys(inner, item, keys)
            case msgspec.inspect.LiteralType(values=choices), str() if value not in choices:
                raise self.error(keys, no_such("choice", value, map(str, choices)))
            case _, Decimal() if not value.is_finite():
                raise self.error(keys, f"{value} is not a number that can be used")


def no_such(what: str, name: str, names: Iterable[str]) -> str:
    """Says that a name is unknown, and gives the nearest right one or, failing that, them all."""
    names = list(names)
    nearest = get_close_matches(name.lower(), names, n=1, cutoff=0.5)
    advice = f"did you mean {nearest[0]!r}?" if nearest else f"use one of {', '.join(names)}"
    return f"no such {what} as {name!r}; {advice}"
