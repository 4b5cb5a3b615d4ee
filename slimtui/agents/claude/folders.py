"""Where Claude Code keeps what belongs to a session."""

import os

SUBAGENTS = f"{os.sep}subagents{os.sep}"


def session_folder(log: str) -> str:
    """The folder beside a log that has its name. A subagent shares that of its session."""
    session, is_subagent, _name = log.rpartition(SUBAGENTS)
    return session if is_subagent else log.removesuffix(".jsonl")
