"""Where Claude Code keeps what belongs to a session."""

import os

lazy from slimtui.stores.logs.values import as_dict, as_text, parse_object

SUBAGENTS = f"{os.sep}subagents{os.sep}"
_MAX_META_CHARS = 2**20


def session_folder(log: str) -> str:
    """The folder beside a log that has its name. A subagent shares that of its session."""
    session, is_subagent, _name = log.rpartition(SUBAGENTS)
    return session if is_subagent else log.removesuffix(".jsonl")


def subagent_kind(log: str) -> str:
    """From the small file beside a subagent's log."""
    try:
        with open(f"{log.removesuffix('.jsonl')}.meta.json", encoding="utf-8") as file:
            return as_text(as_dict(parse_object(file.read(_MAX_META_CHARS))).get("agentType"))
    except OSError, ValueError:
        return ""
