"""What `slim --json` says of a run."""

from slimtui.commands.slim.slimmer import Output
from slimtui.engines.settings import Settings
from slimtui.engines.text.content_type import content_type
from slimtui.engines.text.measure import tokens


def figures(output: Output, settings: Settings) -> dict[str, object]:
    text, slimmed, saved = output.text, output.slimmed, output.saved
    served = text
    if output.changed or output.shown.marker:
        served = "".join(output.shown) + output.data.decode(errors="surrogateescape")
    tokens_in, tokens_out = tokens(text), tokens(served)
    exceeded = slimmed is not None and slimmed.stats["budgetExceeded"]
    kind = slimmed.verdict.content_type if slimmed else settings.content_type or content_type(text)
    return {
        "engine": settings.engine,
        "type": kind,
        "analysisIntent": settings.intent,
        "changed": output.changed,
        "linesIn": _count_lines(text),
        "linesOut": _count_lines(served),
        "tokensIn": tokens_in,
        "tokensOut": tokens_out,
        "omittedLines": slimmed.stats["omittedLines"] if slimmed else 0,
        "budgetExceeded": exceeded,
        "overflowReason": slimmed.verdict.remark if slimmed and exceeded else None,
        "recovery": saved and {"artifactId": saved.snapshot_id, "store": saved.location.store},
        "recoveryUnavailable": output.failure,
        "savedPercent": round(100 - 100 * tokens_out / tokens_in, 1) if tokens_in else 0,
    }


def _count_lines(text: str) -> int:
    return text.count("\n") + 1 if text else 0
