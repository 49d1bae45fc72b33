"""Files and papers into the records, each paper once."""

import json
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from hashlib import blake2b
from itertools import count
from pathlib import Path

from rag import readers
from rag.errors import InputError
from rag.library import records, unread
from rag.library.database import Connection, Database
from rag.library.duplicates import Relation, combine, match_keys, same_paper, without_stock_notices
from rag.library.report import AddReport, Progress
from rag.paper import Paper
from rag.readers import Skipped, limits

_BATCH = 250  # records a transaction
_BATCH_SECONDS = 1.0  # slow files are committed in smaller batches
_CANDIDATES_PER_KEY = 8  # a key that more papers share is stock wording


def import_sources(
    database: Database,
    sources: Sequence[str | Path | Paper],
    columns: Mapping[str, str] | None,
    progress: Progress,
) -> AddReport:
    papers = [source for source in sources if isinstance(source, Paper)]
    places = [_existing(source) for source in sources if not isinstance(source, Paper)]
    run = _Import(database, progress)
    if not sources:
        run.resume()
    files: list[Path] = []
    for place in places:
        try:
            files += readers.files_in(place)
        except InputError as error:
            if len(sources) == 1:
                raise
            run.report.skipped.append(Skipped(str(place), str(error)))
    if files:
        with database.writing() as db:
            for file in files:
                unread.note(db, source_name(file), file, columns)
    for file in files:
        try:
            run.take(source_name(file), readers.read(file, columns=columns))
        except InputError as error:
            if len(sources) == 1 and [file] == places and not run.records_read:
                raise
            run.report.skipped.append(Skipped(str(file), str(error)))
    run.take("", _prepared(papers))
    return run.report


def source_name(file: Path) -> str:
    return str(file.resolve()).encode(errors="backslashreplace").decode()


def _existing(source: object) -> Path:
    if not isinstance(source, str | Path):
        raise InputError(
            f"Cannot add a {type(source).__name__}. Give files, folders or Papers, one an argument."
        )
    try:
        if source and (path := Path(source).expanduser()).exists():
            return path
    except (OSError, RuntimeError):
        pass  # too long or too odd to be a path
    if str(source).startswith(("http://", "https://")):
        raise InputError(f"{source} is a URL. Download it first, or give it to `rag add`.")
    raise InputError(f"There is no file or folder {str(source)[:300]!r}. Check the path.")


def _prepared(papers: Sequence[Paper]) -> Iterator[Paper | Skipped]:
    for position, paper in enumerate(papers, 1):
        if fault := _fault_in(paper):
            yield Skipped(f"paper {position}", fault)
        else:
            ready = readers.prepare(paper)
            yield ready if ready.abstract else Skipped(f"paper {position}", "no abstract")


def _fault_in(paper: Paper) -> str | None:
    """What is wrong with a paper that no reader has seen."""
    if not isinstance(paper.authors, tuple | list):
        return "authors must be a tuple of names"
    codes = [paper.id, paper.url or "", paper.doi or "", paper.arxiv_id or ""]
    fields = [paper.title, paper.venue or "", *paper.authors, *codes]
    if not all(isinstance(text, str) for text in (paper.abstract, *fields)):
        return "every field but the year must be a string"
    if not all(code.isprintable() for code in codes):
        return "an id, URL or DOI holds characters that cannot be printed"
    if paper.year is not None and (type(paper.year) is not int or not 0 < paper.year < 10_000):
        return "the year must be a whole number, such as 2024"
    if len(paper.abstract) > limits.ABSTRACT_CHARACTERS:
        return f"the abstract is over {limits.ABSTRACT_CHARACTERS:,} characters long"
    if max(map(len, fields)) > limits.FIELD_CHARACTERS:
        return f"a title, venue, address or name is over {limits.FIELD_CHARACTERS:,} characters"
    return None


