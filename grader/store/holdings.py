"""All that has been handed in, with what later downloads have shown about it."""

from typing import NamedTuple

from grader.store.database import Database
from grader.store.notes import Notes
from grader.store.records import Account
from grader.store.submissions import Stored, stored_submissions

# By digest: whether the file or folder that held a submission has since come without it.
OUTDATED = Notes("outdated", bool)
ACCOUNTS = Notes("accounts", Account)


class Holdings(NamedTuple):
    stored: list[Stored]
    outdated: set[str]
    accounts: dict[str, Account]


def read_holdings(database: Database) -> Holdings:
    outdated = {digest for digest, gone in OUTDATED.all(database).items() if gone}
    return Holdings(stored_submissions(database), outdated, ACCOUNTS.all(database))
