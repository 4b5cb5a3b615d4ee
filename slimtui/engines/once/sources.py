"""The texts that the model already has, and which of them a reference may rely on."""

import ntpath
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import count, islice
from typing import NamedTuple

from slimtui.engines.context import CallDetails, Context, Exchange, Origin
from slimtui.engines.host import Host
from slimtui.engines.once import markers
from slimtui.engines.once.envelopes import unwrap
from slimtui.engines.once.layout import Run, runs_of
from slimtui.engines.once.reading import Absent, read_output
from slimtui.engines.result import Target

MOST_CALLS_BACK = 400
"""A model could hardly follow a reference further."""
# Output that is not a file's is compared with every kind of result, so it looks less far back.
_MOST_CALLS_BACK_FOR_OUTPUT = 40
# A model that looks for a line meets the latest copies first.
_MOST_COPIES = 64
_FEWEST_COMMON_CHARACTERS = 120
# A text can claim any number of absent lines.
_MOST_ABSENT_LINES = 100_000


class Copy:
    """One earlier text: a block of a result, or what a call wrote to a file."""

    def __init__(
        self,
        lines: Sequence[str | None],
        origin: Origin,
        call: CallDetails,
        whole: Target,
        path: str,
    ) -> None:
        self.lines = lines
        """Without their numbers. None where the text shows no such line."""
        self.origin, self.call, self.path = origin, call, path
        self.kind = (path, whole.is_written)
        """Copies of one kind have names that a model may take for each other."""
        self._whole = whole

    def name(self, reader: Context) -> str:
        """What a reference in the result of that context's call says."""
        if not self.path:
            return markers.result_source(self.origin, self.call.subject)
        path = self.path
        if path == file_of(reader.call):
            calls = [each.call for each in reader.earlier]
            changed = {change.path for call in calls for change in call.changes}
            path = markers.short_path(path, changed.union(call.path or "" for call in calls))
        return markers.file_source(path, self._whole.is_written)

    @cached_property
    def positions(self) -> dict[str | None, int]:
        return dict(zip(self.lines, count()))

    @cached_property
    def counts(self) -> Counter[str | None]:
        return Counter(self.lines)

    def target(self, start: int, stop: int) -> Target:
        whole = self._whole
        is_one_line_of_json = whole.stop == whole.start + 1
        start, stop = (0, 1) if is_one_line_of_json else (start, stop)
        return whole._replace(start=whole.start + start, stop=whole.start + stop)


