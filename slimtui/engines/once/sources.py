"""The lines that stand in the context word for word: all that a reference may point at."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from slimtui.engines.context import CallDetails, Context, Exchange, Origin
from slimtui.engines.once.envelopes import unwrap
from slimtui.engines.once.layout import Part, is_search, parts_of
from slimtui.engines.once.markers import OPENING, Address, Place, file_name
from slimtui.engines.once.reading import Absent, read_output, spelled_out
from slimtui.engines.result import Target

# Repeats count as shown, up to this many times the lines that the result does show.
_MOST_REPEATED = 4
_FEWEST_COMMON_CHARACTERS = 90


class Passage:
    """Consecutive lines that the model has, with no gap among them."""

    def __init__(
        self, lines: list[str], first: Address, start: int, path: str = "", is_escaped: bool = False
    ) -> None:
        self.lines = lines
        self.first = first
        self.start = start
        """The first line's position in the whole original."""
        self.path = path
        """The file, where a search names it."""
        self.is_escaped = is_escaped
        """Whether all the lines are inside one line of JSON."""

    @property
    def stop_line(self) -> int:
        return self.first.line + len(self.lines)

    @cached_property
    def name(self) -> str:
        return file_name(self.path) if self.path else ""

    @cached_property
    def first_places(self) -> dict[str, int]:
        return dict(zip(reversed(self.lines), range(len(self.lines) - 1, -1, -1), strict=True))


class Source(NamedTuple):
    passage: Passage
    place: Place
    call: CallDetails

    def target(self, offset: int, count: int) -> Target:
        start = self.passage.start + (0 if self.passage.is_escaped else offset)
        stop = start + (1 if self.passage.is_escaped else count)
        return Target(self.call.id, start, stop, self.place.kind in ("edit", "write"))


class FileUse(NamedTuple):
    """A read of a file, or one change to it."""

    kind: str
    name: str
    path: str
    change: int = 0


class ExchangeIndex:
    """What one exchange shows. Most of it is worked out only when a result needs it."""

    def __init__(self, origin: Origin, call: CallDetails, blocks: Sequence[str]) -> None:
        self.call = call
        self._origin, self._blocks = origin, blocks
        self.files = [
            FileUse("edit" if old_text else "write", file_name(path), path, index)
            for index, (path, old_text, _new_text) in enumerate(call.changes)
        ][::-1]
        """The last first."""
        if call.path and blocks and not call.changes:
            self.files = [FileUse("read", file_name(call.path), call.path)]

    @cached_property
    def may_be_search(self) -> bool:
        return not self.files and (not self._origin.command or is_search(self._origin))

    @cached_property
    def text(self) -> str:
        return "\n".join([unwrap(block)[0] for block in self._blocks])

    @cached_property
    def lines(self) -> frozenset[str]:
        """As they were served or written, which is quick to learn and spares most reading."""
        if self._origin.tool == "read" and OPENING not in self.text:
            return frozenset(line for passage in self.shown for line in passage.lines)
        written = [change.new_text for change in self.call.changes]
        return frozenset(("\n".join(written) if written else self.text).split("\n"))

    def has_enough_of(self, lines: set[str]) -> bool:
        common = lines & self.lines
        return bool(common) and len("".join(common)) >= _FEWEST_COMMON_CHARACTERS

    def may_have_hits_in(self, name: str) -> bool:
        return self.may_be_search and name in self.text

    def passages(self, use: FileUse) -> list[Passage]:
        return self.shown if use.kind == "read" else [self._written[use.change]]

    @cached_property
    def _outputs(self) -> list[tuple[Sequence[Part | Absent], bool]]:
        texts = [unwrap(block) for block in self._blocks]
        return [
            (read_output(text) or [Part(0, text.split("\n"))], bool(wrapping))
            for text, wrapping in texts
        ]

    @cached_property
    def stand_ins(self) -> list[Absent]:
        """Its references and repeats."""
        items = (item for output, _is_escaped in self._outputs for item in output)
        return [item for item in items if isinstance(item, Absent) and (item.place or item.back)]

    @cached_property
    def line_count(self) -> int:
        """Of the original."""
        return sum(output[-1].stop for output, _is_escaped in self._outputs)

    @cached_property
    def shown(self) -> list[Passage]:
        passages: list[Passage] = []
        offset = 0
        for output, is_escaped in self._outputs:
            parts = list(spelled_out(output, _MOST_REPEATED))
            for part in (*_joined(self._numbered(parts)), *_joined(self._printed(parts))):
                is_numbered = part.number is not None
                first = Address(part.start + 1 if part.number is None else part.number, is_numbered)
                start = offset + (0 if is_escaped else part.start)
                passages.append(Passage(list(part.lines), first, start, part.path, is_escaped))
            offset += 1 if is_escaped else output[-1].stop
        return _without_clashes(passages)

    @cached_property
    def _written(self) -> list[Passage]:
        """The new text of each change. Positions run on from one change to the next."""
        passages = []
        start = 0
        for change in self.call.changes:
            passages.append(Passage(change.new_text.split("\n"), Address(1, True), start))
            start += len(passages[-1].lines)
        return passages

    def _numbered(self, parts: list[Part]) -> Iterator[Part]:
        has_run = any(part.number is not None for part in parts)
        for part in parts:
            if part.number is not None:
                yield part
            # What a read with sparse numbers leaves unnumbered is its envelope.
            elif not (has_run and self.call.path):
                found = parts_of(part.lines, self._origin, part.start)
                yield from (each for each in found if each.number is not None)

    def _printed(self, parts: list[Part]) -> Iterator[Part]:
        """The lines as the tool printed them, so that a search can be found to repeat another."""
        for part in parts:
            if part.number is None:
                yield part
            elif part.role or is_search(self._origin):
                yield Part(part.start, part.rows(with_path=True))


