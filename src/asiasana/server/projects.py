"""A served model, kept up with its folder and with what has been learned."""

import logging
import threading
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from asiasana.corpus.subjects import SubjectMapper
from asiasana.errors import AsiasanaError, InputError, ModelError
from asiasana.indexer import Indexer
from asiasana.keyphrases import KeyphraseExtractor
from asiasana.plumbing import storage
from asiasana.ranking.memory import Memory
from asiasana.review.collection import Collection
from asiasana.review.database import Database
from asiasana.review.learning import remember, taught
from asiasana.review.search import Search
from asiasana.text.language import parse_languages

_KIND, _FORMAT_VERSION = "memory", 2
_KEPT = (".json", ".bin")  # not drafts or locks

log = logging.getLogger(__name__)


class Project:
    """`stored` is the model as saved, and `indexer` the same with what reviews have taught."""

    def __init__(self, name: str, folder: Path, database: Database, learning: bool) -> None:
        self.id, self.folder, self.learning = name, folder, learning
        self.collection = Collection(database, name)
        # Derived from the database and the model, and made anew if it is lost.
        self._memory = Path(f"{database.path}-learned", name)
        self._seen: tuple[object, object] = _stamp(folder), None
        self._refreshing = threading.Lock()
        self._load()
        self.refresh()

    def refresh(self) -> None:
        """Take up a new model or memory. Requests under way finish with the old one."""
        with self._refreshing:
            seen, self._seen = self._seen, (_stamp(self.folder), _stamp(self._memory))
            if seen[0] != self._seen[0]:
                try:
                    self._load()
                    log.info("Now serving the new model of %s.", self.id)
                except (AsiasanaError, OSError) as error:
                    log.warning("Still serving the old model of %s: %s", self.id, error)
            if seen != self._seen and self.learning:
                self._recall()

    def lesson_state(self, revisions: dict[str, str] | None = None) -> tuple[str, str] | None:
        """What the memory should have been made from; None if there is nothing to learn."""
        if revisions is None:
            revisions = self.collection.database.revisions()
        if self.learning and self.id in revisions:
            return self.stored.info["checksum"], revisions[self.id]
        return None

    def learn(self) -> None:
        if state := self.lesson_state():
            memory = remember(self.stored, self.collection.lessons())
            self._memory.parent.mkdir(0o700, exist_ok=True)
            arrays = memory.arrays if memory else storage.Strings.of([]).arrays
            about = {"made_from": state, "documents": len(memory or ())}
            storage.write_folder(self._memory, _KIND, _FORMAT_VERSION, about, arrays)

    def label_language(self, wanted: str | None) -> str:
        known = dict.fromkeys([*self.stored.languages, *self.stored.vocabulary.languages])
        code = parse_languages(wanted)[0] if wanted else self.stored.languages[0]
        if code not in known:
            raise InputError(
                f'language "{wanted}" not supported by vocabulary',
                remedy=f"It has {', '.join(known)}.",
            )
        return code

    def _load(self) -> None:
        if KeyphraseExtractor.is_saved_in(self.folder):
            raise ModelError(
                "this model finds free keyphrases, and has no vocabulary to serve",
                path=self.folder,
                remedy="Serve one that was trained with --vocabulary.",
            )
        indexer = Indexer.load(self.folder)
        indexer.suggest("Lämmittelyssä sanastot latautuvat.")  # the first call loads analyzers
        saved = (self.folder / storage.MANIFEST).stat().st_mtime
        self.modified = datetime.fromtimestamp(saved, UTC).replace(microsecond=0)
        self.mapper = SubjectMapper(indexer.vocabulary, indexer.languages, indexer.analyzer)
        self.search, self.stored, self.indexer = Search(indexer), indexer, indexer
        self.made_from: tuple[str, ...] | None = None
        self.learned = 0

    def _recall(self) -> None:
        indexer, made_from, learned = self.stored, None, 0
        with suppress(AsiasanaError, OSError):
            about, arrays = storage.read_folder(self._memory, _KIND, _FORMAT_VERSION)
            state = self.lesson_state()
            # A memory a few reviews behind is still good; one for another model is not.
            if (
                state
                and about["made_from"][0] == state[0]
                and about["format_version"] == _FORMAT_VERSION
            ):
                made_from, learned = tuple(about["made_from"]), about["documents"]
                indexer = taught(indexer, Memory(arrays) if learned else None)
        self.indexer, self.made_from, self.learned = indexer, made_from, learned


def _stamp(folder: Path) -> list[tuple[int, ...]] | None:
    """Of the arrays too: a folder that is being copied may get its manifest first."""
    try:
        files = [path.stat() for path in sorted(folder.iterdir()) if path.suffix in _KEPT]
    except OSError:
        return None
    return [(status.st_ino, status.st_mtime_ns, status.st_size) for status in files]
