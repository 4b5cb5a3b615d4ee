"""As observed in Codex 0.177.4."""

from slimtui.agents.facts import CompactionFacts, Facts, ToolSwitch

_SUBAGENT_TOOLS = ("spawn_agent", "send_input", "wait_agent", "close_agent", "resume_agent")


def _default_threshold(logged_window: int | None) -> int:
    """It compacts at 90% of the window, and logs 95% of it."""
    return round(logged_window * 90 / 95) if logged_window else 244_800


FACTS = Facts(
    CompactionFacts(_default_threshold),
    tool_switches=(
        ToolSwitch("agents.enabled = false", 1970, _SUBAGENT_TOOLS),
        ToolSwitch(
            "tools.experimental_request_user_input.enabled = false", 400, ("request_user_input",)
        ),
        ToolSwitch("features.view_image = false", 90, ("view_image",)),
    ),
)
