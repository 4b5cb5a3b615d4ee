"""What `slim` does to one input: read it as text, slim it, and save the original."""

import os
import re
from typing import NamedTuple

from slimtui.commands.slim.arguments import Arguments
from slimtui.commands.slim.streams import cause_of, is_binary
from slimtui.decoding import decode, ends_lines_with_cr, use_encoding
from slimtui.engines import get_engine
from slimtui.engines.base import TextStats
from slimtui.engines.context import NO_CONTEXT, Origin
from slimtui.engines.recovery import ENABLED, RECOVERY_OPTIONS
from slimtui.engines.result import Fate, Slimmed
from slimtui.engines.settings import Settings
from slimtui.engines.text.measure import tokens
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
lazy from slimtui.engines import steering
lazy from slimtui.engines.text_stats import measure_text
lazy from slimtui.recovery.base import Limits
lazy from slimtui.recovery.command import CommandRecovery
lazy from slimtui.recovery.locations import Location, command_location
lazy from slimtui.runtime import SlimResult, slim_result

_ENDLESS = TextStats(2**50, 2**50, 2**50, 1, "text", 2**50, 2**50)


class Shown(NamedTuple):
    """What went out while the command was still running."""

    text: str = ""
    """The start of the output."""
    marker: str = ""


NOTHING_SHOWN = Shown()


class Output(NamedTuple):
    text: str
    """The whole input."""
    data: bytes
    """What is still to be printed."""
    shown: Shown = NOTHING_SHOWN
    slimmed: Slimmed | None = None
    """None unless the engine had its say."""
    saved: "CommandRecovery | None" = None
    notices: tuple[str, ...] = ()
    failure: str | None = None
    """Why the original went out although it should have been slimmed."""

    @property
    def changed(self) -> bool:
        return self.slimmed is not None and self.slimmed.changed


