"""Answers a shim. An answer without `texts` leaves the result as it is."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from slimtui.agents import get_agent, live_files
from slimtui.agents.live_files import LiveSettings
from slimtui.agents.live_host import Request
from slimtui.engines import get_engine
from slimtui.engines.context import Context, Origin
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError, describe
from slimtui.ledger.context_options import AUDIT, SELECTIVE
from slimtui.live.conversation import Conversation
from slimtui.recovery.disk import DiskRecovery
from slimtui.recovery.locations import Location
from slimtui.runtime import slim_result
lazy from slimtui.live.context_tools import audit_text, audit_tool, results_to_drop, save_dropped

Answer = dict[str, Any]

DROPPED = "⟪old result dropped: "
"""How the text starts that selective-context leaves in a result's place."""


class _Fault(Exception):
    """Its arguments are a kind that `slimtui status` knows, and a detail."""


class Server:
    def __init__(self, agent_name: str, home: str) -> None:
        self._agent = get_agent(agent_name)
        self._host = self._agent.live_host()
        self._home = home
        self._folder = Path(home, live_files.FOLDER)
        self._conversations: dict[str, Conversation] = {}
        self._loaded: tuple[bytes, LiveSettings, Settings] | None = None

    def answer(self, line: bytes) -> Answer:
        try:
            return self._answer(json.loads(line))
        except _Fault as fault:
            return {"fault": fault.args}
        except Exception as error:
            # slimtui may have been upgraded under this process, and a new one loads whole.
            return {"fault": ["crash", f"{type(error).__name__}: {error}"], "restart": True}

    def _answer(self, request: Request) -> Answer:
        if request["protocol"] != live_files.PROTOCOL:
            raise _Fault("protocol", "")
        if request["kind"] == "ping":
            return {}
        # The shim counts on this having happened, whatever goes wrong after it.
        conversation = self._conversation(request)
        if not self._folder.is_dir():
            return {"restart": True, "wantsSteps": False}
        live, settings = self._settings()
        handlers: dict[str, Callable[[], Answer]] = {
            "start": lambda: self._start(live, settings),
            "result": lambda: self._take_result(request, conversation, settings),
            "step": lambda: self._drop_old_results(request, conversation, live, settings),
            "audit": lambda: self._audit(request, conversation, live),
        }
        return handlers[request["kind"]]() | {"wantsSteps": live.is_enabled(SELECTIVE.engine)}

    def _conversation(self, request: Request) -> Conversation:
        fresh = Conversation(self._agent, self._was_pruned)
        if not (history := request.get("history")):
            return fresh
        self._conversations.pop(history.get("forget"), None)
        conversation = self._conversations.setdefault(history["key"], fresh)
        conversation.update(history["kept"], history["added"], request.get("cwd") or "")
        return conversation

    def _was_pruned(self, blocks: Sequence[str]) -> bool:
        return self._host.was_pruned(blocks) or any(block.startswith(DROPPED) for block in blocks)

    def _settings(self) -> tuple[LiveSettings, Settings]:
        """Read at each call, so that `apply` takes effect at once."""
        path = self._folder / live_files.SETTINGS_FILE
        try:
            data = path.read_bytes()
            if self._loaded is None or self._loaded[0] != data:
                live = LiveSettings.parse(data, path)
                self._loaded = data, live, live.over(get_engine(live.engine).defaults())
        except (OSError, SlimtuiError) as error:
            raise _Fault("settings", describe(error)) from None
        return self._loaded[1:]

    def _start(self, live: LiveSettings, settings: Settings) -> Answer:
        """Load what the first result would otherwise wait for."""
        import_module("slimtui.recovery.writing")
        sample = "".join(f"{number}: line {number}\n" for number in range(1, 100))
        self._agent.describe_call("", "", "{}", "", [sample], False)
        for tool in ("read", "bash"):
            _ = slim_result([sample], Origin(tool), settings).slimmed.blocks
        if not live.is_enabled(AUDIT.engine):
            return {}
        return {"auditTool": audit_tool(_options(live, AUDIT))}

    def _take_result(
        self, request: Request, conversation: Conversation, settings: Settings
    ) -> Answer:
        if others := self._host.other_slimmers(request):
            raise _Fault("plugins", ", ".join(others))
        answer = self._slim(request, conversation, settings)
        with suppress(OSError):
            (self._folder / live_files.HEARTBEAT_FILE).touch(0o600)
        return answer

    def _slim(self, request: Request, conversation: Conversation, settings: Settings) -> Answer:
        blocks, call_id = request["texts"], request["call"]
        if not blocks or self._host.must_pass(request):
            return {}
        cwd = request.get("cwd") or ""
        try:
            origin, call = conversation.describe_new(call_id, cwd, blocks, request["failed"])
        except LookupError as error:
            raise _Fault("shape", str(error)) from None
        recovery = DiskRecovery(self._location(request), self._host.session_id(request), call_id)
        context = Context(call, conversation.exchanges)
        result = slim_result(blocks, origin, settings, context, recovery)
        if result.save_error:
            raise _Fault("saving", result.save_error)
        if result.slimmed.changed and _is_sendable(result.slimmed.blocks, blocks):
            return {"texts": list(result.slimmed.blocks)}
        return {}

    def _drop_old_results(
        self, request: Request, conversation: Conversation, live: LiveSettings, settings: Settings
    ) -> Answer:
        if not live.is_enabled(SELECTIVE.engine):
            return {}
        replacements = []
        location, session_id = self._location(request), self._host.session_id(request)
        for seq, old in results_to_drop(request, conversation.exchanges, _options(live, SELECTIVE)):
            try:
                notes = save_dropped(old, location, session_id, settings)
            except (OSError, SlimtuiError) as error:
                raise _Fault("saving", describe(error)) from None
            replacements.append([seq, [f"{DROPPED}{note}⟫" for note in notes]])
        return {"replacements": replacements}

    def _audit(self, request: Request, conversation: Conversation, live: LiveSettings) -> Answer:
        return {"text": audit_text(request, conversation.exchanges, _options(live, AUDIT))}

    def _location(self, request: Request) -> Location:
        session_id = self._host.session_id(request)
        return self._agent.snapshot_location(self._home, session_id, request.get("log", ""))


def _options(live: LiveSettings, defaults: Settings) -> Settings:
    try:
        return live.over(defaults)
    except SlimtuiError as error:
        raise _Fault("settings", str(error)) from None


def _is_sendable(served: Sequence[str], blocks: Sequence[str]) -> bool:
    """A provider refuses an empty block or half a character, and then every later request."""
    try:
        "".join(served).encode()
    except UnicodeEncodeError:
        return False
    return all(new.strip() or new == old for new, old in zip(served, blocks, strict=True))
