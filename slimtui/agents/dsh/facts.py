"""As observed in dsh 0.2.1."""

from slimtui.agents.facts import CompactionFacts, Facts, ToolSwitch

_WINDOW, _RESERVED, _RETAINED = 1_000_000, 321_536, 119_000
_PRUNING = 2275, 1422
"""A result of over 8,192 characters keeps 5,120."""
_TOOL_ROWS = {
    "tool-workflow": (956, "workflow"),
    "tool-fs": (861, "read read_image edit write"),
    "tool-bash": (608, "bash"),
    "tool-goal": (583, "create_goal get_goal update_goal"),
    "tool-fs-search": (426, "glob grep"),
    "tool-jobs": (398, "job_list job_output job_kill"),
    "tool-subagent-fork": (323, "subagent_fork"),
    "tool-subagent": (297, "subagent"),
    "tool-subagent-control": (261, "send_message interrupt_agent"),
    "tool-web": (242, "web_search web_fetch"),
    "tool-todo": (221, "todo_write"),
    "tool-subagent-list-agents": (158, "list_agents"),
    "plan-mode": (120, "exit_plan_mode"),
    "tool-skill": (83, "skill"),
    "tool-working-directory": (83, "working_directory"),
}


def default_threshold(window: int | None) -> int | None:
    window = window or _WINDOW
    return min(window * 4 // 5, window - _RESERVED) if window > _RESERVED else None


def recent_tokens(threshold: int) -> int:
    """The share of the threshold that it keeps by default, and never more than it keeps then."""
    return min(threshold * _RETAINED // (_WINDOW - _RESERVED), _RETAINED)


FACTS = Facts(
    CompactionFacts(
        default_threshold,
        restored_tokens=0,
        recent_tokens=recent_tokens,
        summarises_recent=False,
        pruning=_PRUNING,
    ),
    tool_switches=tuple(
        ToolSwitch(f"- {{id: {row}, disabled: true}}", tokens, tuple(tools.split()))
        for row, (tokens, tools) in _TOOL_ROWS.items()
    ),
)
