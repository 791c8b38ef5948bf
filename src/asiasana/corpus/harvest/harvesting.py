"""One run of a harvest: what to ask for, and what became of the records."""

import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from asiasana.corpus.harvest.repository import ProtocolError, Repository
from asiasana.corpus.harvest.store import Fetched, State, header_of, records_in, state_of
from asiasana.corpus.reading import listed
from asiasana.errors import InputError
from asiasana.plumbing import files
from asiasana.plumbing.files import AnyPath
from asiasana.plumbing.progress import progress

# Best first. The last cannot tell a subject term from a class number or a degree programme.
FORMATS = ("dim", "xoai", "marc21", "marcxml", "kk", "qdc", "mods", "oai_dc")
# A change may show only after the repository's nightly indexing, under the date when it was made.
LAG = timedelta(days=2)

_OF_PROTOCOL = ("verb", "metadataPrefix", "set", "from", "until", "resumptionToken", "identifier")

log = logging.getLogger(__name__)


class HarvestSummary(NamedTuple):
    records: int  # in the file now
    new: int
    changed: int
    deleted: int
    metadata_prefix: str


def harvest(
    url: str,
    output: AnyPath,
    *,
    sets: str | Iterable[str] = (),
    metadata_prefix: str | None = None,
    since: str | date | None = None,
    until: str | date | None = None,
    full: bool = False,
) -> HarvestSummary:
    """Fetch a repository's records into an .xml file that every command reads as a corpus.

    If the file is an earlier harvest, only what has changed is fetched, unless `full`; its sets,
    format and first date hold without being given again. A run that failed goes on from where it
    stopped, and the file changes only when all has been fetched.
    """
    path = Path(output)
    if files.ending(path) != ".xml":
        remedy = "End it in .xml or .xml.gz. 'asiasana convert' makes other formats of that."
        raise InputError("a harvest is kept as XML", path=path, remedy=remedy)
    address, shown, pasted = _address(url)
    asked = {
        "url": shown,
        "sets": sorted(set(listed(sets) or listed(pasted.get("set") or ()))),
        "prefix": metadata_prefix or pasted.get("metadataPrefix"),
        "since": _moment(since or pasted.get("from"), "00:00:00"),
        "until": _moment(until or pasted.get("until"), "23:59:59"),
        "full": full,
    }
    with closing(Fetched(path)) as fetched, closing(Repository(address, shown)) as repository:
        earlier, run = state_of(path), fetched.run()
        if run and (run["asked"], run["earlier"]) == (asked, earlier):
            log.info("Going on from where the last run stopped.")
            repository.ask("Identify")
        else:
            run = _planned(repository, asked, earlier, path)
            fetched.clear()
        for _ in progress(_fetch(repository, run, fetched), "Harvesting", unit=" records"):
            pass
        if earlier and not full and not run["tells_deletions"]:
            _compare_lists(repository, run, fetched, path)
        state = run["state"] | {"next": _next_start(run)}
        counts = fetched.merge(state, run["began"], whole=full)
    kept = counts.total() - counts["deleted"]
    if not kept:
        log.warning("%s: no record matches. Check the set and the dates.", shown)
    return HarvestSummary(
        kept, counts["new"], counts["changed"], counts["deleted"], state["prefix"]
    )


def _address(url: str) -> tuple[str, str, dict[str, str]]:
    """The base address, the same with no password, and what a pasted request asks for."""
    try:
        parts = urlsplit(url.strip())
        is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address or not url.strip().isprintable():
        remedy = "Give one such as https://example.org/server/oai/request."
        raise InputError(f"{url!r} is not a web address", remedy=remedy)
    arguments = parse_qsl(parts.query)
    own = urlencode([pair for pair in arguments if pair[0] not in _OF_PROTOCOL])
    parts = parts._replace(query=own, fragment="")
    shown = parts._replace(netloc=parts.netloc.rpartition("@")[2])
    return parts.geturl(), shown.geturl(), dict(arguments)


def _moment(given: str | date | None, time_of_day: str) -> str:
    """A date or a time as the protocol writes it, so that these compare as strings."""
    text = str(given or "").strip()
    if found := re.fullmatch(r"(\d{1,2})\.(\d{1,2})\.(\d{4})", text):
        text = f"{found[3]}-{found[2]:0>2}-{found[1]:0>2}"
    try:
        moment = text and datetime.fromisoformat(text if text[10:] else f"{text}T{time_of_day}")
    except ValueError:
        remedy = "Write it as 2024-12-31, 31.12.2024 or 2024-12-31T12:00:00Z."
        raise InputError(f"'{text}' is not a date", remedy=remedy) from None
    return _written(moment) if moment else ""


def _written(moment: datetime) -> str:
    moment = moment.astimezone(UTC) if moment.tzinfo else moment
    return moment.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


def _stamp(text: str) -> str:
    """A repository's own date, or nothing if it is none."""
    try:
        return _moment(text, "00:00:00")
    except InputError:
        return ""