class Slimmer:
    """Every flag is checked on creation, before any input is used up or any command is run."""

    def __init__(self, args: Arguments) -> None:
        use_encoding(args.encoding)
        self._args = args
        self._engine = get_engine(args.engine)
        self._origin = Origin("read" if args.kind == "read" else "bash", " ".join(args.command))
        self._budget_option = self._engine.budget_option_for(self._origin)
        saves = bool(args.save_original or args.command)
        self._recovery_settings = Settings("slim", RECOVERY_OPTIONS, {}).with_values(
            {ENABLED.key: saves}
        )
        self.settings = self._read_settings().with_intent_and_type(args.intent, args.type)

    @property
    def budget(self) -> int:
        """0 if there is none."""
        return self.settings[self._budget_option.key] if self._budget_option else 0

    @property
    def changes_nothing(self) -> bool:
        """Whatever the input."""
        return self._args.full or self._engine.leaves_whole(_ENDLESS, self._origin, self.settings)

    def new_recovery(self) -> CommandRecovery | None:
        if self._args.no_save or not self._recovery_settings[ENABLED.key]:
            return None
        named = self._args.save_original
        limits = Limits.of(self._recovery_settings)
        try:
            location, error = command_location(named), None
        except Exception as failure:
            location, error = Location("", "", ""), failure
        recovery = CommandRecovery(
            location, limits, bool(named), self._engine.name, self._origin.command
        )
        recovery.error = error
        return recovery

    def slim_input(self, data: bytes) -> Output:
        """A file or a pipe."""
        if recovery := self.new_recovery():
            recovery.add(data)
        # A named pipe, such as the shell's <(…), is a pipe.
        is_text = os.path.isfile(self._args.file or "") or self._args.encoding
        if self._args.full or not is_text:
            return self.slim_bytes(data, recovery)
        name = self._args.file or _("the input")
        text, codec, _bom = decode(data, name)
        # However a file was saved, it gives the result of the same text in UTF-8 with LF.
        line_end = "\r" if ends_lines_with_cr(text) else "\r\n"
        if line_end in text and not self._fits(text):
            text = text.replace(line_end, "\n")
        saved_as = {"encoding": codec} | ({"lineEnd": "\r"} if line_end == "\r" else {})
        output = self._slim_text(Output(text, data), recovery, saved_as)
        is_damaged = "\ufffd" in text and "\ufffd".encode(codec, "replace") not in data
        if not self._args.encoding and (is_damaged or not codec.startswith("utf-")):
            notice = _("{name} is not valid UTF-8, and was read as {codec}; see --encoding")
            output = output._replace(
                notices=(notice.format(name=name, codec=codec), *output.notices)
            )
        return output if output.changed or output.failure else output._replace(data=text.encode())

    def slim_bytes(
        self, data: bytes, recovery: CommandRecovery | None, shown: Shown = NOTHING_SHOWN
    ) -> Output:
        """`recovery` has been given `data`, whose bytes stay as they are in the kept lines."""
        text = data.decode(errors="surrogateescape")
        whole = Output(text, data[len(encode(shown.text)) :], shown)
        if self._args.full or is_binary(data):
            notice = _("the input is binary or UTF-16, so it passed whole")
            if recovery:
                recovery.discard()
            return whole._replace(notices=() if self._args.full else (notice,))
        return self._slim_text(whole, recovery, {"encoding": "utf-8"})

    def _read_settings(self) -> Settings:
        settings = self._engine.defaults()
        for assignment in self._args.set:
            key, equals, text = assignment.partition("=")
            if not equals:
                raise SlimtuiError(_("{text} is not KEY=VALUE").format(text=assignment))
            if key in self._recovery_settings.options:
                value = self._recovery_settings.option(key).parse(text)
                self._recovery_settings = self._recovery_settings.with_values({key: value})
            elif key.startswith("recovery.") and key in settings.options:
                raise SlimtuiError(_("name the store with --save-original DIR"))
            else:
                settings = settings.with_values({key: settings.option(key).parse(text)})
        return self._with_one_budget(settings)

    def _with_one_budget(self, settings: Settings) -> Settings:
        """`--budget` or else the one that the options give this command, as the general budget."""
        budget, changes = self._args.budget, settings.changes()
        if changes and steering.can_steer(settings):
            budget = steering.budget_for(self._origin, settings) if budget is None else budget
            no_rules = {steering.TOOL_BUDGETS: (), steering.COMMAND_BUDGETS: ()}
            settings = settings.with_values(no_rules)
        if budget is None:
            return settings
        if self._budget_option is None:
            raise SlimtuiError(
                _("{engine} has no budget; --set takes: {keys}").format(
                    engine=self._engine.name, keys=", ".join(settings.options)
                )
            )
        return settings.with_values({self._budget_option.key: budget})

    def _fits(self, text: str) -> bool:
        return self._engine.leaves_whole(measure_text([text]), self._origin, self.settings)

    def _surely_fits(self, text: str) -> bool:
        """Judged by its size alone, with the worst assumed of the rest: most inputs are small."""
        size, lines = 2 * len(text), text.count("\n") + 1
        worst = TextStats(tokens(text), size, lines, 1, "log", size, lines)
        return self._engine.leaves_whole(worst, self._origin, self.settings)

    def _slim_text(
        self, whole: Output, recovery: CommandRecovery | None, saved_as: dict[str, str]
    ) -> Output:
        """Whatever goes wrong from here on, the input may be the only copy: it goes out whole."""
        try:
            output = self._slim_rest(whole, recovery)
            if recovery and not recovery.error and (output.changed or whole.shown.marker):
                return _finish_snapshot(output, recovery, saved_as)
        except Exception as error:
            if os.environ.get("SLIMTUI_DEBUG"):
                raise
            output = _failed(whole, cause_of(error))
        if recovery:
            recovery.discard()
        return output

    def _slim_rest(self, whole: Output, recovery: CommandRecovery | None) -> Output:
        """Slim all that follows the last whole line that was shown, in the room that is left."""
        shown = whole.shown
        if not shown.marker and self._surely_fits(whole.text):
            return whole
        start = shown.text.rfind("\n") + 1
        line_break = "\n" if start < len(shown.text) and not shown.marker else ""
        rest, printed = whole.text[start:], "".join((*shown, line_break))
        room = self.budget - tokens(printed + _saved_notice(recovery)) if printed else self.budget
        result, text = self._fit(rest, room, shown.text.count("\n"), recovery)
        if result.save_error:
            return _failed(whole, result.save_error)
        if line_break and text.startswith(unfinished := shown.text[start:]):
            text, line_break = text[len(unfinished) :], ""
        if result.slimmed.changed or shown.marker:
            whole = whole._replace(data=encode(line_break + text))
        return whole._replace(slimmed=result.slimmed)

    def _fit(
        self, text: str, room: int, lines_before: int, recovery: CommandRecovery | None
    ) -> tuple[SlimResult, str]:
        """Higher line numbers can take a few more tokens, and it then tries again with less."""
        analysis, settings = self._engine.analyse([text], self._origin), self.settings
        budget = room
        while True:
            if self._budget_option and self.budget:
                settings = settings.with_values({self._budget_option.key: max(1, budget)})
            result = slim_result(
                [text], self._origin, settings, NO_CONTEXT, recovery, analysis=analysis
            )
            renumbered = _renumbered(result.slimmed, lines_before)
            size, before = tokens(renumbered), result.slimmed.stats["tokensOut"]
            if size <= max(room, before) or budget <= 1:
                return result, renumbered
            budget -= size - before


def encode(text: str) -> bytes:
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        # The plugins cut between the halves of an emoji, and Node writes each as U+FFFD.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()


def _failed(whole: Output, cause: str) -> Output:
    return whole._replace(failure=_("the original went out unchanged: {cause}").format(cause=cause))


def _finish_snapshot(output: Output, recovery: CommandRecovery, saved_as: dict[str, str]) -> Output:
    spans = output.slimmed.spans if output.slimmed else ()
    served = encode("".join(output.shown)) + output.data
    recovery.finish(served, {**saved_as, "numbered": any(span.claims_file_lines for span in spans)})
    return output._replace(saved=recovery, notices=(_saved_notice(recovery),))


def _saved_notice(recovery: CommandRecovery | None) -> str:
    notice = _("saved the original as {id} in {root}")
    return notice.format(id=recovery.snapshot_id, root=recovery.location.store) if recovery else ""


def _renumbered(slimmed: Slimmed, lines_before: int) -> str:
    """The text, with markers that count lines from the start of the snapshot."""
    if not lines_before:
        return slimmed.text

    def shifted(match: re.Match[str]) -> str:
        return "-".join(str(int(number) + lines_before) for number in match[0].split("-"))

    lines = slimmed.text.split("\n")
    for span in slimmed.spans:
        if span.fate in (Fate.OMITTED, Fate.REFERENCED) and not span.claims_file_lines:
            for at in range(span.at, span.at + len(span.output)):
                lines[at] = re.sub(r"(?:(?<=line )|(?<=lines ))\d+(?:-\d+)?", shifted, lines[at])
    return "\n".join(lines)
