"""Choose the ranking that suits a block. Rare ones are imported late, so `slim` starts sooner."""

from array import array
from collections.abc import Sequence

from slimtui.engines.focus.rankings.failure_order import Failures
from slimtui.engines.focus.rankings.floods import repeated_lines
from slimtui.engines.focus.rankings.listing import rank_listing
from slimtui.engines.focus.rankings.output import Signs, rank_output
from slimtui.engines.focus.rankings.ranking import Ranking, at, in_turn
from slimtui.engines.focus.rankings.source import outline_of, rank_source
from slimtui.engines.focus.text_block import TextBlock
from slimtui.engines.focus.traits.columns import sample_of
from slimtui.engines.focus.traits.danger import by_severity, dangers
from slimtui.engines.focus.traits.line_kinds import Kind, mark_output
from slimtui.engines.focus.traits.similar import SimilarLines
from slimtui.engines.focus.traits.structure import Layout, short_paragraph
from slimtui.engines.result import Reason
from slimtui.engines.text.content_type import content_type
from slimtui.engines.text.failures import FailureList, find_failures
from slimtui.engines.text.line_finder import LineFinder
from slimtui.engines.text.plain import compiled
from slimtui.i18n import N_
lazy from slimtui.engines.focus.rankings import json_lines
lazy from slimtui.engines.focus.rankings.diff import rank_diff

_SAMPLE_LINES = 60
_COMMITS = ("commit ", "changeset:")
_AUTHORS = "\nAuthor: |\nuser: "
_DANGER = 7.0
_QUIET_LEVEL = r"(?i).{0,60}\b(?:info|debug|trace|verbose)\b"


def rank_block(block: TextBlock, forced: str | None) -> Ranking:
    if not block.body:
        return Ranking(0)
    finder = LineFinder(block.content_lines())
    lines = finder.lines
    is_sure = forced == "diff" or (lines[0].startswith(_COMMITS) and finder.has(_AUTHORS))
    may_be_diff = forced in ("diff", None) and (is_sure or finder.has("\n@@ -|\n@@@ -"))
    if may_be_diff and (ranking := rank_diff(finder, is_sure)):
        return ranking
    kind = forced or _kind_of("\n".join(lines[:_SAMPLE_LINES]))
    found = find_failures(finder)
    if forced == "code" or (not forced and _is_source(block, lines, kind, len(found))):
        return rank_source(
            finder, outline_of(lines, block.path), FailureList() if block.is_read else found
        )
    ranking = rank_output_or_data(finder, kind, found, block)
    ranking.is_file_text = block.is_read and kind == "text"
    return ranking


def rank_output_or_data(
    finder: LineFinder,
    kind: str,
    found: FailureList | None = None,
    block: TextBlock | None = None,
) -> Ranking:
    lines = finder.lines
    ranking = Ranking(len(lines))
    signs = read_signs(
        ranking, finder, kind, find_failures(finder) if found is None else found, block
    )
    failures, similar, indents = signs.failures, signs.similar, signs.indents
    is_data = kind in ("json", "table", "search") and len(failures.all) < 3
    if is_data or not failures.all:
        rank_listing(ranking, signs, kind)
    else:
        rank_output(ranking, signs)
    has_records = block and _are_records(lines)
    if has_records or similar.has_fields or kind == "json":
        if block and has_records:
            json_lines.lift_records(ranking, finder, block.content_lines())
        else:
            json_lines.lift_fields(ranking, finder, similar, indents, kind == "json")
    if block and kind != "search":
        # A CI job's set-up removes and replaces much, and none of it is why the job failed.
        is_failed_job = bool(failures.all) and signs.steps[0].start > 0
        _lift_dangers(ranking, finder, [] if is_failed_job else dangers(finder))
    ranking.structure = Layout(finder, indents, ranking.kinds, ranking.failures)
    return ranking


def read_signs(
    ranking: Ranking,
    finder: LineFinder,
    kind: str,
    found: FailureList,
    block: TextBlock | None,
) -> Signs:
    similar = SimilarLines(finder, has_failures=bool(found) and kind != "table")
    warnings, working = mark_output(ranking.kinds, finder)
    if block and block.is_read:
        working = []
    elif kind == "log" and similar.routine_share > 0.5:
        is_quiet = compiled(_QUIET_LEVEL).match
        if 2 * sum(map(bool, map(is_quiet, finder.lines[:_SAMPLE_LINES]))) > _SAMPLE_LINES:
            quiet = finder.holding("info|debug|trace|verbose")
            working = array("i", filter(similar.routine.__getitem__, quiet))
            ranking.kinds.mark(Kind.ROUTINE, working)
    if not (working or found or (block and block.is_read)):
        working = repeated_lines(finder.lines, similar.routine)
        ranking.kinds.mark(Kind.ROUTINE, working)
    known = {"warning": warnings, "working": working, "red": block.red_lines() if block else []}
    return Signs(Failures(finder, found, similar.rare), similar, known)


def _lift_dangers(ranking: Ranking, finder: LineFinder, found: list[int]) -> None:
    sizes = finder.sizes
    ranking.lift(N_("warns of a loss or a break"), in_turn(found, sizes, _DANGER), Reason.SCORE)
    levels = by_severity(finder)
    for lines, top, pace in zip(levels, (_DANGER, -0.4), (1.0, 0.3), strict=False):
        ranking.lift(N_("high severity"), in_turn(lines, sizes, top, pace), Reason.SCORE)
    # A finding is often a short paragraph, of which only one line has the telling word.
    for line in [*found, *(levels[0] if levels else ())][:_SAMPLE_LINES]:
        if paragraph := short_paragraph(finder.lines, line):
            ranking.lift(N_("next to a line that matters"), at(-0.3, paragraph), Reason.CONTEXT)


def _are_records(lines: Sequence[str]) -> bool:
    """Whether most lines are a JSON object each."""
    sample = sample_of(lines)
    return 2 * sum(line.lstrip().startswith('{"') for line in sample) > len(sample)


def _kind_of(opening: str) -> str:
    # The start of an array of objects is no valid JSON, so `content_type` would not know it.
    is_array = opening.startswith("[") and opening[1:].lstrip().startswith("{")
    return "json" if is_array else content_type(opening)


def _is_source(block: TextBlock, lines: Sequence[str], kind: str, failures: int) -> bool:
    """Whether the text is a program or a document. A failing run may quote some of either."""
    if kind in ("log", "search", "json"):
        return False
    if block.is_read:
        outline = len(outline_of(lines, block.path))
        return outline > max(failures, len(lines) / 200) or (kind == "code" and failures < 3)
    sample = lines[:: len(lines) // (5 * _SAMPLE_LINES) + 1]
    return failures < 3 and len(outline_of(sample)) > max(4 * failures, len(sample) / 60)
