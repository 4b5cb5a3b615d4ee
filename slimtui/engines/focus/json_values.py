"""Find the parts of a JSON value that matter: those that tell of a failure, and odd ones."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from operator import itemgetter
from typing import Any

from slimtui.engines.focus.traits.columns import (
    is_repetitive,
    outliers,
    rare_pairs,
    rare_values,
    sample_of,
)
from slimtui.engines.text.plain import compiled

FAILING = 10.0
_SEVERE = 6.0
ODD = 4.0

_DEEPEST = 40
_SMALLEST_COLUMN = 12
_MOST_FIELDS = 200
_STATE_KEY = (
    r"(?i).*(?:status|state|result|outcome|conclusion|level|severity|phase|health|actions?|reason"
    r"|type|event|verdict|状态|结果)$"
)
_BAD_STATE = (
    r"(?i)fail|error|errored|fatal|critical|crash|time[d_ -]*out|denied|reject|unhealthy|broken"
    r"|abort|degraded|down$|delete$|destroy|replace$|remove$|失败|错误|异常"
)
_TROUBLE_KEY = (
    r"(?i)(?:num|last|fatal|has|is)?_?(?:err|error|exception|fail(?:ed|ure)|stack_?trace)"
)
_SUCCESS_KEY = r"(?i)(?:is_?)?(?:ok|success(?:ful)?|succeeded|pass(?:ed)?|healthy|valid|ready)$"
_CODE_KEY = r"(?i)(?:(exit|return)_?(?:code|status)|rc|(?:http_?)?status(?:_?code)?|code)$"
_SEVERITY_KEY = r"(?i).*(?:severity|risk|等级|级别)"
_HIGH = r"(?i)(?:high|major|important|blocker|severe|高危?|严重)$"
_BAD_TEXT = r"(?:[\w.]*(?:Error|Exception)\b|(?i:error|fatal|panic):|FAIL|Traceback|错误|失败)"


def tells_of_failure(key: str, value: object) -> bool:
    if compiled(_TROUBLE_KEY).match(key) and not key.lower().endswith("url"):
        return bool(value) and value not in ("0", "none", "None", "null", "0.0")
    if value is False:
        return bool(compiled(_SUCCESS_KEY).match(key))
    if type(value) is int:
        code = compiled(_CODE_KEY).match(key)
        return bool(code and (value if code[1] or key == "rc" else 400 <= value < 600))
    if type(value) is not str:
        return False
    if len(value) < 40 and compiled(_BAD_STATE).search(value) and compiled(_STATE_KEY).match(key):
        return True
    return bool(compiled(_BAD_TEXT).match(value))


class Standouts:
    """Values at the same path are compared as one column, however deep they lie."""

    def __init__(self, root: object) -> None:
        self._scores: dict[int, dict[Any, float]] = defaultdict(dict)
        self._compare([root], "", 0)

    def within(self, container: object) -> dict[Any, float]:
        """The keys or places in an object or array that lead to something that matters."""
        return self._scores.get(id(container), {})

    def _compare(self, column: Sequence[Any], key: str, depth: int) -> dict[int, float]:
        if depth > _DEEPEST or not column:
            return {}
        if len(set(map(type, column))) == 1:
            return self._compare_alike(column, key, depth)
        scores: dict[int, float] = {}
        types = Counter(map(type, column))
        for kind, count in types.items():
            places = [place for place, value in enumerate(column) if type(value) is kind]
            if _is_rare(count, len(column)) and not {kind, *types} <= {int, float}:
                scores |= dict.fromkeys(places, ODD)
            found = self._compare_alike([column[place] for place in places], key, depth)
            scores |= {places[place]: score for place, score in found.items()}
        return scores

    def _compare_alike(self, column: Sequence[Any], key: str, depth: int) -> dict[int, float]:
        if not isinstance(column[0], dict | list):
            return _compare_scalars(column, key)
        fields = Counter(chain.from_iterable(column)) if isinstance(column[0], dict) else None
        if fields is None or _are_ids(column, fields):
            scores = self._compare_members(column, key, depth)
        else:
            scores = self._compare_fields(column, fields, depth)
        if compiled(_TROUBLE_KEY).match(key):
            scores |= {place: FAILING for place, value in enumerate(column) if value}
        return scores

    def _compare_members(self, column: Sequence[Any], key: str, depth: int) -> dict[int, float]:
        """The items of arrays, or the values of objects whose keys are ids."""
        is_list = isinstance(column[0], list)
        members = list(chain.from_iterable(column if is_list else map(dict.values, column)))
        found = self._compare(members, key, depth + 1)
        scores: dict[int, float] = {}
        start = place = 0
        names: Sequence[Any] = ()
        for member in sorted(found):
            while member >= start + len(column[place]):
                start, place, names = start + len(column[place]), place + 1, ()
            names = names or (range(len(column[place])) if is_list else list(column[place]))
            self._note(scores, column, place, names[member - start], found[member])
        return scores

    def _compare_fields(
        self, column: Sequence[Any], fields: Counter[str], depth: int
    ) -> dict[int, float]:
        scores: dict[int, float] = {}
        categories = {}
        optional: dict[str, list[int]] = {key: [] for key in fields if fields[key] < len(column)}
        for place, value in enumerate(column if optional else ()):
            for name in value:
                if name in optional:
                    optional[name].append(place)
        for name, count in fields.items():
            places: Sequence[int] = range(count)
            holders = column
            if name in optional:
                places = optional[name]
                holders = [column[place] for place in places]
            values = list(map(itemgetter(name), holders))
            found = self._compare(values, name, depth + 1)
            if _is_rare(count, len(column)):
                found = dict.fromkeys(range(count), ODD) | found
            elif count == len(column) >= _SMALLEST_COLUMN and set(map(type, values)) <= {str, bool}:
                categories[name] = values
            for place, score in found.items():
                self._note(scores, column, places[place], name, score)
        for place in rare_pairs(list(categories.values())):
            self._note(scores, column, place, next(iter(categories)), ODD)
        return scores

    def _note(
        self, scores: dict[int, float], column: Sequence[Any], place: int, name: Any, score: float
    ) -> None:
        self._scores[id(column[place])][name] = score
        scores[place] = max(score, scores.get(place, 0.0))


def _is_rare(count: int, total: int) -> bool:
    return total >= _SMALLEST_COLUMN and count <= max(1, total // 50)


def _are_ids(column: Sequence[Any], fields: Counter[str]) -> bool:
    """Whether objects are maps from ids or paths to like values, and not records."""
    if len(fields) > _MOST_FIELDS:
        return True
    values = column[0].values()
    return len(column) == 1 and len(values) >= _SMALLEST_COLUMN and set(map(type, values)) == {dict}


def _compare_scalars(column: Sequence[Any], key: str) -> dict[int, float]:
    scores: dict[int, float] = {}
    kind = type(column[0])
    if len(column) >= _SMALLEST_COLUMN:
        if is_repetitive(sample_of(column)):
            scores |= {place: ODD + 1 - 1 / (1 + by) for place, by in rare_values(column).items()}
        if kind in (int, float) and max(map(abs, column)) < 1e300:
            scores |= {place: ODD - 1 / (1 + by) for place, by in outliers(column).items()}
    if kind is str and compiled(_SEVERITY_KEY).match(key):
        high = set(filter(compiled(_HIGH).match, set(column)))
        scores |= {place: _SEVERE for place, value in enumerate(column) if value in high}
    if kind is str and not (compiled(_STATE_KEY).match(key) or compiled(_TROUBLE_KEY).match(key)):
        failing = set(filter(compiled(_BAD_TEXT).match, set(column)))
    elif kind in (int, float) and not (
        compiled(_CODE_KEY).match(key) or "err" in key.lower() or "fail" in key.lower()
    ):
        failing = set()
    else:
        failing = {value for value in set(column) if tells_of_failure(key, value)}
    if failing:
        seen: Counter[object] = Counter()
        for place, value in enumerate(column):
            if value in failing:
                # Each different failure comes before the second of any.
                scores[place] = FAILING - 1 + 1 / (1 + seen[value])
                seen[value] += 1
    return scores
