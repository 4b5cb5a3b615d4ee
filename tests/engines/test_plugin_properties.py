"""What holds for every text and every choice of options, on seeded random ones."""

import random

import pytest

import slimtui
from slimtui.engines import get_engine
from slimtui.engines.context import Origin
from slimtui.engines.result import MAX_HEAT, Fate, Reason
from slimtui.engines.text import measure
from slimtui.engines.text_stats import measure_text
from tests.engines import reference
from tests.engines.texts import random_case

PLUGINS = ["token-slimmer", "noise-filter"]
SEEDS = range(250)


def settings_of(case):
    settings = get_engine(case["engine"]).defaults().with_values(case["options"])
    return settings.with_intent_and_type(case["intent"], None)


@pytest.fixture(params=[False, True], ids=["whole", "in slabs"])
def seeds(request, monkeypatch):
    if request.param:
        monkeypatch.setattr(measure, "_SLAB_CHARS", 90)
    return SEEDS[request.param :: 2]


def test_token_slimmer_equals_the_literal_rules(seeds):
    for seed in seeds:
        case = random_case(seed, "token-slimmer")
        result = slimtui.slim(**case)
        blocks, stats = reference.token_slimmer(
            case["text"], case["tool"], settings_of(case), case["intent"], case["note"]
        )
        assert [reference.to_units(block) for block in result.blocks] == blocks, seed
        assert {name: result.stats[name] for name in stats} == stats, seed
        assert result.stats["tokensOut"] == sum(map(reference.tokens, blocks)), seed


def test_scores_equal_the_literal_rules_under_every_type(seeds):
    for seed in seeds:
        text = "\n".join(random_case(seed, "token-slimmer")["text"])
        kind = random.Random(seed).choice(list(reference.BOOSTS))
        result = slimtui.slim(text, "token-slimmer", options={"enabled": False}, content_type=kind)
        scores, _ = reference.judge(reference.to_units(text).split("\n"), kind, as_read=False)
        assert [result.explain(line).score for line in range(len(scores))] == scores, seed


def test_noise_filter_equals_the_literal_rules(seeds):
    for seed in seeds:
        case = random_case(seed, "noise-filter")
        expected = [reference.noise_filter(text, settings_of(case)) for text in case["text"]]
        result = slimtui.slim(**case)
        assert list(map(reference.to_units, result.blocks)) == expected, seed
        assert result.stats["tokensOut"] == sum(map(reference.tokens, expected)), seed


@pytest.mark.parametrize("engine", PLUGINS)
def test_spans_cover_each_line_once_and_rebuild_the_output(engine):
    for seed in SEEDS:
        case = random_case(seed, engine)
        result = slimtui.slim(**case)
        lines = "\n".join(case["text"]).split("\n")
        assert list(result.lines) == lines
        covered, placed = [], []
        for span in result.spans:
            assert span.start <= span.stop, seed
            covered += range(span.start, span.stop)
            output = lines[span.start : span.stop] if span.fate is Fate.KEPT else span.output
            placed += enumerate(output, span.at)
        assert covered == list(range(len(lines))), seed
        assert sorted(placed) == list(enumerate(result.text.split("\n"))), seed


@pytest.mark.parametrize("engine", PLUGINS)
def test_every_line_has_a_heat_and_a_reason_that_fits_its_fate(engine):
    dropping = {Reason.NO_ROOM, Reason.GIVEN_BACK, Reason.NOISE}
    for seed in SEEDS:
        result = slimtui.slim(**random_case(seed, engine))
        assert len(result.heat()) == len(result.lines), seed
        assert max(result.heat()) <= MAX_HEAT
        assert result.changed or result.verdict.remark, seed
        assert not result.stats["budgetExceeded"] or result.verdict.remark, seed
        for span in result.spans:
            for line in range(span.start, span.stop):
                report = result.explain(line)
                assert report.fate is span.fate and report.rule, seed
                if report.reason is not Reason.REDUCED:
                    assert (report.reason in dropping) == (span.fate is Fate.OMITTED), seed


@pytest.mark.parametrize("engine", PLUGINS)
def test_reselecting_equals_starting_cold(engine):
    for seed in SEEDS[::5]:
        case = random_case(seed, engine)
        analysis = get_engine(engine).analyse(case["text"], Origin(case["tool"], case["command"]))
        options = {}
        for turn in range(10):
            other = random_case(1000 * seed + turn, engine)
            # Mostly move only the budgets, so that earlier answers get their chance to be reused.
            budgets = {dial.key for dial in get_engine(engine).budgets}
            moved = {key: value for key, value in other["options"].items() if key in budgets}
            options = options | moved if turn % 4 else other["options"]
            case |= {"options": options, "note": other["note"]}
            warm = analysis.select(settings_of(case), [case["note"]] * len(case["text"]))
            cold = slimtui.slim(**case)
            for name in ("blocks", "stats", "spans", "verdict"):
                assert getattr(warm, name) == getattr(cold, name), (seed, turn)


@pytest.mark.parametrize("engine", PLUGINS)
def test_leaves_whole_is_never_wrong(engine):
    passed = 0
    for seed in range(4 * len(SEEDS)):
        case = random_case(seed, engine)
        origin = Origin(case["tool"], case["command"])
        if get_engine(engine).leaves_whole(measure_text(case["text"]), origin, settings_of(case)):
            passed += 1
            result = slimtui.slim(**case)
            counters = {name: n for name, n in result.stats.items() if "tokens" not in name}
            assert not result.changed and not any(counters.values()), seed
    assert passed > 50
