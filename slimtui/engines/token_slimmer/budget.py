"""The token budget of a result, and the analysis intent that would double it."""

import re
from collections.abc import Iterable
from math import floor

from slimtui.engines.base import budget_key
from slimtui.engines.context import Origin
from slimtui.engines.settings import Settings
from slimtui.engines.text.content_type import FACTORS
from slimtui.engines.text.measure import ascii_spaces

_BLOCK_OVERHEAD = 60

_INTENT = (
    r"分析|审查|检查|排查|诊断|研究|解释|说明|为什么|怎么回事|修复|调试|定位|找出问题"
    r"|\b(?:analy[sz]|review|inspect|examin|investigat|diagnos|explain|why|debug|trace|fix"
    r"|breakdown|root\s*+cause)"
    r"|\b(?:what(?:'s| is) (?:wrong|happening|going on)|(?:figure|work) out"
    r"|find (?:the )?(?:bug|issue|problem|cause))\b"
)


def asks_for_analysis(message: str) -> bool:
    """Whether the plugin would double its budgets after this user message, if dsh showed it."""
    return bool(re.search(_INTENT, ascii_spaces(message), re.ASCII | re.IGNORECASE))


def base_budget(settings: Settings, origin: Origin) -> int:
    """0 if the plugin does not touch such a result."""
    base: int = settings[budget_key(origin)]
    return base if settings["enabled"] else 0


def budget_for(base: int, content_types: Iterable[str], intent: bool) -> int:
    """The tokens that a result's blocks share, from the base budget and their types."""
    allowances = [floor(base * FACTORS[kind]) * (2 if intent else 1) for kind in content_types]
    if not allowances:
        return 0
    # Dividing and multiplying again can lose a token, as it does in the plugin.
    total = floor(base * (max(allowances) / base))
    return max(0, total - _BLOCK_OVERHEAD * len(allowances))
