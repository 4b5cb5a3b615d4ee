"""Telling which items of a rollout make one request, and what that request used."""

from slimtui.stores.gaps import NO_PARENT
from slimtui.stores.logs.builder import NO_USAGE, SessionBuilder
from slimtui.stores.logs.calls import signature
from slimtui.stores.logs.rows import as_time
from slimtui.stores.logs.values import JsonObject, as_count, as_dict, as_text, text_blocks
from slimtui.stores.model import Usage

CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_TIERS = {"priority": "fast", "default": "", "standard": "", "auto": ""}


class RequestBuilder(SessionBuilder):
    """Nothing in a rollout names the request that an item belongs to.

    Some versions report a reply's usage before its items and some after, so a request begins with
    whichever comes first and is complete when it has both.
    """

    def start(self) -> None:
        self.tier = ""
        self.in_reply = False
        self.awaits_usage = False
        self.after_output = False
        self.said: str | None = None
        """The latest reply's text; None once it has made a call."""
        self.has_items = False
        self.lead_up = ""
        """Stands for the latest reply, with all that led up to it unless it `is_unique`."""
        self.is_unique = False
        self.usage_id = ""
        self.total: JsonObject = {}
        self.reports_usage = False
        self.has_record = False
        """Whether the latest reply's usage came in a record, which a count then only repeats."""
        self.records_follow_items = False
        self.responses: set[str] = set()

    def _note_tier(self, settings: JsonObject) -> None:
        if "service_tier" in settings:
            tier = as_text(settings["service_tier"])
            self.tier = _TIERS.get(tier, tier)

    def _token_count(self, row: JsonObject, info: JsonObject) -> None:
        total = as_dict(info.get("total_token_usage"))
        counts = {key: count for key, value in total.items() if (count := as_count(value))}
        # When the context overflows, Codex reports a total with neither input nor output.
        if counts == self.total or counts.keys() <= {"total_tokens"}:
            return
        last = as_dict(info.get("last_token_usage")) or {
            key: counts[key] - self.total.get(key, 0) if key in counts else 0 for key in total
        }
        self.total = counts
        # A fork may copy these rows without the replies.
        total_id = str(sorted(counts.values()))
        self.other_ids.append(total_id)
        if self.has_record or (NO_PARENT in self.gaps and not self.context.turn):
            return
        self.set_time(as_time(row.get("timestamp")))
        self._report(_usage(last, self.tier), total_id)

    def _usage_record(self, record: JsonObject) -> None:
        response, usage = as_text(record.get("response_id")), _usage(record["usage"], self.tier)
        if response and response in self.responses:
            return
        self.responses.add(response)
        model = as_text(record.get("model"))
        is_counted = self.requests and not self.has_record and self.requests[-1].usage == usage
        if self.awaits_usage:
            self.records_follow_items = True
            self._report(usage, response, model)
        elif self.records_follow_items and not is_counted:
            self.add_side_request("other", usage, model, _side_id(response))
        elif not is_counted:
            self._report(usage, response, model)
        self.other_ids.append(response)
        self.has_record = True

    def _report(self, usage: Usage, request_id: str, model: str = "") -> None:
        self.reports_usage = True
        if not self.awaits_usage:
            self._begin_request()
        else:
            self.in_reply = False
        self.set_usage(-1, usage, model)
        self.awaits_usage, self.usage_id = False, request_id
        self._name_request()

    def _begin_request(self) -> None:
        self.add_request(NO_USAGE)
        self.in_reply = self.awaits_usage = True
        self.after_output = self.has_items = self.has_record = self.is_unique = False
        self.said = self.usage_id = ""

    def _join_reply(self, item: JsonObject) -> None:
        # Where usage is reported, a reply's parallel calls may alternate with their outputs.
        may_go_on = not self.awaits_usage or (self.reports_usage and item.get("type") in CALLS)
        if not self.in_reply or (self.after_output and not may_go_on):
            self._begin_request()
        is_unique = bool(item.get("call_id") or item.get("encrypted_content"))
        if not self.has_items or is_unique > self.is_unique:
            self.has_items, self.is_unique = True, is_unique
            self.lead_up = signature("" if is_unique else self.lead_up, _content(item))
            # A fork's copy may lack the rest of the reply, and its usage.
            self.other_ids.append(self.lead_up)
            self._name_request()

    def _name_request(self) -> None:
        """A fork's copy has new times, so only what it holds can tell it. Subagents with one prompt
        may begin with the same words or empty reasoning, which is why their usage counts too."""
        reply = self.lead_up if self.has_items else ""
        self.request_ids[-1] = reply if self.is_unique else reply + self.usage_id

    def _take_compaction_request(self, response: str, summary: str) -> Usage | None:
        """The request that wrote the summary is logged as any other is."""
        if found := self.side_requests.get(_side_id(response)):
            request = found.side_request
            self.add_side_request("compaction", request.usage, request.model, found.id)
            return request.usage
        said, self.said = self.said, None
        wrote_it = said is not None and (said in summary if said else not self.has_items)
        if not wrote_it or self.after_output or len(self.requests) <= self.seed.requests:
            return None
        _time, _turn, model, usage = self.requests.pop()
        request_id = self.request_ids.pop()
        self.context.take_back_request()
        self.add_side_request("compaction", usage, model, _side_id(request_id))
        return usage


def _content(item: JsonObject) -> str:
    given = item.get("encrypted_content") or item.get("arguments") or item.get("action")
    given = given or text_blocks(item.get("content") or item.get("summary"))
    return f"{item.get('call_id')} {given}"


def _side_id(request_id: str) -> str:
    return request_id and f"side {request_id}"


def _usage(usage: JsonObject, tier: str) -> Usage:
    """What is read from the cache, or written to it, is a part of `input_tokens`."""
    prompt, output = as_count(usage.get("input_tokens")), as_count(usage.get("output_tokens"))
    reasoning = as_count(usage.get("reasoning_output_tokens")) or 0
    if prompt is None:
        return Usage(None, None, output, reasoning=reasoning, tier=tier)
    hit = min(prompt, as_count(usage.get("cached_input_tokens")) or 0)
    written = min(prompt - hit, as_count(usage.get("cache_write_input_tokens")) or 0)
    return Usage(hit, prompt - hit, output, written, 0, reasoning, tier)
