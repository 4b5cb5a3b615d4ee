"""The fields of dsh's rows that are read. The others include large copies for its own screens."""

from typing import Any, TypedDict


class _Data(TypedDict, total=False):
    turn: Any
    message: Any
    content: Any
    source: Any
    provenance: Any
    usage: Any
    model: Any
    callId: Any
    toolCallId: Any
    isError: Any
    name: Any
    arguments: Any
    header: Any
    contextWindow: Any
    cwd: Any
    title: Any
    label: Any
    inherited: Any
    error: Any
    provider: Any
    sourceCommandId: Any


class DshRow(TypedDict, total=False):
    """Any row but the header."""

    type: Any
    seq: Any
    time: Any
    surfaceOp: Any
    data: _Data
