"""The lines that stand in the context word for word: all that a reference may point at."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from slimtui.engines.context import CallDetails, Context, Exchange, Origin
from slimtui.engines.lazy import lazy
from slimtui.engines.once.envelopes import unwrap
from slimtui.engines.once.layout import Part, is_search, parts_of
from slimtui.engines.once.markers import Address, Place, file_name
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

    @lazy
    def name(self) -> str:
        return file_name(self.path) if self.path else ""

    @lazy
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


class ExchangeIndex:
    """What one exchange shows. Each part is worked out when a result first needs it."""

    def __init__(self, origin: Origin, call: CallDetails, blocks: Sequence[str]) -> None:
        self._origin, self._call, self._blocks = origin, call, blocks

    @lazy
    def files(self) -> list[tuple[str, str, int | None]]:
        """What it did to which file's name, the last first, with the index of each change."""
        changes = self._call.changes
        if self._call.path and not changes:
            return [("read", file_name(self._call.path), None)]
        return [
            ("edit" if change.old_text else "write", file_name(change.path), index)
            for index, change in reversed(list(enumerate(changes)))
        ]

    @lazy
    def may_be_search(self) -> bool:
        return is_search(self._origin) or not self._origin.command

    @lazy
    def lines(self) -> frozenset[str]:
        """As they were served or written, which is quick to learn and spares most reading."""
        written = [change.new_text for change in self._call.changes]
        texts = written or [unwrap(block)[0] for block in self._blocks]
        return frozenset("\n".join(texts).split("\n"))

    @lazy
    def _outputs(self) -> list[tuple[Sequence[Part | Absent], bool]]:
        texts = [unwrap(block) for block in self._blocks]
        return [
            (read_output(text) or [Part(0, text.split("\n"))], bool(wrapping))
            for text, wrapping in texts
        ]

    @lazy
    def stand_ins(self) -> list[Absent]:
        """Its references and repeats."""
        items = (item for output, _is_escaped in self._outputs for item in output)
        return [item for item in items if isinstance(item, Absent) and (item.place or item.back)]

    @lazy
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

    @lazy
    def written(self) -> list[Passage]:
        """The new text of each change. Positions run on from one change to the next."""
        passages = []
        start = 0
        for change in self._call.changes:
            passages.append(Passage(change.new_text.split("\n"), Address(1, True), start))
            start += len(passages[-1].lines)
        return passages

    def _numbered(self, parts: list[Part]) -> Iterator[Part]:
        for part in parts:
            if part.number is not None:
                yield part
            else:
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
    if not isinstance(index := exchange.index, ExchangeIndex):
        index = exchange.index = ExchangeIndex(exchange.origin, exchange.call, exchange.blocks)
    return index


def file_of(call: CallDetails) -> str | None:
    """The one file whose lines a call's result shows, if that is known."""
    changed = {change.path for change in call.changes}
    return call.path or (changed.pop() if len(changed) == 1 else None)


def sources_of_file(context: Context, path: str) -> Iterator[Source]:
    """The lines of one file that the context shows, the latest first."""
    name = file_name(path)
    for place, exchange, change in _places(context, name):
        call = exchange.call
        if change is not None:
            if call.changes[change].path == path:
                yield Source(index_of(exchange).written[change], place, call)
        elif call.path == path:
            yield from (Source(passage, place, call) for passage in index_of(exchange).shown)
        elif not call.path and index_of(exchange).may_be_search:
            if any(name in block for block in exchange.blocks):
                hits = (each for each in index_of(exchange).shown if _is_file(each.path, path))
                yield from (Source(each, place._replace(name=name), call) for each in hits)


def sources_with(context: Context, lines: set[str] | None) -> Iterator[Source]:
    """What the context shows, the latest first: all, or what has enough of `lines` to matter."""
    for place, exchange, change in _places(context, None):
        index = index_of(exchange)
        if lines is not None:
            common = lines & index.lines
            if not common or sum(map(len, common)) < _FEWEST_COMMON_CHARACTERS:
                continue
        for passage in index.shown if change is None else [index.written[change]]:
            named = place._replace(name=passage.name) if place.kind == "result" else place
            yield Source(passage, named, exchange.call)


def _places(context: Context, name: str | None) -> Iterator[tuple[Place, Exchange, int | None]]:
    """Each result, and each change by its index, as a marker names it. The latest comes first.

    With a `name`, reads and changes of files with other names are left out.
    """
    counts: dict[tuple[str, str], int] = {}
    exchanges = [Exchange(Origin(), context.call, ()), *reversed(context.earlier)]
    for back, exchange in enumerate(exchanges):
        files = index_of(exchange).files
        if back and not files:
            yield Place("result", back, ""), exchange, None
        for kind, file, change in files:
            if name in (None, file) and (back or change is not None):
                count = counts[kind, file] = counts.get((kind, file), 0) + 1
                yield Place(kind, count, file), exchange, change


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
