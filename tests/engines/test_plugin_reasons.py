"""What the plugin engines tell a user, beyond the text itself."""

import pytest

import slimtui
from slimtui import SlimtuiError
from slimtui.engines import get_engine
from slimtui.engines.context import Origin
from slimtui.engines.result import MAX_HEAT, Fate, Reason
from slimtui.engines.token_slimmer import asks_for_analysis
from tests.engines.texts import service_log

LOG = service_log(400, errors=1)
ERROR_LINE = next(n for n, line in enumerate(LOG.split("\n")) if "ERROR" in line)


def predict(text, tool="bash", **options):
    return slimtui.slim(text, "token-slimmer", tool, options=options)


def test_a_line_is_explained_by_its_parts_and_its_rule():
    result = predict(LOG)
    report = result.explain(ERROR_LINE)
    assert report.reason is Reason.FAILURE
    assert report.parts[:3] == (("error line", 10000), ("structural", 600), ("timestamp", 100))
    assert result.explain(ERROR_LINE + 2).reason is Reason.CONTEXT
    assert (result.explain(0).reason, result.explain(399).reason) == (
        Reason.OPENING,
        Reason.CLOSING,
    )
    assert result.heat()[ERROR_LINE] == MAX_HEAT
    assert result.verdict == ("log", 0.8, 1540, "")


def test_heat_spreads_over_ordinary_text_and_ignores_the_budget():
    with open(slimtui.engines.settings.__file__, encoding="utf-8") as file:
        text = file.read()
    heat = predict(text).heat()
    assert set(range(7)) <= set(heat)
    assert predict(text, maxResultTokens=100).heat() == heat


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("short", {}, "within the budget"),
        (LOG, {"enabled": False}, "disabled"),
        (LOG, {"maxResultTokens": 0}, "budget of 0"),
        (f"{LOG}\n{'#' * 9000}\n{LOG}", {}, "Line 401 has 9,000"),
        ("error\n" * 2000, {}, "every line is an error"),
        ("error\n" * 2000 + LOG, {}, "Over budget: errors"),
        ("x" * 9000, {}, "not one line"),
        ("error\na\nb\nc\nd\ne\n" * 20, {"maxResultTokens": 100}, "no shorter"),
    ],
    ids=range(8),
)
def test_the_verdict_says_why(text, options, words):
    assert words in predict(text, **options).verdict.remark


def test_type_and_intent_can_be_set():
    result = slimtui.slim(LOG, "token-slimmer", intent=True, content_type="diff")
    assert result.verdict[:3] == ("diff", 1.3, 5140)


def test_a_marker_after_a_reduction_claims_other_lines_than_it_hides():
    result = predict("INFO up" + "\n" * 50 + LOG)
    gap = next(span for span in result.spans if span.fate is Fate.OMITTED)
    assert gap.claim == (gap.start + 1 - 46, gap.stop - 46)


def test_a_read_keeps_its_envelope_and_claims_the_files_own_numbers():
    body = "\n".join(f"{n}: {line}" for n, line in enumerate(LOG.split("\n"), 101))
    result = predict(f"<path>a</path>\n<type>file</type>\n<content>\n{body}\n</content>", "read")
    gap = next(span for span in result.spans if span.fate is Fate.OMITTED)
    assert gap.claims_file_lines and gap.claim == (gap.start + 98, gap.stop + 97)
    assert result.explain(0).reason is result.explain(403).reason is Reason.ENVELOPE


@pytest.mark.parametrize("engine", ["token-slimmer", "noise-filter"])
def test_a_result_without_text(engine):
    result = slimtui.slim([], engine, command="make")
    assert (result.blocks, result.changed, list(result.spans), result.heat()) == (
        [],
        False,
        [],
        b"",
    )
    assert result.verdict.content_type == "text"


@pytest.mark.parametrize(
    "options",
    [
        {"maxResultTokens": -1},
        {"maxResultTokens": 1.5},
        {"maxResultTokens": "9"},
        {"headBudgetRatio": 1},
        {"repeatedLineMinRun": 1},
        {"truncatedLineHeadChars": 0},
        {"enabled": 1},
        {"recovery": {"root": ""}},
        {"reasoning": {"strategy": "oldest"}},
        {"budget": 9},
    ],
    ids=str,
)
def test_what_the_plugin_rejects_is_rejected(options):
    with pytest.raises(SlimtuiError, match=next(iter(options))):
        predict("", **options)


@pytest.mark.parametrize(
    ("message", "asks"),
    [
        ("帮我排查一下", True),
        ("Fixing the build", True),
        ("a prefix", False),
        ("the ROOT\u3000cause", True),
        ("what's going on?", True),
        ("what is  wrong", False),
        ("find the bug", True),
        ("find the bugs", False),
    ],
)
def test_analysis_intent(message, asks):
    assert asks_for_analysis(message) is asks


def test_the_noise_filter_shows_where_a_line_lands():
    text = "\n".join(["start", *["✓ a test that passes"] * 40, "\x1b[31mFAIL cart\x1b[0m"])
    result = slimtui.slim(text, "noise-filter", command="npm test")
    assert [(span.fate, span.start, span.at) for span in result.spans] == [
        (Fate.KEPT, 0, 1),
        (Fate.OMITTED, 1, 2),
        (Fate.REWRITTEN, 41, 0),
        (Fate.REWRITTEN, 42, 2),
    ]
    assert result.heat()[1] < result.heat()[0] < result.heat()[41]


@pytest.mark.parametrize(
    ("origin", "words"),
    [
        (Origin("pwsh", "npm test"), "only on bash"),
        (Origin("bash", "npm test", is_error=True), "flagged"),
        (Origin("bash", "ls"), "not a test"),
        (Origin("bash", "git log | find x"), "its class, git,"),
    ],
)
def test_the_noise_filter_says_why_it_passes(origin, words):
    engine = get_engine("noise-filter")
    settings = engine.defaults().with_values({"enableClasses": ["test", "list"]})
    result = engine.analyse(["a line\n" * 900], origin).select(settings)
    assert not result.changed and words in result.verdict.remark