class _Import:
    def __init__(self, database: Database, progress: Progress) -> None:
        self.report = AddReport()
        self.records_read = 0
        self._database = database
        self._progress = progress
        self._added: set[int] = set()
        self._source = ""
        self._given: set[int] = set()  # by this source, so far

    def resume(self) -> None:
        """Reads again the files that a stopped import did not get through."""
        with self._database.reading() as db:
            files = unread.files(db)
        for source, (file, columns) in files.items():
            gone = Skipped(source, "its import was stopped, and the file is gone. Add it again.")
            try:
                self.take(source, readers.read(file, columns=columns) if file.is_file() else [gone])
            except InputError as error:
                self.report.skipped.append(Skipped(source, str(error)))

    def take(self, source: str, entries: Iterable[Paper | Skipped]) -> None:
        self._source, self._given = source, set()
        batch: list[Paper] = []
        due = time.monotonic() + _BATCH_SECONDS
        try:
            for entry in entries:
                if isinstance(entry, Skipped):
                    self.report.skipped.append(entry)
                else:
                    batch.append(entry)
                time.sleep(0)  # lets a thread that is answering a question have the GIL
                if len(batch) >= _BATCH or time.monotonic() > due:
                    self._commit(batch)
                    batch, due = [], time.monotonic() + _BATCH_SECONDS
        except InputError:
            self._commit(batch, ends_file=bool(source))  # what came before the fault is good
            raise
        self._commit(batch, ends_file=bool(source))

    def _commit(self, batch: list[Paper], *, ends_file: bool = False) -> None:
        if not batch and not ends_file:
            return
        with self._database.writing() as db:
            for paper in batch:
                self._store(db, paper)
            if ends_file:
                unread.forget(db, self._source)
        self.records_read += len(batch)
        self._progress("reading", self.records_read, 0)

    def _store(self, db: Connection, paper: Paper) -> None:
        digest = _digest(paper)
        number = db.value(
            "SELECT paper FROM origins WHERE digest = ? ORDER BY source != ? LIMIT 1",
            [digest, self._source],
        )
        if number is not None and not self._is_reverted(db, number, digest):
            # Wording that has been seen before changes nothing, so files never take turns.
            if number in self._added:
                self.report.merged += 1
            else:
                self.report.unchanged += 1
        elif match := self._match(db, paper):
            number = self._merge(db, paper, *match)
        else:
            number = records.insert(db, replace(paper, id=_free_id(db, paper.id, digest)))
            self._added.add(number)
            self.report.added += 1
        self._given.add(number)
        db.execute("INSERT OR IGNORE INTO origins VALUES (?, ?, ?)", [number, self._source, digest])
        if paper.id and not records.numbers_of(db, [paper.id]):
            db.execute("INSERT INTO aliases VALUES (?, ?)", [paper.id, number])

    def _is_reverted(self, db: Connection, number: int, digest: str) -> bool:
        """Whether this source has been edited into wording that another source gave."""
        own = self._digests(db, number)
        return bool(own) and digest not in own and number not in self._given

    def _digests(self, db: Connection, number: int) -> list[str]:
        query = "SELECT digest FROM origins WHERE paper = ? AND source = ?"
        return db.column(query, [number, self._source])

    def _match(self, db: Connection, paper: Paper) -> tuple[int, Paper, Relation] | None:
        named = records.numbers_of(db, [paper.id]) if paper.id else []
        candidates = named + db.column(
            """SELECT paper FROM json_each(?) AS wanted CROSS JOIN match_keys
               WHERE match_keys.key = wanted.value AND paper IN (
                   SELECT paper FROM match_keys AS few WHERE few.key = wanted.value LIMIT ?)""",
            [json.dumps(match_keys(paper)), _CANDIDATES_PER_KEY],
        )
        if not candidates:
            return None
        # The more keys a paper shares, the likelier it is.
        ranked = sorted(dict.fromkeys(candidates), key=lambda number: -candidates.count(number))
        for number, stored in without_stock_notices(records.load(db, ranked), paper).items():
            relation = self._relation(db, number)
            judged = relation
            # Papers handed over in Python are no file: there, an edit is known by its id.
            if not self._source and relation is not Relation.SIBLING:
                related = stored.title == paper.title or stored.abstract == paper.abstract
                edit = number in named and (related or relation is Relation.EARLIER)
                judged = Relation.EARLIER if edit else Relation.STRANGER
            if same_paper(stored, paper, judged):
                return number, stored, relation
        return None

    def _relation(self, db: Connection, number: int) -> Relation:
        if number in self._given:
            return Relation.SIBLING
        return Relation.EARLIER if self._digests(db, number) else Relation.STRANGER

    def _merge(
        self, db: Connection, paper: Paper, number: int, stored: Paper, relation: Relation
    ) -> int:
        # A Paper that carries a stored paper's id is an edit of it, whichever file gave it.
        edited = not self._source and paper.id == stored.id
        combined = combine(stored, paper, Relation.EARLIER if edited else relation)
        if combined != stored:
            records.update(db, number, stored, combined)
        if relation is Relation.EARLIER:
            db.execute("DELETE FROM origins WHERE paper = ? AND source = ?", [number, self._source])
        if combined != stored and number not in self._added:
            self.report.updated += 1
        elif relation is Relation.EARLIER:
            self.report.unchanged += 1
        else:
            self.report.merged += 1
        return number


def _digest(paper: Paper) -> str:
    stated = [*records.wording(paper), paper.authors, paper.venue, paper.year]
    stated += [paper.url, paper.doi, paper.arxiv_id]
    return blake2b(json.dumps(stated).encode(), digest_size=12).hexdigest()


def _free_id(db: Connection, given: str, digest: str) -> str:
    """Made from the record, so that one file gives the same ids on every machine."""
    if given and not records.numbers_of(db, [given]):
        return given
    choices = (digest[:12] + (f"-{attempt}" if attempt else "") for attempt in count())
    return next(choice for choice in choices if not records.numbers_of(db, [choice]))
