"""As observed in Claude Code 2.1.358."""

from slimtui.agents.facts import CompactionFacts, Facts

FACTS = Facts(
    CompactionFacts(default_threshold=lambda window: 367_000),
    has_cache_lifetime=True,
    deferrable_tools={
        "Workflow": 1432,
        "AskUserQuestion": 1180,
        "ScheduleWakeup": 1139,
        "ReportFindings": 739,
        "ListAgents": 451,
    },
)