class ExchangeIndex:
    """What one exchange shows, worked out only when a result needs it."""

    def __init__(self, exchange: Exchange, host: Host) -> None:
        self.origin, self.call, self.blocks = exchange.origin, exchange.call, exchange.blocks
        self._host = host
        self.may_be_lost = exchange.is_pruned or host.may_prune(exchange.blocks)

    @cached_property
    def lines(self) -> frozenset[str | None]:
        """As they were served or written, which is quick to learn and spares most reading."""
        written = [change.new_text for change in self.call.changes]
        text = "\n".join(written or [unwrap(block)[0] for block in self.blocks])
        if self.origin.tool == "read" and not text.startswith(markers.OPENING):
            return frozenset(line for copy in self.copies for line in copy.lines)
        return frozenset(text.split("\n"))

    @cached_property
    def outputs(self) -> list[list[Run | Absent]]:
        texts = (unwrap(block)[0] for block in self.blocks)
        return [read_output(text) or [Run(0, text.split("\n"))] for text in texts]

    @cached_property
    def copies(self) -> list[Copy]:
        call = self.call
        copies, start = [], 0
        for change in call.changes:
            written = change.new_text.split("\n")
            whole = Target(call.id, start, start := start + len(written), is_written=True)
            copies.append(Copy(written, self.origin, call, whole, change.path))
        if call.changes:
            return copies
        for block, output in zip(self.blocks, self.outputs, strict=True):
            stop = start + (1 if unwrap(block)[1] else output[-1].stop)
            if output[-1].stop <= len(block) + _MOST_ABSENT_LINES:
                whole = Target(call.id, start, stop)
                lines = self._lines_of(output)
                copies.append(Copy(lines, self.origin, call, whole, call.path or ""))
            start = stop
        return copies

    def _lines_of(self, output: Sequence[Run | Absent]) -> list[str | None]:
        origin, items = self.origin, list[Run | Absent]()
        for item in output:
            if isinstance(item, Run) and item.number is None:
                items += runs_of(item.lines, origin, self._host, item.start)
            else:
                items.append(item)
        # All else in a numbered read is its envelope.
        has_envelope = origin.tool == "read" and any(item.number is not None for item in items)
        lines: list[str | None] = []
        for item in items:
            length = item.stop - item.start
            if isinstance(item, Absent):
                repeated = lines[-item.back :][:length] if item.back else [None]
                lines += (repeated * -(-length // len(repeated)))[:length]
            elif item.role or (has_envelope and item.number is None):
                lines += [None] * length
            else:
                lines += item.lines
        return lines


class Earlier(NamedTuple):
    sources: list[Copy]
    """What a reference may point at, the latest first."""
    copies: list[Copy]
    """Those, and all that a model might take for one of them."""


def index_of(exchange: Exchange, host: Host) -> ExchangeIndex:
    index: ExchangeIndex = exchange.index or ExchangeIndex(exchange, host)
    exchange.index = index
    return index


def file_of(call: CallDetails) -> str | None:
    """The one file whose lines a call's result shows, if that is known."""
    if call.path or not call.changes:
        return call.path
    changed = {change.path for change in call.changes}
    return changed.pop() if len(changed) == 1 else None


def concerns(call: CallDetails, path: str) -> bool:
    return call.path == path or any(change.path == path for change in call.changes)


def earlier_texts(context: Context, origin: Origin, lines: Sequence[str]) -> Earlier:
    """The copies of the file that a result shows, or else of any text with enough of `lines`."""
    host, path = context.host, file_of(context.call)
    # The call itself comes first, since its result may echo what it wrote.
    exchanges = [Exchange(origin, context.call, ()), *reversed(context.earlier)]
    if path:
        found = [
            (back, each)
            for back, each in enumerate(exchanges)
            if each.call.path == path or (each.call.changes and concerns(each.call, path))
        ]
    else:
        wanted = set(lines)
        found = [
            (back, each)
            for back, each in enumerate(exchanges[: _MOST_CALLS_BACK_FOR_OUTPUT + 1])
            if _may_be_printed(each, origin) and _has_enough(index_of(each, host).lines, wanted)
        ]
    del found[_MOST_COPIES:]
    reach = _calls_in_reach(context, found[-1][0]) if found else 0
    kept = [each for back, each in found if back <= reach and not index_of(each, host).may_be_lost]
    if not (sources := _copies(kept, host, path)):
        return Earlier([], [])
    rivals = [each for _back, each in found]
    if not path:
        # A model may take any command's output for the one that is named, but no other file.
        paths = {source.path or None for source in sources}
        alike = (each for each in exchanges if file_of(each.call) in paths and each not in rivals)
        sharing = (each for each in alike if not wanted.isdisjoint(index_of(each, host).lines))
        rivals += islice(sharing, _MOST_COPIES - len(rivals))
    return Earlier(sources, _copies(rivals, host, path))


def _copies(exchanges: Sequence[Exchange], host: Host, path: str | None) -> list[Copy]:
    copies = (copy for each in exchanges for copy in index_of(each, host).copies)
    return [copy for copy in copies if path in (None, copy.path)]


def _may_be_printed(exchange: Exchange, origin: Origin) -> bool:
    """A command seldom prints a file that it does not name."""
    path = exchange.call.path
    return not (path and origin.command) or ntpath.basename(path).lower() in origin.command.lower()


def _has_enough(known: frozenset[str | None], wanted: set[str]) -> bool:
    common = wanted.intersection(known)
    return len(common) > 2 and sum(map(len, common)) >= _FEWEST_COMMON_CHARACTERS


def _calls_in_reach(context: Context, most: int) -> int:
    """How many of the latest calls, up to `most`, the agent will keep as long as this result."""
    host, later = context.host, context.call.time
    if host.may_outlive_earlier(context.prompt_tokens):
        return 0
    if host.clears_after_seconds is not None:
        for back in range(most):
            time = context.earlier[-1 - back].call.time
            if time is None or later is None or later - time >= host.clears_after_seconds:
                return back
            later = time
    return most
