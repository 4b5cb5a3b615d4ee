"""Which earlier read each edit rested on."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from slimtui.engines.plain import line_number, without_line_numbers
from slimtui.ledger.findings import Need
from slimtui.stores.model import Result, Session


class Reliance(NamedTuple):
    """An edit whose old text stands in a read, the latest such read before it."""

    edit: Result
    read: Result
    old_text: str
    line: int


def find_reliances(session: Session) -> Iterator[Reliance]:
    reads: dict[str, list[Result]] = {}
    load = lru_cache(maxsize=16)(_readings)
    for result in session.results:
        call = result.call
        if call.path and result.origin.tool == "read":
            reads.setdefault(call.path, []).append(result)
        elif call.edits and not result.inherited:
            for path, old_text in call.edits():
                old_text = old_text.replace("\r\n", "\n")
                places = (
                    Reliance(result, read, old_text, text.count("\n", 0, at))
                    for read in reversed(reads.get(path, []) if old_text.strip() else [])
                    for text in load(read)
                    if (at := text.find(old_text)) >= 0
                )
                if found := next(places, None):
                    yield found


def needs_of(reliance: Reliance, lines: list[str]) -> list[Need]:
    """Each line of the old text, with every line of the read that would have shown it."""
    return [
        Need(text, tuple(i for i, line in enumerate(lines) if text in line), reliance.line + offset)
        for offset, text in enumerate(reliance.old_text.split("\n"))
        if text.strip()
    ]


def _readings(read: Result) -> tuple[str, ...]:
    """The file's text, if the read numbered its lines, and then the read as it is."""
    text = "\n".join(read.text.load()).replace("\r\n", "\n")
    is_numbered = any(line_number(line) for line in text[:20_000].split("\n", 8)[:8])
    return (without_line_numbers(text), text) if is_numbered else (text,)
