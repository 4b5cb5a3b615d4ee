"""As observed in Claude Code 2.1.358."""

from slimtui.agents.facts import CompactionFacts, DeferralFacts, Facts

FACTS = Facts(
    CompactionFacts(default_threshold=lambda window: 367_000),
    has_cache_lifetime=True,
    deferral=DeferralFacts(
        loader="ToolSearch",
        essential=("Agent", "Bash", "Edit", "Glob", "Grep", "PowerShell", "Read", "Skill", "Write"),
        usual_sizes={
            "Workflow": 1432,
            "AskUserQuestion": 1180,
            "ScheduleWakeup": 1139,
            "ReportFindings": 739,
            "ListAgents": 451,
        },
    ),
)
