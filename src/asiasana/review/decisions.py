"""What each person has decided about a document."""

import secrets
import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

from asiasana.review.database import now
from asiasana.vocabulary.labels import tidy

Verdict = Literal["accept", "reject", "clear"]


class Decision(NamedTuple):
    """On a concept, or with no URI on a free keyword. "clear" takes a verdict back."""

    uri: str | None
    label: str
    verdict: Verdict = "accept"

    @property
    def key(self) -> str:
        return self.uri or f"keyword {tidy(self.label).casefold()}"


@dataclass
class Review:
    """`decisions` are those in force, and `history` the steps that one can undo, oldest first."""

    reviewer: str
    finished_at: str | None = None
    decisions: list[Decision] = field(default_factory=list)
    history: list[list[Decision]] = field(default_factory=list)

    @property
    def steps(self) -> int:
        return len(self.history)


def agreed(reviews: Iterable[Review]) -> tuple[list[Decision], list[Decision]]:
    """What more people accepted than rejected, and what more rejected than accepted."""
    balance: Counter[str] = Counter()
    subjects: dict[str, Decision] = {}
    for review in reviews:
        for decision in review.decisions:
            balance[decision.key] += 1 if decision.verdict == "accept" else -1
            subjects.setdefault(decision.key, decision)
    return (
        [each._replace(verdict="accept") for key, each in subjects.items() if balance[key] > 0],
        [each._replace(verdict="reject") for key, each in subjects.items() if balance[key] < 0],
    )


def reviews_of(connection: sqlite3.Connection, document: int) -> dict[str, Review]:
    reviews = {}
    begun = "SELECT reviewer, finished_at FROM reviews WHERE document = ?"
    for reviewer, finished_at in connection.execute(begun, [document]):
        log = connection.execute(
            "SELECT step, uri, label, verdict FROM decisions "
            "WHERE document = ? AND reviewer = ? AND undone_at IS NULL ORDER BY id",
            [document, reviewer],
        ).fetchall()
        steps = groupby(log, lambda row: row["step"])
        history = [[Decision(*row[1:]) for row in rows] for _, rows in steps]
        latest = {each.key: each for step in history for each in step}
        standing = [each for each in latest.values() if each.verdict != "clear"]
        reviews[reviewer] = Review(reviewer, finished_at, standing, history)
    return reviews


def record(
    connection: sqlite3.Connection, document: int, reviewer: str, decisions: Sequence[Decision]
) -> None:
    """Log one step, which is undone as a whole."""
    review = document, reviewer
    before = reviews_of(connection, document).get(reviewer, Review(reviewer)).decisions
    standing = {each.key: each.verdict for each in before}
    if all(standing.get(each.key, "clear") == each.verdict for each in decisions):
        return
    connection.execute("INSERT OR IGNORE INTO reviews VALUES (?, ?, NULL)", review)
    [step] = connection.execute(
        "SELECT coalesce(max(step), 0) + 1 FROM decisions WHERE document = ? AND reviewer = ?",
        review,
    ).fetchone()
    connection.executemany(
        "INSERT INTO decisions (document, reviewer, step, uri, label, verdict, made_at) "
        "VALUES (?, ?, ?, ?, ?, ?, ?)",
        [(*review, step, uri, tidy(label), verdict, now()) for uri, label, verdict in decisions],
    )


def undo(connection: sqlite3.Connection, document: int, reviewer: str) -> None:
    connection.execute(
        """UPDATE decisions SET undone_at = :now
           WHERE document = :document AND reviewer = :reviewer AND step = (
               SELECT max(step) FROM decisions
               WHERE document = :document AND reviewer = :reviewer AND undone_at IS NULL)""",
        {"now": now(), "document": document, "reviewer": reviewer},
    )


def finish(connection: sqlite3.Connection, document: int, reviewer: str, finished: bool) -> None:
    """Finishing twice keeps the first time."""
    if finished:
        connection.execute(
            "INSERT INTO reviews VALUES (?, ?, ?) "
            "ON CONFLICT DO UPDATE SET finished_at = coalesce(finished_at, excluded.finished_at)",
            [document, reviewer, now()],
        )
    else:
        reopening = "UPDATE reviews SET finished_at = NULL WHERE document = ? AND reviewer = ?"
        connection.execute(reopening, [document, reviewer])


def revise(connection: sqlite3.Connection, project: str) -> None:
    """Note that there is something new to learn. A count could repeat after a restore."""
    connection.execute("REPLACE INTO revisions VALUES (?, ?)", [project, secrets.token_hex(8)])
