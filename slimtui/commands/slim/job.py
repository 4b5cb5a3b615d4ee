"""What `slim` does to one input: read it as text, slim it, and save the original."""

import os
from argparse import Namespace
from typing import NamedTuple

from slimtui.commands.slim.streams import cause_of
from slimtui.decoding import decode, is_binary
from slimtui.engines import get_engine
from slimtui.engines.context import Origin
from slimtui.engines.result import Slimmed
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _

DEFAULT_QUOTA = 256 * 2**20


class Outcome(NamedTuple):
    text: str
    """What the engine was given."""
    output: bytes
    result: Slimmed | None = None
    """None unless the output is the engine's."""
    recovery: dict[str, str] | None = None
    notices: tuple[str, ...] = ()
    failure: str | None = None
    """Why the original went out although it should have been slimmed."""

    @property
    def changed(self) -> bool:
        return self.result is not None and self.result.changed


class Job:
    """Every flag is checked on creation, before any input is used up or any command is run."""

    def __init__(self, args: Namespace) -> None:
        self._args = args
        self._engine = get_engine(args.engine)
        self._origin = Origin("read" if args.kind == "read" else "bash", " ".join(args.command))
        self._saves = bool(args.save_original or args.command) and not args.no_save
        self._quota = DEFAULT_QUOTA
        self._settings = self._read_settings().with_intent_and_type(args.intent, args.type)

    def slim(self, data: bytes) -> Outcome:
        # A named pipe, such as the shell's <(…), is a pipe.
        if os.path.isfile(self._args.file or "") and not self._args.full:
            return self._slim_file(data)
        whole = Outcome(data.decode(errors="surrogateescape"), data)
        if self._args.full:
            return whole
        if is_binary(data):
            notice = _("the input is binary or UTF-16, so it passed whole")
            return whole._replace(notices=(notice,))
        return self._slim_text(whole, data, "utf-8")

    def figures(self, outcome: Outcome) -> dict[str, object]:
        from slimtui.engines.text_stats import measure_text

        text, result = outcome.text, outcome.result
        if result:
            content_type, tokens_in = result.verdict.content_type, result.stats["tokensIn"]
        else:
            facts = measure_text([text])
            content_type, tokens_in = self._args.type or facts.content_type, facts.tokens
        tokens_out = result.stats["tokensOut"] if result else tokens_in
        exceeded = result is not None and result.stats["budgetExceeded"]
        return {
            "engine": self._engine.name,
            "type": content_type,
            "analysisIntent": self._settings.intent,
            "changed": outcome.changed,
            "linesIn": _count_lines(text),
            "linesOut": _count_lines(result.text if result else text),
            "tokensIn": tokens_in,
            "tokensOut": tokens_out,
            "omittedLines": result.stats["omittedLines"] if result else 0,
            "budgetExceeded": exceeded,
            "overflowReason": result.verdict.remark if result and exceeded else None,
            "recovery": outcome.recovery,
            "recoveryUnavailable": outcome.failure,
            "savedPercent": round(100 - 100 * tokens_out / tokens_in, 1) if tokens_in else 0,
        }

    def _read_settings(self) -> Settings:
        settings = self._engine.defaults()
        values: dict[str, object] = {}
        for assignment in self._args.set:
            key, equals, text = assignment.partition("=")
            if not equals:
                raise SlimtuiError(_("{text} is not KEY=VALUE").format(text=assignment))
            if key.startswith("recovery."):
                self._set_recovery(key, text)
            else:
                values[key] = settings.option(key).parse(text)
        if self._args.budget is not None:
            dial = self._engine.budget_option_for(self._origin)
            if dial is None:
                raise SlimtuiError(
                    _("{engine} has no budget; --set takes: {keys}").format(
                        engine=self._engine.name, keys=", ".join(settings.options)
                    )
                )
            values[dial.key] = self._args.budget
        return settings.with_values(values)

    def _set_recovery(self, key: str, text: str) -> None:
        """The store is the plugin's, so its options hold with every engine."""
        value = get_engine("token-slimmer").defaults().option(key).parse(text)
        if key == "recovery.maxBytes":
            self._quota = int(str(value))
        elif key == "recovery.enabled":
            self._saves &= bool(value)
        else:
            raise SlimtuiError(_("name the store with --save-original DIR"))

    def _slim_file(self, data: bytes) -> Outcome:
        """However a file was saved, it gives the result of the same text in UTF-8 with LF."""
        text, codec, _bom = decode(data, self._args.file)
        if "\r\n" in text and not self._surely_fits(text):
            text = text.replace("\r\n", "\n")
        whole = Outcome(text, data)
        if codec in ("gb18030", "cp1252"):
            notice = _("{name} is not UTF-8, and was read as {codec}")
            whole = whole._replace(notices=(notice.format(name=self._args.file, codec=codec),))
        outcome = self._slim_text(whole, data, codec)
        if outcome.changed or outcome.failure:
            return outcome
        return outcome._replace(output=text.encode())

    def _surely_fits(self, text: str) -> bool:
        from slimtui.engines.text_stats import measure_text

        return self._engine.leaves_whole(measure_text([text]), self._origin, self._settings)

    def _slim_text(self, whole: Outcome, original: bytes, codec: str) -> Outcome:
        """Whatever goes wrong from here on, the input may be the only copy: it goes out whole."""
        try:
            if self._saves:
                return self._slim_and_save(whole, original, codec)
            return self._select(whole, None)
        except Exception as error:
            if os.environ.get("SLIMTUI_DEBUG"):
                raise
            failure = _("the original went out unchanged: {cause}").format(cause=cause_of(error))
            return whole._replace(failure=failure)

    def _select(self, whole: Outcome, note: str | None) -> Outcome:
        result = self._engine.analyse([whole.text], self._origin).select(self._settings, [note])
        output = _encode(result.text) if result.changed else whole.output
        return whole._replace(output=output, result=result)

    def _slim_and_save(self, whole: Outcome, original: bytes, codec: str) -> Outcome:
        from uuid import uuid4

        from slimtui.commands.slim.snapshots import store_flag, store_folder
        from slimtui.engines.markers import restore_note

        snapshot_id, named = str(uuid4()), self._args.save_original
        outcome = self._select(whole, restore_note(snapshot_id, store_flag(named)))
        if outcome.result is None or not outcome.changed:
            return outcome
        from slimtui.recovery.saving import save_snapshot

        root = store_folder(named)
        save_snapshot(
            root,
            snapshot_id,
            original,
            lines=_count_lines(whole.text),
            quota=self._quota,
            codec=codec,
            numbered=any(span.claims_file_lines for span in outcome.result.spans),
        )
        notice = _("saved the original as {id} in {root}").format(id=snapshot_id, root=root)
        return outcome._replace(
            recovery={"artifactId": snapshot_id, "store": str(root)},
            notices=(*outcome.notices, notice),
        )


def _encode(text: str) -> bytes:
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        # The plugins cut between the halves of an emoji, and Node writes each as U+FFFD.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()


def _count_lines(text: str) -> int:
    return text.count("\n") + 1 if text else 0
