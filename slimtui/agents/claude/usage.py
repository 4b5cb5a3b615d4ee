"""What Claude Code's usage objects say."""

from typing import NamedTuple

from slimtui.stores.logs.values import JsonObject, as_count, as_dict, as_dicts, as_text
from slimtui.stores.model import Usage

_ORDINARY = ("message", "fallback_message")
_SIDE_KINDS = {"advisor_message": "advisor", "compaction": "compaction"}
_SHORTEST_UNIQUE_ID = 20


class Sampling(NamedTuple):
    """One run of a model within a reply."""

    kind: str | None
    """That of a side request; None for the run whose context is the conversation's."""
    model: str
    usage: Usage


def samplings(usage: JsonObject) -> list[Sampling]:
    """The top-level figures add up the ordinary runs, and leave out an advisor's."""
    runs = as_dicts(usage.get("iterations"))
    ordinary = [run for run in runs if run.get("type") in _ORDINARY] if len(runs) > 1 else []
    if not ordinary:
        return [Sampling(None, "", usage_of(usage, usage))]
    return [
        Sampling(
            None if run is ordinary[-1] else _SIDE_KINDS.get(as_text(run.get("type")), "other"),
            as_text(run.get("model")),
            usage_of(run, usage),
        )
        for run in runs
    ]


def usage_of(usage: JsonObject, whole: JsonObject) -> Usage:
    """Of one run. Only the `whole` reply's usage says how and where it was served."""
    split = as_dict(usage.get("cache_creation"))
    hour = as_count(split.get("ephemeral_1h_input_tokens")) or 0
    written = as_count(usage.get("cache_creation_input_tokens"))
    if written is None:
        written = hour + (as_count(split.get("ephemeral_5m_input_tokens")) or 0)
    hour = min(hour, written)
    hit, miss = as_count(usage.get("cache_read_input_tokens")), as_count(usage.get("input_tokens"))
    if miss is not None:
        hit, miss = hit or 0, miss + written
    reasoning = as_count(as_dict(usage.get("output_tokens_details")).get("thinking_tokens")) or 0
    output = as_count(usage.get("output_tokens"))
    is_fast = whole.get("speed") == "fast" and usage.get("type") != "advisor_message"
    tier, is_regional = "fast" if is_fast else "", whole.get("inference_geo") == "us"
    return Usage(hit, miss, output, written - hour, hour, reasoning, tier, is_regional)


def given_id(row: JsonObject) -> str:
    return f"{as_text(row['message'].get('id'))} {as_text(row.get('requestId'))}".strip()


def reply_id(row: JsonObject, is_reused: bool = False) -> str:
    """The same for a reply and for its copy in another log. A relay's ids need the time too."""
    given = given_id(row)
    is_unique = len(given) >= _SHORTEST_UNIQUE_ID and not is_reused
    return given if is_unique or not given else f"{given} {as_text(row.get('timestamp'))}"