def index_of(exchange: Exchange) -> ExchangeIndex:
    index = exchange.index or ExchangeIndex(exchange.origin, exchange.call, exchange.blocks)
    exchange.index = index
    return index


def file_of(call: CallDetails) -> str | None:
    """The one file whose lines a call's result shows, if that is known."""
    changed = {change.path for change in call.changes}
    return call.path or (changed.pop() if len(changed) == 1 else None)


def sources_of_file(context: Context, path: str) -> Iterator[Source]:
    """The lines of one file that the context shows, the latest first."""
    name = file_name(path)
    counts: Counter[str] = Counter()
    for back, index in enumerate(_latest_first(context)):
        call = index.call
        if index.may_have_hits_in(name):
            hits = (passage for passage in index.shown if _is_file(passage.path, path))
            yield from (Source(each, Place("result", back, each.name), call) for each in hits)
        for use in index.files:
            if use.name == name:
                counts[use.kind] += 1
                if use.path == path:
                    place = Place(use.kind, counts[use.kind], name)
                    yield from (Source(passage, place, call) for passage in index.passages(use))


def sources_with(context: Context, lines: set[str] | None) -> Iterator[Source]:
    """What the context shows, the latest first: all, or what has enough of `lines` to matter."""
    indexes = _latest_first(context)
    mattering = [lines is None or index.has_enough_of(lines) for index in indexes]
    counts: dict[tuple[str, str], int] = {}
    for back, index in enumerate(indexes if any(mattering) else ()):
        call, matters = index.call, mattering[back]
        if matters and not index.files:
            yield from (
                Source(each, Place("result", back, each.name), call) for each in index.shown
            )
        for use in index.files:
            count = counts[use[:2]] = counts.get(use[:2], 0) + 1
            if matters:
                place = Place(use.kind, count, use.name)
                yield from (Source(passage, place, call) for passage in index.passages(use))


def _latest_first(context: Context) -> list[ExchangeIndex]:
    """The first stands for the call itself, whose edit or write its result may echo."""
    earlier = [exchange.index or index_of(exchange) for exchange in reversed(context.earlier)]
    return [ExchangeIndex(Origin(), context.call, ()), *earlier]


@lru_cache(maxsize=1024)
def _is_file(spelled: str, path: str) -> bool:
    """Whether a search's spelling of a path, which may be relative, can be the file `path`."""
    tail, whole = (f"/{each}".replace("\\", "/").casefold() for each in (spelled, path))
    return bool(spelled) and whole.endswith(tail.replace("/./", "/"))


def _joined(parts: Iterable[Part]) -> list[Part]:
    joined: list[Part] = []
    lines: list[str] = []
    for part in parts:
        last = joined[-1] if joined else None
        if (
            last
            and (last.stop, last.path) == (part.start, part.path)
            and (last.number is None or last.number + len(lines) == part.number)
        ):
            lines += part.lines
        else:
            lines = list(part.lines)
            joined.append(part._replace(lines=lines))
    return joined


def _without_clashes(passages: list[Passage]) -> list[Passage]:
    """Of passages whose lines a marker would name alike, keep the longer."""

    def key(passage: Passage) -> tuple[str, bool]:
        return passage.name, passage.first.is_numbered

    kept: list[Passage] = []
    for passage in sorted(passages, key=lambda each: (key(each), each.first.line)):
        last = kept[-1] if kept else None
        clashes = last and key(last) == key(passage) and passage.first.line < last.stop_line
        if not last or not clashes:
            kept.append(passage)
        elif len(passage.lines) > len(last.lines):
            kept[-1] = passage
    return kept
