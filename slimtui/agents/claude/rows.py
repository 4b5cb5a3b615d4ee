"""The fields of Claude Code's rows that are read. Most of a log's bytes are in others."""

from typing import Any, TypedDict


class _EchoedReply(TypedDict, total=False):
    id: Any
    model: Any
    usage: Any


class _EchoedRow(TypedDict, total=False):
    requestId: Any
    timestamp: Any
    message: _EchoedReply


class _ProgressData(TypedDict, total=False):
    message: _EchoedRow | str | None


class SmallFields(TypedDict, total=False):
    type: Any
    subtype: Any
    uuid: Any
    parentUuid: Any
    sessionId: Any
    parentSessionId: Any
    parentLastUuid: Any
    isSidechain: Any
    timestamp: Any
    cwd: Any
    requestId: Any
    isMeta: Any
    isCompactSummary: Any
    compactMetadata: Any
    microcompactMetadata: Any
    supersedesUuids: Any
    retractedMessageUuids: Any
    attributionAgent: Any
    shapeHash: Any
    summary: Any
    aiTitle: Any
    customTitle: Any
    data: _ProgressData


class ClaudeRow(SmallFields, total=False):
    message: Any
    attachment: Any
    rendered: Any
    shape: Any
