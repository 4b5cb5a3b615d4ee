"""The fields of Claude Code's rows that are read. Most of a log's bytes are in others."""

from slimtui.stores.logs.rows import only_fields

_SMALL = (
    *("type", "subtype", "uuid", "parentUuid", "timestamp", "cwd", "requestId", "shapeHash"),
    *("sessionId", "parentSessionId", "parentLastUuid", "isSidechain", "attributionAgent"),
    *("isMeta", "isCompactSummary", "compactMetadata", "microcompactMetadata"),
    *("supersedesUuids", "retractedMessageUuids", "summary", "aiTitle", "customTitle"),
)
_REPLY = ("id", "model", "usage")
_ECHOED = only_fields("requestId", "timestamp", message=only_fields(*_REPLY))
_PROGRESS = only_fields(message=_ECHOED | str | None)
_BLOCK = only_fields("type", "id", "tool_use_id", "text")

ROW = only_fields(*_SMALL, "message", "attachment", "rendered", "shape", data=_PROGRESS)
USAGE_ROW = only_fields(
    *_SMALL,
    message=only_fields(*_REPLY, content=str | list[_BLOCK]),  # type: ignore[valid-type]
    attachment=only_fields("type", "commandMode", "origin", "isMeta", "source", "sent", "came"),
    shape=only_fields(),
    data=_PROGRESS,
)
