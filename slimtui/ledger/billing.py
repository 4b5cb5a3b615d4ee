"""Going away: import from `slimtui.bill.billing`."""

from slimtui.bill.billing import Billing

__all__ = ["Billing"]