def _planned(repository: Repository, asked: State, earlier: State | None, path: Path) -> State:
    if asked["until"] and asked["since"] > asked["until"]:
        raise InputError("--from is later than --until", remedy="Swap them.")
    for key, name in ("url", "repository"), ("sets", "set"), ("prefix", "format"):
        if earlier and asked[key] and asked[key] != earlier[key]:
            was = ", ".join(listed(earlier[key])) or "all sets"
            problem = f"this is a harvest of another {name}: {was}"
            raise InputError(problem, path=path, remedy="Name another --output, or remove it.")
    identity = repository.ask("Identify")
    state = earlier or {key: asked[key] for key in ("url", "sets", "since")} | {"next": ""}
    start = asked["since"] if asked["since"] not in ("", state["since"]) else None
    return {
        "asked": asked,
        "earlier": earlier,
        "state": state
        | {
            "prefix": state.get("prefix") or _format(repository, asked["prefix"]),
            "since": min(state["since"], asked["since"] or state["since"]),
        },
        "from": (None if asked["full"] else start or state["next"])
        or min(state["since"], start or state["since"]),
        "began": _stamp(identity.findtext("{*}responseDate", "")) or _written(datetime.now(UTC)),
        "digits": 20 if "T" in identity.findtext(".//{*}granularity", "") else 10,
        "tells_deletions": identity.findtext(".//{*}deletedRecord", "").strip() == "persistent",
        "sets_done": 0,
        "token": "",
        "latest": "",
    }


def _format(repository: Repository, wanted: str | None) -> str:
    try:
        reply = repository.ask("ListMetadataFormats")
    except ProtocolError:
        return wanted or FORMATS[-1]
    offered = [(e.text or "").strip() for e in reply.iter("{*}metadataPrefix")]
    if wanted and wanted not in offered:
        problem = f"the repository has no format '{wanted}'"
        raise InputError(problem, path=repository.shown, remedy=f"It has {', '.join(offered)}.")
    return wanted or next((name for name in FORMATS if name in offered), FORMATS[-1])


def _fetch(repository: Repository, run: State, fetched: Fetched) -> Iterator[None]:
    """Fetch the run's lists, with a step for each record."""
    start, end = run["from"], run["asked"]["until"]
    if end and start > end:
        return
    dates = {"from": start[: run["digits"]], "until": end[: run["digits"]]}
    for spec in (run["state"]["sets"] or [None])[run["sets_done"] :]:
        query = {"metadataPrefix": run["state"]["prefix"], "set": spec, **dates}
        for page, token in repository.pages("ListRecords", run["token"], **query):
            records = page.findall("{*}record")
            headers = list(map(header_of, records))
            if not all(name for name, _, _ in headers):
                problem = "a record has no identifier"
                raise InputError(problem, path=repository.shown, remedy="Tell its keeper.")
            run["latest"] = max([run["latest"], *(_stamp(stamp) for _, stamp, _ in headers)])
            run["token"] = token
            fetched.keep(run, records)
            yield from [None] * len(records)
        run["sets_done"], run["token"] = run["sets_done"] + 1, ""


def _compare_lists(repository: Repository, run: State, fetched: Fetched, path: Path) -> None:
    """A repository that forgets its deletions shows them only by what it no longer lists."""
    state = run["state"]
    stamps: dict[str, str] = {}
    try:
        for spec in state["sets"] or [None]:
            query = {"metadataPrefix": state["prefix"], "set": spec}
            for page, _ in repository.pages("ListIdentifiers", **query):
                headers = map(header_of, page.findall("{*}header"))
                stamps |= {name: stamp for name, stamp, deleted in headers if not deleted}
    except ProtocolError as error:
        log.warning("Deletions may have been missed, which --full mends: %s.", error.problem)
        return
    held, just_fetched = {header_of(record)[0] for record in records_in(path)}, fetched.ids()
    if held - just_fetched and not stamps:
        problem = "the repository lists no records now, as if it were being indexed anew"
        raise InputError(problem, path=repository.shown, remedy="Try later, or give --full.")
    fetched.keep(run, [], gone=held - stamps.keys() - just_fetched)
    # One that was missing from an earlier list comes back under its old date.
    for name, stamp in stamps.items():
        if name not in held and name not in just_fetched and _was_covered(_stamp(stamp), run):
            reply: Any = repository.ask(
                "GetRecord", identifier=name, metadataPrefix=state["prefix"]
            )
            fetched.keep(run, reply.findall("{*}GetRecord/{*}record"))


def _was_covered(stamp: str, run: State) -> bool:
    return run["state"]["since"] <= stamp < run["earlier"]["next"]


def _next_start(run: State) -> str:
    """The date from which changes may still be unseen."""
    before = run["state"]["next"] or run["state"]["since"]
    if run["from"] > before:  # there is a gap before what was fetched
        return before
    settled = _written(datetime.fromisoformat(run["began"]) - LAG)
    reached = min(max(run["latest"], settled), run["began"], run["asked"]["until"] or run["began"])
    return reached if run["asked"]["full"] else max(before, reached)
