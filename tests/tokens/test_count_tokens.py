import random

import pytest

from slimtui import count_tokens
from slimtui.tokens import family_of, text_features
from slimtui.tokens.features import FEATURE_NAMES

TEXTS = {
    "code": "".join(
        f"{n:6}→func (s *Store) loadOrder(ctx context.Context, id string) (*Order, error) {{\n"
        f"{n + 1:6}→\tif err := s.check(id); err != nil {{ "
        'return nil, fmt.Errorf("load: %w", err) }\n'
        f"{n + 2:6}→\t// The caller closes the rows when it has read them.\n"
        for n in range(1, 300, 3)
    ),
    "log": "".join(
        f"2026-03-{n % 28 + 1:02}T10:{n % 60:02}:07Z INFO worker-{n % 4} finished job {n * 7919} "
        f"in {n * 13 % 900}ms path=/srv/shop/orders/{n}.json\n"
        for n in range(200)
    ),
    "chinese": (
        "测试失败的原因是配置文件中缺少数据库的连接地址。请先检查环境变量是否已经设置，"
        "然后重新启动服务。如果问题仍然存在，可以查看日志目录下的最新文件，里面记录了每一次请求的状态。\n"
    )
    * 20,
}
TOKENIZERS = {
    "gpt-5.5": {"code": 7100, "log": 7072, "chinese": 1000},
    "deepseek-v4-pro": {"code": 6800, "log": 7672, "chinese": 860},
}
"""What o200k_base and DeepSeek V4's tokenizer make of the texts, none of which was fitted on."""


def features(text):
    counts = zip(FEATURE_NAMES, text_features([text]), strict=True)
    return {name: count for name, count in counts if count}


@pytest.mark.parametrize("model", TOKENIZERS)
@pytest.mark.parametrize("kind", TEXTS)
def test_a_count_is_near_the_tokenizers(model, kind):
    # A few lines, repeated, stray further than real text, and everyday Chinese most.
    near = pytest.approx(TOKENIZERS[model][kind], rel=0.25 if kind == "chinese" else 0.15)
    assert count_tokens(TEXTS[kind], model) == near


def test_each_character_counts_by_the_one_before_it():
    assert features("getID x.y") == {
        "word": 1,
        "laterLetter": 2,
        "wordInName": 1,
        "laterCapital": 1,
        "space": 1,
        "wordAfterSpace": 1,
        "mark": 1,
        "wordAfterMark": 1,
    }
    assert features("1234567") == {"number": 1, "laterDigit": 6, "threeLaterDigits": 2}
    assert features("中文。→😀é한") == {
        "han": 2,
        "kana": 1,
        "symbol": 1,
        "emoji": 1,
        "alphabet": 1,
        "hangul": 1,
    }


def test_every_character_counts_once_and_ascii_counts_the_same_beside_other_text():
    generator = random.Random(1)
    for _ in range(200):
        text = "".join(generator.choices("aZ09 \t\r\n-._\x00\x7f", k=generator.randrange(40)))
        alone, mixed = features(text), features(text + "\ud800")
        assert mixed == alone | {"hangul": 1}
        assert sum(alone.values()) - alone.get("threeLaterDigits", 0) == len(text)


def test_only_an_empty_text_is_free():
    assert [count_tokens(text, "claude-opus-4-6") for text in ("", " ", "=")] == [0, 1, 1]
    assert count_tokens("=" * 10_000, "claude-opus-4-6") > 100


def test_a_model_is_known_under_a_resellers_name():
    names = ["us.anthropic.Claude-opus-4-6-v1:0", "sonnet", "deepseek/deepseek-v4-pro", "o3", ""]
    assert list(map(family_of, names)) == ["claude", "claude", "deepseek", "openai", "openai"]
