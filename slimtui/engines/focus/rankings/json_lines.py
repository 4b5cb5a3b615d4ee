"""What JSON that spans many lines adds to a ranking: failing values, odd records and its shape."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from slimtui.engines.focus.json_text import parse_json
from slimtui.engines.focus.json_values import Standouts, tells_of_failure
from slimtui.engines.focus.rankings.ranking import Ranking, in_turn
from slimtui.engines.focus.traits.similar import SimilarLines
from slimtui.engines.result import Reason
from slimtui.engines.text.line_finder import LineFinder
from slimtui.engines.text.plain import compiled
from slimtui.i18n import N_

_WINDOW = 2048
_MOST_SHAPE = 60
_FAILING_PHRASES = (
    "fail|err|exception|fatal|critical|crash|time|denied|reject|unhealthy|broken|abort|degraded"
    "|down|false|code|status|delete|destroy|replace|remove|失败|错误|异常"
)
_FIELD = r'[ \t-]*"?([\w.-]+)"? *[:=] +(.*?),? *$'


def lift_records(ranking: Ranking, finder: LineFinder, whole_lines: Sequence[str]) -> None:
    """`whole_lines` are not clipped, as the finder's are."""
    count = len(whole_lines)
    windows = -(-count // _WINDOW)
    scores: dict[int, float] = {}
    for start, stop in pairwise(count * n // windows for n in range(windows + 1)):
        parsed = ((i, parse_json(whole_lines[i].lstrip())) for i in range(start, stop))
        records = {line: each[0] for line, each in parsed if each and isinstance(each[0], dict)}
        places, values = list(records), list(records.values())
        ranking.kinds.mark_items(0, places)
        scores |= {places[n]: score for n, score in Standouts(values).within(values).items()}
    # Those that the rules for failures have ranked keep their place among the repeats.
    others = [line for line in scores if not ranking.failures.starts_at(line)]
    others.sort(key=scores.__getitem__, reverse=True)
    ranking.lift(N_("failing or odd record"), in_turn(others, finder.sizes, 4.0), Reason.OUTLIER)


def lift_fields(
    ranking: Ranking, finder: LineFinder, similar: SimilarLines, indents: bytes, is_json: bool
) -> None:
    """For indented JSON, YAML and the like, with one field on each line."""
    lines = finder.lines
    shape = sorted(similar.first_of_key.values(), key=lambda line: (indents[line], line))
    floors = in_turn(shape[:_MOST_SHAPE], finder.sizes, -0.5, pace=0.6)
    ranking.lift(N_("first line with its key"), floors, Reason.STRUCTURE)
    failing = in_turn(_failing_fields(finder), finder.sizes, 3.0, pace=2.0)
    ranking.lift(N_("failing value"), failing, Reason.FAILURE)
    if is_json:
        items = defaultdict(list)
        for line, text in enumerate(lines):
            if line and '":' not in text and text.lstrip()[:1] not in "]}":
                items[indents[line]].append(line)
        for depth, members in items.items():
            ranking.kinds.mark_items(depth, members)


def _failing_fields(finder: LineFinder) -> Iterator[int]:
    """Each different one before the second of any."""
    alike = defaultdict(list)
    for line in finder.holding(_FAILING_PHRASES):
        alike[finder.lines[line]].append(line)
    failing = [
        (rank, line)
        for text, lines in alike.items()
        if (field := compiled(_FIELD).match(text)) and tells_of_failure(field[1], _value(field[2]))
        for rank, line in enumerate(lines)
    ]
    return (line for _rank, line in sorted(failing))


def _value(text: str) -> object:
    parsed = parse_json(text.lower() if text in ("True", "False") else text)
    return parsed[0] if parsed and parsed[1] == len(text) else text
