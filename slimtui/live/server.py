"""Answers a shim's messages. After any fault, the answer leaves the agent's work as it is."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from slimtui.agents import get_agent, live_files
from slimtui.agents.live_files import LiveSettings
from slimtui.agents.live_protocol import (
    Answer,
    Fault,
    InSession,
    Message,
    NewCall,
    NewResult,
    NextRequest,
    Replacement,
    Start,
    Summary,
    ToolRun,
    Trial,
    UnreadFile,
    read_message,
)
from slimtui.agents.live_record import Outcome, note_calls
from slimtui.engines import LIVE_DEFAULT, get_engine, recognise
from slimtui.engines.context import Exchange, Origin
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError, describe
from slimtui.i18n import use_language
from slimtui.levers import plugin_levers
from slimtui.levers.plugin import PluginLever
from slimtui.live.conversation import Conversation
from slimtui.live.dropping import drop, droppable, restored
from slimtui.live.trial import SAMPLE, run_trial
from slimtui.recovery.base import Limits
from slimtui.recovery.disk import DiskRecovery
from slimtui.recovery.expiry import expire_if_idle
from slimtui.recovery.locations import LIVE_FOLDER, Location
from slimtui.runtime import slim_result
from slimtui.stores.logs.calls import absolute
lazy from slimtui.engines.once.inverse import dangling
lazy from slimtui.live.guard import refusal_of
lazy from slimtui.live.summary import summarise
lazy from slimtui.recovery.snapshots import Snapshot, list_snapshots


class Server:
    def __init__(self, agent_name: str, home: str) -> None:
        self._agent = get_agent(agent_name)
        self._host = self._agent.live_host()
        self._home = home
        self._folder = Path(home, live_files.FOLDER)
        self._conversations: dict[str, Conversation] = {}

    def answer(self, line: bytes) -> Answer:
        message = None
        try:
            message = read_message(line)
            answer = self._answer(message)
        except Fault as fault:
            # After a message that could not be read, the two disagree on the history.
            answer = Answer(fault=(fault.kind, fault.detail), restart=message is None)
        except Exception as error:
            # slimtui may have been upgraded under this process, and a new one loads whole.
            answer = Answer(fault=("crash", f"{type(error).__name__}: {error}"), restart=True)
        if outcomes := _outcomes(message, answer):
            note_calls(self._folder, outcomes)
        return answer

    def _answer(self, message: Message) -> Answer:
        if isinstance(message, Trial):
            run_trial()
            return Answer()
        if isinstance(message, InSession):
            # The shim counts on this having happened, whatever goes wrong after it.
            self._conversations.pop(message.history.forget or "", None)
            self._conversation(message).update(message)
        if not self._folder.is_dir():
            return Answer(restart=True, drops_results=False)
        live, settings = self._settings()
        answer = self._handle(message, live, settings)
        answer.drops_results = any(lever.drops_results for lever, _options in _levers_on(live))
        return answer

    def _handle(self, message: Start | InSession, live: LiveSettings, settings: Settings) -> Answer:
        match message:
            case NewResult():
                return Answer(texts=self._slim(message, settings) if live.engine else None)
            case NewCall():
                return self._check_call(message)
            case UnreadFile():
                return Answer(is_unchanged=self._is_unchanged(message))
            case NextRequest():
                return Answer(
                    replacements=[*self._restore(message), *self._drop_old(message, live, settings)]
                )
            case ToolRun():
                return Answer(text=self._run_tool(message, live))
            case Summary():
                use_language(message.language)
                slimmed = self._with_originals(self._conversation(message).exchanges, message)
                return summarise(self._host.with_cache_state(message), slimmed, self._agent.host)
            case _:
                return self._start(live, settings)

    def _conversation(self, message: InSession) -> Conversation:
        fresh = Conversation(self._agent, self._host)
        return self._conversations.setdefault(message.history.key, fresh)

    def _settings(self) -> tuple[LiveSettings, Settings]:
        """Read at each call, so that `apply` takes effect at once."""
        path = self._folder / live_files.SETTINGS_FILE
        try:
            live = LiveSettings.parse(path.read_bytes(), path)
            return live, live.over(get_engine(live.engine or LIVE_DEFAULT).defaults())
        except (OSError, SlimtuiError) as error:
            raise Fault("settings", describe(error)) from None

    def _start(self, live: LiveSettings, settings: Settings) -> Answer:
        """Load what the first result would otherwise wait for."""
        import_module("slimtui.recovery.writing")
        store = str(Path(self._home, LIVE_FOLDER))
        expire_if_idle(store, lambda: self._host.snapshot_folders(self._home))
        self._agent.describe_call("", "", "{}", "", [SAMPLE], False)
        for tool in ("read", "bash"):
            _ = slim_result([SAMPLE], Origin(tool), settings).slimmed.blocks
        tools = [lever.tool(options) for lever, options in _levers_on(live)]
        return Answer(tools=list(filter(None, tools)) or ())

    def _run_tool(self, run: ToolRun, live: LiveSettings) -> str | None:
        # The agent keeps a tool until it restarts, even if its lever has been switched off.
        for lever in plugin_levers():
            options = live.over(lever.defaults, lenient=True)
            if (tool := lever.tool(options)) and tool.name == run.name:
                return lever.run_tool(options, run, self._conversation(run).exchanges)
        return None

    def _slim(self, new: NewResult, settings: Settings) -> list[str] | None:
        if others := self._host.other_slimmers(new):
            raise Fault("plugins", ", ".join(others))
        if not new.texts or self._host.must_pass(new):
            return None
        origin, context = self._conversation(new).context_of(new)
        recovery = DiskRecovery(self._location(new), self._host.session_id(new), new.call)
        result = slim_result(new.texts, origin, settings, context, recovery)
        if result.save_error:
            raise Fault("saving", result.save_error)
        served = list(result.slimmed.blocks)
        return served if result.slimmed.changed and _is_sendable(served, new.texts) else None

    def _check_call(self, new: NewCall) -> Answer:
        described = self._agent.describe_call("", new.tool, new.arguments, new.cwd or "", (), False)
        if refusal := refusal_of(*described, self._conversation(new).exchanges):
            return Answer(refusal=refusal)
        if described[1].changes:
            return Answer()
        given = json.loads(new.arguments)
        mended = {
            key: self._host.with_moved_originals(value, self._home)
            for key, value in given.items()
            if isinstance(value, str)
        }
        is_same = given | mended == given
        return Answer(arguments=None if is_same else json.dumps(given | mended))

    def _is_unchanged(self, unread: UnreadFile) -> bool:
        """Whether the model's last sight of the file was a slimmed read that still holds."""
        path = absolute(unread.path, unread.cwd or "")
        exchanges = self._conversation(unread).exchanges
        reads = [each for each in exchanges if each.call.path == path and not each.origin.is_error]
        for _read, saved in self._with_originals(reads[-1:], unread):
            with suppress(OSError, SlimtuiError):
                text = "\n".join(saved.load().values())
                return self._host.shows_file(text, unread.path, saved.created or 0)
        return False

    def _with_originals(
        self, exchanges: Sequence[Exchange], message: InSession
    ) -> list[tuple[Exchange, Snapshot]]:
        """Those that were slimmed, each with what was saved of it."""
        intact = (each for each in exchanges if not each.is_pruned)
        wanted = {each.call.id: each for each in intact if recognise(each.blocks).engine}
        found = []
        # A fork has results of another session.
        for root in Path(self._location(message).folder), *self._host.snapshot_folders(self._home):
            for saved in list_snapshots(root)[::-1] if wanted else ():
                if exchange := wanted.pop(saved.call_id, None):
                    found.append((exchange, saved))
        return found

    def _restore(self, request: NextRequest) -> Iterator[Replacement]:
        lost = list(dangling(self._conversation(request).exchanges, self._agent.host))
        return restored(request, self._with_originals(lost, request))

    def _drop_old(
        self, request: NextRequest, live: LiveSettings, settings: Settings
    ) -> Iterator[Replacement]:
        results = droppable(request, self._conversation(request).exchanges)
        aged = [(old.blocks, request.turn - (entry.turn or 0)) for entry, old in results]
        location, session_id = self._location(request), self._host.session_id(request)
        chosen: set[int] = set()
        for lever, options in _levers_on(live):
            chosen.update(lever.results_to_drop(options, aged, request.message_tokens))
        for index in sorted(chosen):
            entry, old = results[index]
            try:
                texts = drop(old, location, session_id, Limits.of(settings))
            except (OSError, SlimtuiError) as error:
                raise Fault("saving", describe(error)) from None
            yield Replacement(entry=entry.id, texts=texts)

    def _location(self, message: InSession) -> Location:
        session_id = self._host.session_id(message)
        return self._agent.snapshot_location(self._home, session_id, message.log)


def _outcomes(message: Message | None, answer: Answer) -> list[Outcome]:
    outcomes = [Outcome.FAILED] * (message.missed if message else 0)
    if isinstance(message, NewResult):
        done = Outcome.SLIMMED if answer.texts else Outcome.WHOLE
        outcomes.append(Outcome.FAILED if answer.fault else done)
    return outcomes


def _levers_on(live: LiveSettings) -> list[tuple[PluginLever, Settings]]:
    """Each with its options."""
    levers = (lever for lever in plugin_levers() if live.is_enabled(lever.name))
    return [(lever, live.over(lever.defaults, lenient=True)) for lever in levers]


def _is_sendable(served: Sequence[str], blocks: Sequence[str]) -> bool:
    """A provider refuses an empty block or half a character, and then every later request."""
    try:
        "".join(served).encode()
    except UnicodeEncodeError:
        return False
    return all(new.strip() or new == old for new, old in zip(served, blocks, strict=True))
