"""What a widget asks of the screen around it. These messages are its only way up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from textual.message import Message
from textual.notifications import SeverityLevel

from slimtui.engines.options import Value
from slimtui.engines.settings import Settings
from slimtui.ledger.selection import Selection
from slimtui.report.comparison.subject import Subject
from slimtui.ui.actions import Action, Handler
from slimtui.ui.preferences import Preferences
lazy from slimtui.ledger.advice import Advised


@dataclass(eq=False, repr=False)
class Perform(Message):
    """As if the action's key had been pressed."""

    action: Action


@dataclass(eq=False, repr=False)
class Notice(Message):
    text: str
    severity: SeverityLevel = "information"


@dataclass(eq=False, repr=False)
class Failed(Message):
    error: Exception


@dataclass(eq=False, repr=False)
class Copy(Message):
    text: str


@dataclass(eq=False, repr=False)
class Ask(Message):
    """For a line of text. The prompt stays open while `accept` raises `SlimtuiError`."""

    title: str
    accept: Callable[[str], object]
    value: str = ""
    help: str = ""


class Choice(NamedTuple):
    title: str
    handler: Handler
    detail: str = ""


@dataclass(eq=False, repr=False)
class Choose(Message):
    title: str
    choices: Sequence[Choice]


@dataclass(eq=False, repr=False)
class ChangeSettings(Message):
    settings: Settings


@dataclass(eq=False, repr=False)
class ChangeLever(Message):
    key: str
    value: Value | None


@dataclass(eq=False, repr=False)
class TakeAdvice(Message):
    advised: "Advised"


@dataclass(eq=False, repr=False)
class SwitchEngine(Message):
    name: str


@dataclass(eq=False, repr=False)
class ChangePreferences(Message):
    preferences: Preferences


@dataclass(eq=False, repr=False)
class InspectResults(Message):
    selection: Selection


@dataclass(eq=False, repr=False)
class InspectSubject(Message):
    subject: Subject
    lines: Sequence[int] = ()
    """Those to go to."""


@dataclass(eq=False, repr=False)
class InspectCounter(Message):
    """The results behind one of the totals."""

    counter: str


class ViewChanged(Message):
    """The hints, or the budget that acts on what is in view, may be others now."""
