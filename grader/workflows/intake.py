"""Adding a collection to what the folder holds. Reading the same files again adds nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from grader.lms.downloads import Arrival
from grader.store.database import Database
from grader.store.holdings import ACCOUNTS, OUTDATED, Holdings, read_holdings
from grader.store.records import Account, Submission
from grader.store.submissions import Stored, fingerprint, relabel_submissions, save_submissions
from grader.workflows.collecting import Collection


class Intake:
    """`holdings` are as they will be once this is saved, so a dry run need save nothing."""

    def __init__(
        self, database: Database, collection: Collection, accounts: Mapping[str, Account]
    ) -> None:
        held = read_holdings(database)
        self._all = {each.digest: each for each in held.stored}
        self._run = 1 + max((each.submission.run for each in held.stored), default=0)
        self._new: list[tuple[Stored, bytes | None]] = []
        self._moved: set[str] = set()
        self._accounts = {key: a for key, a in accounts.items() if held.accounts.get(key) != a}
        earlier = defaultdict(list)
        for each in held.stored:
            earlier[each.submission.origin].append(each)
        present: set[str] = set()
        gone: set[str] = set()
        for origin, arrivals in collection.arrivals.items():
            here = set(self._admit(arrivals))
            if before := earlier[origin]:
                # A row that has been emptied is news; one that was always blank is not.
                lost = {each.submission.ids for each in before if each.digest not in here}
                blank = [s for s in collection.blank.get(origin, ()) if s.ids and s.ids in lost]
                here.update(self._admit((s, None) for s in blank if s.time is None))
                if _revises([s for s, _ in arrivals] + blank, before):
                    gone.update(each.digest for each in before if each.digest not in here)
            present |= here
        outdated = (held.outdated | gone) - present
        self._outdated = {digest: digest in outdated for digest in outdated ^ held.outdated}
        self.holdings = Holdings(list(self._all.values()), outdated, held.accounts | self._accounts)

    def _admit(self, arrivals: Iterable[Arrival]) -> Iterator[str]:
        seen: Counter[str] = Counter()
        for each, original in arrivals:
            digest = fingerprint(
                *(each.ids, each.name, each.code, each.account, each.file, each.bundle),
                *(each.answers, each.checksum, each.time, each.late),
            )
            # Going back to earlier answers is a new attempt.
            repeats = seen.get(digest, 0)
            seen[digest] = repeats + 1
            digest += f"-{repeats}" if repeats else ""
            stored = self._all.get(digest)
            if stored is None:
                self._all[digest] = Stored(digest, replace(each, run=self._run))
                self._new.append((self._all[digest], original))
            elif (found := replace(each, run=stored.submission.run)) != stored.submission:
                self._all[digest] = Stored(digest, found)
                self._moved.add(digest)
            yield digest

    def save(self, database: Database) -> None:
        with database.transaction():
            save_submissions(database, self._new)
            relabel_submissions(database, (self._all[digest] for digest in self._moved))
            OUTDATED.save(database, self._outdated)
            ACCOUNTS.save(database, self._accounts)


def _revises(now: list[Submission], before: list[Stored]) -> bool:
    """Whether this is the same download again, and not another section's under its name."""

    def traces(submissions: Iterable[Submission]) -> set[object]:
        parts = ((s.ids, s.code, s.account, s.name, s.file, s.answers) for s in submissions)
        return {part for each in parts for part in each if part}

    return not traces(now).isdisjoint(traces(each.submission for each in before))
