"""dsh logs, for their requests alone."""

from slimtui.agents.dsh.reader import DshReader
from slimtui.stores.logs.usage_only import UsageOnly


class DshUsageReader(UsageOnly, DshReader):
    pass
